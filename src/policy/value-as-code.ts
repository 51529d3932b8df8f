import { basename } from "node:path";
import { toText, type Value } from "../core/value.ts";
import { references } from "../expression/template.ts";
import type { Exec } from "../plan/capability.ts";

export type ArgvItem = Exec["argv"][number];

/** These start the program that follows their own options. */
const WRAPPER = /^(env|sudo|doas|timeout|time|nice|nohup|setsid|stdbuf|xargs|busybox|npx|bunx|uvx)$/;
const WRAPPER_SETTING = /^(-|[A-Za-z_]\w*=|[\d.]+[smhd]?$)/;
/** These join their arguments, and give them to a shell. */
const JOINS_FOR_SHELL = /^(ssh|su|watch|eval)$/;
const INTERPRETER =
  /^((ba|z|da|k|c|tc|fi)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|lua|osascript|pwsh|powershell|[gm]?awk|sed)$/;
const SCRIPT_FLAG = /^(-[a-z]{0,8}[ce]|-[prE]|--eval|--print|--expression|-[Cc]ommand|eval)$/;
/** Flags that take the next word as data: a wrapper's, as in `sudo -u`, and an interpreter's, as in `awk -v`. */
const WRAPPER_DATA = /^-[ugnIkPs]$/;
const INTERPRETER_DATA = /^-([vFWX]|[a-z]*oc?)$/;
const CHOOSES_CODE = /^(PATH|(BASH_)?ENV|(LD|DYLD)_\w+|NODE_OPTIONS|PERL5OPT|RUBYOPT|\w*(COMMAND|PAGER|EDITOR))$/;

const holdsValue = (word: Value | undefined): boolean => references(word ?? null).some(([root]) => root === "inputs");

/** The index of the real program in a command line, after any wrappers such as `env` or `sudo`. */
function programAt(argv: ArgvItem[], from = 0): number {
  if (!WRAPPER.test(basename(toText(argv[from])))) return from;
  const isSetting = (word: ArgvItem, at: number): boolean =>
    typeof word === "object" || WRAPPER_SETTING.test(toText(word)) || WRAPPER_DATA.test(toText(argv[at - 1]));
  const next = argv.findIndex((word, at) => at > from && !isSetting(word, at));
  return next < 0 ? from : programAt(argv, next);
}

/** Whether a value is in an interpreter's script, names its file, or is in an option before that. */
function isInScript(words: ArgvItem[]): boolean {
  let hasScript = false;
  for (const [at, word] of words.entries()) {
    const before = toText(words[at - 1]);
    if (typeof word === "object") {
      if (SCRIPT_FLAG.test(word.flag.replace(/=$/, "")) && holdsValue(word.value)) return true;
      continue;
    }
    const text = toText(word);
    if (text === "--" && hasScript) return false;
    const isData = INTERPRETER_DATA.test(before);
    const isScript = !hasScript || SCRIPT_FLAG.test(before) || SCRIPT_FLAG.test(text.replace(/=.*/s, ""));
    if (holdsValue(text) && isScript && !isData) return true;
    const isFile = !holdsValue(text) && /^[^-].*\.\w+$/.test(text);
    // The arguments after a script's file go to the script as data.
    if (isFile && !before.startsWith("-")) return false;
    hasScript ||= isFile || !(isData || /^(-|(run|eval)$)/.test(text));
  }
  return false;
}

/**
 * Throws, with the reason, if a value in an imported command could become a command itself. With `passesThrough`, its
 * last word stands for whatever the caller would type after it.
 */
export function refuseValueAsCode({ argv: all, env = {} }: Exec, passesThrough = false): void {
  const isOpenEnded = passesThrough && !SCRIPT_FLAG.test(toText(all.at(-2))) && !JOINS_FOR_SHELL.test(toText(all[0]));
  const argv = isOpenEnded ? all.slice(0, -1) : all;
  const at = programAt(argv);
  const [program, ...rest] = argv.slice(at);
  if (typeof program !== "string" || holdsValue(program)) throw new Error("a value would choose the program");
  const variable = Object.keys(env).find((name) => CHOOSES_CODE.test(name) && holdsValue(env[name]));
  if (variable) throw new Error(`a value would choose what runs, through ${variable}`);
  if (
    JOINS_FOR_SHELL.test(basename(program)) &&
    rest.slice(1).some((word) => typeof word === "string" && holdsValue(word))
  )
    throw new Error(`${program} would give a value to a shell`);
  // An interpreter may come later, as in `docker exec app sh -c …`. There, only a script flag shows that it is one.
  const names = argv.map((word) => basename(toText(word)));
  const interpreter = names.findIndex(
    (name, index) =>
      INTERPRETER.test(name) && (index === at || names.slice(index + 1).some((later) => SCRIPT_FLAG.test(later))),
  );
  if (interpreter >= 0 && isInScript(argv.slice(interpreter + 1)))
    throw new Error(`a value would become part of a script that ${names[interpreter]} runs`);
}
