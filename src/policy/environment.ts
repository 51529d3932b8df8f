// Some environment variables decide which program a name stands for, or have a program load code or start another.
// A call that could set one would get round `policy.programs`.

const KINDS = [
  // Where programs, libraries and settings are looked for.
  /PATH$|HOME$|ROOT$|CONFIG|RC$|RC_?FILE$|^(XDG|LD|DYLD)_|^ZDOTDIR$|^OPENSSL_/,
  // What a shell reads or runs as it starts.
  /^(ENV|IFS|PS4)$|^BASH|SHELL/,
  // Further arguments, as in NODE_OPTIONS, MAKEFLAGS and TF_CLI_ARGS_apply.
  /(OPTIONS|OPTS?|FLAGS)$|ARGS(_|$)/,
  // Code that a program loads or runs as it starts, as in PYTEST_PLUGINS and VIMINIT.
  /(PLUGINS?|HOOKS?|INIT|STARTUP|PRELOAD)$|^R_(PROFILE|ENVIRON|LIBS)/,
  // A helper to start.
  /(COMMAND|CMD|PAGER|EDITOR|VISUAL|BROWSER|ASKPASS|WRAPPER|RUNNER|LINKER|RSH|PROG|PROGRAM)$|^(CC|CXX|AR|LD|LESS\w*)$/,
  // The tools that have many such variables, apart from their most used harmless ones.
  /^(GIT_(?!AUTHOR_|COMMITTER_)|NODE_(?!ENV$)|PYTHON(?!UNBUFFERED$))/,
  /^(YARN|COREPACK|BUN|PIP|PERL|RUBY|BUNDLE|LUA|PHP|MAKE|JUST|RUSTC|RUSTUP|GOTOOLCHAIN)/,
];

export const choosesCode = (variable: string): boolean => KINDS.some((kind) => kind.test(variable.toUpperCase()));
