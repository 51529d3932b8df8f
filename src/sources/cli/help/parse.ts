// Reads a program's `--help` text into its flags, operands and subcommands. lines.ts cleans the text and finds its
// sections, usage.ts reads the usage lines, and flags.ts and commands.ts read the tables.

import {
  distinctFlags,
  distinctSubcommands,
  type Flag,
  type HelpPage,
  type Operand,
  type Subcommand,
} from "../page.ts";
import { listedCommands } from "./commands.ts";
import { listedFlags } from "./flags.ts";
import { type Line, splitOutside, toColumns, toLines } from "./lines.ts";
import { type Form, formOperands, isCommandSlot, synopsisFlags, toForm, usageLines } from "./usage.ts";
import { typeOfValue } from "./values.ts";

/** Each choice in `(a|b) (c|d) …` multiplies the subcommands. Past this many, the remaining words are operands. */
const MAX_FORM_COMMANDS = 200;
const CHOICE_OF_COMMANDS = /^(\{|\([a-z][a-z |-]+\)$)/;

/** The first sentence that belongs to no list. */
function summary(lines: Line[], program: string): string {
  const isProse = ({ text, isHeading, section }: Line) =>
    !isHeading &&
    ["", "usage", "description"].includes(section) &&
    /^[a-z][^[<]* /i.test(text) &&
    !/^(or|error|warning|fatal):/i.test(text) &&
    !(section === "usage" && text.startsWith(program));
  return lines.find(isProse)?.text ?? "";
}

/** npm gives the values of its flags only in a synopsis below "Options", and their meanings in a table. */
function withOptionsSynopsis(lines: Line[], listed: Flag[]): Flag[] {
  const rows = lines.filter(
    ({ section, text, indent }) => section === "options" && indent === 0 && text.startsWith("[-"),
  );
  const described = new Map(listed.map(({ name, description }) => [name, description]));
  return rows
    .flatMap(({ text }) => synopsisFlags(splitOutside(text, " ")))
    .map((flag) => ({ ...flag, description: described.get(flag.name) }));
}

/** Takes descriptions and types from a table of arguments. */
function describeOperands(operands: Operand[], lines: Line[]): Operand[] {
  const rows = new Map<string, string[]>();
  for (const { section, text } of lines) {
    const [head = "", ...rest] = toColumns(text.replace(/^\* +/, ""));
    const [name = "", ...type] = head.split(" ");
    if (!/argument|positional/.test(section) || rest.length === 0) continue;
    const key = name
      .toLowerCase()
      .replace(/[^\w-]/g, "")
      .replaceAll("_", "-");
    rows.set(key, [...type, ...rest]);
  }
  return operands.map((operand) => {
    const [first, ...rest] = rows.get(operand.name) ?? [];
    if (!first) return operand;
    const isType = /^(<\S+>|[A-Z]+)$/.test(first);
    const description = (isType ? rest : [first, ...rest]).join(" ") || operand.description;
    const { type, choices } = typeOfValue(isType ? first : "", description);
    return { ...operand, description, type: isType ? type : operand.type, choices: choices ?? operand.choices };
  });
}

/** The words that a form opens with, such as `add` in `add <name>`, or each of `(bad|new)`. */
function leadingWords([first = ""]: Form): string[] {
  return /^([a-z][a-z-]*|\([a-z-]+(\|[a-z-]+)+\))$/.test(first) ? first.replace(/[()]/g, "").split("|") : [];
}

/** Subcommands that only the usage lines name, as in `git stash pop [<stash>]`. */
function formCommands(forms: Form[], inherited: Flag[], room: number): Subcommand[] {
  const byName = new Map<string, Form[]>();
  for (const whole of forms) {
    // `[push [-p] …]` is the subcommand that runs by default, and `[-v] show` has a flag of its parent's first.
    const opened = /^\[[a-z]+ /.test(whole[0] ?? "") ? splitOutside(whole.join(" ").slice(1, -1), " ") : whole;
    const form = opened[0]?.startsWith("[-") ? opened.slice(1) : opened;
    for (const name of new Set(leadingWords(form))) {
      const known = byName.get(name) ?? [];
      known.push(form.slice(1));
      byName.set(name, known);
    }
  }
  if (byName.size < 2 || byName.size > room) return [];
  return [...byName].map(([name, own]) => ({
    name,
    description: "",
    page: formsPage(own, inherited, inherited, Math.floor(room / byName.size) - 1),
  }));
}

function formsPage(forms: Form[], listed: Flag[], inherited: Flag[], room = MAX_FORM_COMMANDS): HelpPage {
  const subcommands = formCommands(forms, inherited, room);
  const own = subcommands.length ? forms.filter((form) => !leadingWords(form).length) : forms;
  const flags = distinctFlags([...listed, ...own.flatMap((form) => synopsisFlags(form))]);
  return {
    description: "",
    flags,
    operands: formOperands(own, flags),
    subcommands,
    runnable: own.length > 0 || !forms.length,
  };
}

/** Reads the help of `program path…`. Text that has no usage, flags or commands gives nothing. */
export function parseHelp(help: string, program: string, path: string[] = []): HelpPage | undefined {
  const lines = toLines(help);
  const usages = usageLines(lines, program);
  const forms = usages.map((line) => toForm(line, path)).filter((form) => form !== undefined);
  const table = listedFlags(lines);
  const synopsis = withOptionsSynopsis(lines, table);
  const hasBraces = forms.some((form) => /^\{.*\}\.\.\.$/.test(form.at(-1) ?? ""));
  const listed = distinctSubcommands(listedCommands(lines, [program, ...path].join(" "), hasBraces));
  if (!usages.length && !table.length && !listed.length) return undefined;

  const page = formsPage(forms, [...synopsis, ...table], synopsis);
  page.description = summary(lines, program);
  page.operands = describeOperands(page.operands, lines);
  if (!listed.length) return page;
  const alone = forms.filter((form) => !form.some((word) => isCommandSlot(word) || CHOICE_OF_COMMANDS.test(word)));
  const operands = formOperands(alone, page.flags);
  return { ...page, subcommands: listed, operands, runnable: alone.length > 0 };
}
