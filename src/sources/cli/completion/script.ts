// completion/ learns a program's commands from its shell completion, which often knows more than its help does.
// This file reads fish scripts, and cobra.ts and click.ts ask programs that are built with those libraries.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { readText } from "../../../home/files.ts";
import { blankPage, type HelpPage, isCommandName, isFlagName, newFlag } from "../page.ts";

const text = (short: string) => ({ type: "string", short }) as const;
const COMPLETE_OPTIONS = {
  command: text("c"),
  condition: text("n"),
  arguments: text("a"),
  description: text("d"),
  "long-option": text("l"),
  "short-option": text("s"),
  "old-option": text("o"),
  "require-parameter": { type: "boolean", short: "r" },
  exclusive: { type: "boolean", short: "x" },
} as const;

/** Unlike a POSIX shell, fish takes `\'` inside single quotes. */
const fishWords = (line: string): string[] =>
  [...line.matchAll(/'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|(\S+)/g)].map(([, single, double, bare]) =>
    (single ?? double ?? bare ?? "").replace(/\\(['"\\])/g, "$1"),
  );

/** The commands in which a condition holds, as far as it names them. */
function pathsOf(condition: string): string[][] {
  let paths: string[][] = [[]];
  for (const clause of condition.split(";").slice(0, 4)) {
    const names = /^ ?(?:and )?__fish_\S*(?:using_(?:sub)?command|seen_subcommand_from) ([\w .:-]+)$/.exec(clause)?.[1];
    if (names)
      paths = paths
        .flatMap((path) =>
          names
            .trim()
            .split(" ")
            .map((name) => [...path, name]),
        )
        .slice(0, 100);
  }
  return paths;
}

/** Reads the static part of a fish completion script, as Clap and many authors write it. Nothing in it is run. */
export function parseFishScript(script: string): Map<string, HelpPage> {
  const pages = new Map<string, HelpPage>();
  for (const line of script.split("\n")) {
    if (!line.startsWith("complete ") || line.length > 2000) continue;
    const { values } = parseArgs({ args: fishWords(line), options: COMPLETE_OPTIONS, strict: false });
    const option = (name: keyof typeof COMPLETE_OPTIONS) => (typeof values[name] === "string" ? values[name] : "");
    const description = option("description");
    const spellings = [`-${option("short-option")}`, `-${option("old-option")}`, `--${option("long-option")}`].filter(
      isFlagName,
    );
    const expectsCommand = /use_subcommand|needs_(sub)?command|not __fish_seen_subcommand_from/.test(
      option("condition"),
    );
    const names = option("arguments").split(" ");
    for (const path of pathsOf(option("condition"))) {
      const page = pages.get(path.join(" ")) ?? blankPage();
      pages.set(path.join(" "), page);
      const type = values["require-parameter"] || values.exclusive ? "string" : "boolean";
      if (spellings.length) page.flags.push(newFlag(spellings, { description, type }));
      else if (expectsCommand && names.every(isCommandName)) {
        page.subcommands.push(...names.map((name) => ({ name, description })));
        page.runnable = false;
      }
    }
  }
  return pages;
}

/** The script that a package installed beside the program. */
export function installedScript(file: string, name: string): string | undefined {
  const script = join(dirname(file), "../share/fish/vendor_completions.d", `${name}.fish`);
  return existsSync(script) ? readText(script) : undefined;
}
