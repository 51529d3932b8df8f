import { homedir } from "node:os";
import { split } from "shlex";
import { toText } from "../../core/value.ts";
import { references } from "../../expression/template.ts";
import type { CapabilityDefinition, Exec } from "../../plan/capability.ts";
import { type ArgvItem, refuseValueAsCode } from "../../policy/value-as-code.ts";
import { convertHoles, hole, unsupported } from "./format.ts";

/** A command as a capability's `exec` and `requires`. It is refused if a value could become a command. */
export function toCommand(
  exec: Exec,
  install?: string,
  passesThrough?: boolean,
): Pick<CapabilityDefinition, "exec" | "requires"> {
  refuseValueAsCode(exec, passesThrough);
  const program = toText(exec.argv[0]);
  const isFixed = references(program).length === 0 && !/^\.|^[^/~].*\//.test(program);
  return { exec, requires: isFixed ? { program, install } : undefined };
}

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
const BUILT_INTO_SHELL = /^(cd|source|\.|export|exec|set|if|for|while|case|command|alias)$/;
const MARK = /\uE000(\d+)\uE001/g;

function refuseShell(command: string): void {
  const expanding = command.replace(QUOTED, (quoted) =>
    quoted.startsWith('"') ? quoted.replace(/\\.|[^$`]/gs, "") : "_",
  );
  const [operator] = /[|&;<>`$*(\n]|(?<=\s)#/.exec(expanding) ?? [];
  if (operator) unsupported(`it needs a shell, for ${JSON.stringify(operator)}; put it in a script, or make it a plan`);
}

/** What a hole stands for: the source of its value, and its flag if it is to give that too. */
export type Filling = { source: string; flag?: string };

/** Splits a shell string into arguments. Holes are set aside first, so what fills one is only ever data. */
export function splitCommand(command: string, holes: RegExp, fill: (name: string) => Filling | undefined): Exec {
  const fillings: Filling[] = [];
  const marked = command
    .replaceAll("\\\n", " ")
    .trim()
    .replace(holes, (written, name: string) => {
      const filling = fill(name);
      return filling ? `\uE000${fillings.push(filling) - 1}\uE001` : written;
    });
  refuseShell(marked);
  const words = split(
    marked.replace(QUOTED, (quoted) => quoted.replaceAll("~", "\uE002")).replace(/(?<=^|\s)~(?=\/|\s|$)/g, "\uE003"),
  ).map((word) => word.replaceAll("\uE002", "~").replace("\uE003", homedir));
  const toTemplate = (word: string): string =>
    convertHoles(word, MARK, (index) => {
      const { source, flag } = fillings[Number(index)] as Filling;
      return flag ? unsupported(`${flag} and its value cannot be part of another argument`) : source;
    });
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (start < 0) unsupported("it names no program");
  if (BUILT_INTO_SHELL.test(words[start] as string)) unsupported(`it needs a shell, for ${words[start]}`);
  const variables = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const argv = words.slice(start).map((word): ArgvItem => {
    const whole = fillings[Number(/^\uE000(\d+)\uE001$/.exec(word)?.[1])];
    return whole?.flag ? { flag: whole.flag, value: hole(whole.source) } : toTemplate(word);
  });
  return {
    argv,
    env: start > 0 ? Object.fromEntries(variables.map(([name, text]) => [name, toTemplate(text)])) : undefined,
  };
}
