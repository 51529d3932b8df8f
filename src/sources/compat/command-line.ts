// Turns the shell command in another tool's plugin into a program and its arguments, so that no shell has to run it.

import { homedir } from "node:os";
import { split } from "shlex";
import { toText } from "../../core/value.ts";
import { asTemplate, references } from "../../expression/template.ts";
import type { CapabilityDefinition, Exec } from "../../plan/capability.ts";
import { type ArgvItem, refuseValueAsCode } from "../../policy/value-as-code.ts";
import { convertPlaceholders, unsupported } from "./format.ts";

/** A command as a capability's `exec` and `requires`. It is refused if a value could become a command. */
export function toCommand(
  exec: Exec,
  install?: string,
  passesThrough?: boolean,
): Pick<CapabilityDefinition, "exec" | "requires"> {
  refuseValueAsCode(exec, passesThrough);
  const program = toText(exec.argv[0]);
  // A computed or relative program cannot be looked for until the call is made.
  const isFixed = references(program).length === 0 && !/^\.|^[^/~].*\//.test(program);
  return { exec, requires: isFixed ? { program, install } : undefined };
}

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;
const BUILT_INTO_SHELL = /^(cd|source|\.|export|exec|set|if|for|while|case|command|alias)$/;
/** While a command is split, private-use characters stand in for placeholders (E000, E001) and tildes (E002, E003). */
const MARK = /\uE000(\d+)\uE001/g;

function refuseShell(command: string): void {
  // This leaves the characters that a shell would act on. Inside double quotes, those are `$` and the backtick.
  const expanding = command.replace(QUOTED, (quoted) =>
    quoted.startsWith('"') ? quoted.replace(/\\.|[^$`]/gs, "") : "_",
  );
  const [operator] = /[|&;<>`$*(\n]|(?<=\s)#/.exec(expanding) ?? [];
  if (operator) unsupported(`it needs a shell, for ${JSON.stringify(operator)}; put it in a script, or make it a plan`);
}

/** What a placeholder stands for: the expression for its value, and a flag if one goes before the value. */
export type PlaceholderValue = { source: string; flag?: string };

/** Splits a shell string into arguments. Placeholders are set aside first, so what fills one is only ever data. */
export function splitCommand(
  command: string,
  placeholders: RegExp,
  fill: (name: string) => PlaceholderValue | undefined,
): Exec {
  const values: PlaceholderValue[] = [];
  const marked = command
    .replaceAll("\\\n", " ")
    .trim()
    .replace(placeholders, (written, name: string) => {
      const found = fill(name);
      return found ? `\uE000${values.push(found) - 1}\uE001` : written;
    });
  refuseShell(marked);
  // As in a shell, a tilde is the home folder only where it is unquoted and starts a word.
  const withTildesMarked = marked
    .replace(QUOTED, (quoted) => quoted.replaceAll("~", "\uE002"))
    .replace(/(?<=^|\s)~(?=\/|\s|$)/g, "\uE003");
  const words = split(withTildesMarked).map((word) => word.replaceAll("\uE002", "~").replace("\uE003", homedir));
  const toTemplate = (word: string): string =>
    convertPlaceholders(word, MARK, (index) => {
      const { source, flag } = values[Number(index)] as PlaceholderValue;
      return flag ? unsupported(`${flag} and its value cannot be part of another argument`) : source;
    });
  const start = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (start < 0) unsupported("it names no program");
  if (BUILT_INTO_SHELL.test(words[start] as string)) unsupported(`it needs a shell, for ${words[start]}`);
  const variables = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const argv = words.slice(start).map((word): ArgvItem => {
    const whole = values[Number(/^\uE000(\d+)\uE001$/.exec(word)?.[1])];
    return whole?.flag ? { flag: whole.flag, value: asTemplate(whole.source) } : toTemplate(word);
  });
  return {
    argv,
    env: start > 0 ? Object.fromEntries(variables.map(([name, text]) => [name, toTemplate(text)])) : undefined,
  };
}
