// Some environment variables decide which program a name stands for, or have a program load code or start another.
// A call that could set one would get round `policy.programs`.

const KINDS = [
  // Where programs, libraries and settings are looked for.
  /PATH$|HOME$|ROOT$|CONFIG|RC$|RC_?FILE$|^(XDG|LD|DYLD)_|^ZDOTDIR$|^OPENSSL_/,
  // What a shell reads or runs as it starts.
  /^(ENV|IFS|PS4)$|^BASH|SHELL/,
  // Further arguments, as in NODE_OPTIONS and MAKEFLAGS.
  /(OPTIONS|OPTS?|FLAGS)$/,
  // A helper to start.
  /(COMMAND|CMD|PAGER|EDITOR|VISUAL|BROWSER|ASKPASS|WRAPPER|RUNNER|LINKER|RSH|PROG|PROGRAM)$|^(CC|CXX|AR|LD|LESS\w*)$/,
  // The tools that have many such variables, apart from their most used harmless ones.
  /^(GIT_(?!AUTHOR_|COMMITTER_)|NODE_(?!ENV$)|PYTHON(?!UNBUFFERED$))/,
  /^(YARN|COREPACK|BUN|PIP|PERL|RUBY|BUNDLE|LUA|PHP|MAKE|JUST|RUSTC|RUSTUP|GOTOOLCHAIN)/,
];

export const choosesCode = (variable: string): boolean => KINDS.some((kind) => kind.test(variable.toUpperCase()));
