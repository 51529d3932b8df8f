import { anyOperands, type Flag, type Operand } from "../page.ts";
import { declaredFlags, isFlagWord } from "./flags.ts";
import { type Line, splitOutside, toColumns, unwrap } from "./lines.ts";
import { typeOfValue } from "./values.ts";

/** One way to call a command: the words of a usage line that follow the command's name. */
export type Form = string[];

const MAX_GROUP_DEPTH = 6;
const MAX_FORM_LENGTH = 3000;
const OPTIONS = /^[[<(]*(([\w-]+[ -])?(options?|flags?|opts)|\+toolchain)[\]>).]*$/i;

/** A line that continues the usage above it starts with a bracket or a flag, or is one word with optional parts. */
const WRAPPED_USAGE = /^([[(<{]|--?\w[^ ]*( [^ ]+)*$|[\w-]+( \[.*)?$)/;

const withoutExtension = (name: string): string => name.replace(/\.\w+$/, "");

export const isCommandSlot = (word: string): boolean => /^[[<]*(sub-?)?(command|cmd)[\]>]*$/i.test(word);

const toWords = (text: string): string[] => splitOutside(text.replaceAll(" ...", "..."), " ");

const isOptions = (word: string): boolean => OPTIONS.test(word);

/** The usage lines of a help text, each with its wrapped lines joined on. */
export function usageLines(lines: Line[], program: string): string[] {
  const found: string[] = [];
  let open = false;
  for (const { text, section, isHeading } of lines) {
    const line = text.replace(/^or: +/, "");
    const [first = ""] = line.split(/[ []/, 1);
    const startsWithProgram = withoutExtension(first.split("/").at(-1) ?? "") === withoutExtension(program);
    if (section !== "usage" || isHeading || !text) open = false;
    else if (startsWithProgram || !found.length) {
      found.push(toColumns(line)[0] as string);
      open = true;
    } else if (open && WRAPPED_USAGE.test(line) && !line.includes("  ")) {
      found.push(`${found.pop()} ${line}`.slice(0, MAX_FORM_LENGTH));
    } else open = false;
  }
  return found;
}

/** The words after `PROGRAM PATH…`. There are none for a line about another command. */
export function toForm(line: string, path: string[]): Form | undefined {
  const words = toWords(line).slice(1);
  for (const name of path) {
    const at = words.findIndex((word) => !word.startsWith("[") || word === `[${name}]`);
    if (!words[at]?.split(/[^\w:.-]/).includes(name)) return undefined;
    words.splice(0, at + 1);
  }
  return words;
}

function alternativesOf(word: string): string[][] | undefined {
  const inside = /^[[(]/.test(word) ? unwrap(word.replace(/\.\.\.$/, "")) : undefined;
  if (inside === undefined) return undefined;
  // In `[--dry-run=server|client]` the bars divide values.
  return /^--[\w-]+=\S*$/.test(inside) && !inside.includes("|-") ? [[inside]] : splitOutside(inside, "|").map(toWords);
}

/** The flags that a synopsis such as `[-q | --quiet] [--depth <n>]` names. */
export function synopsisFlags(words: string[], depth = 0): Flag[] {
  if (depth > MAX_GROUP_DEPTH) return [];
  return words.flatMap((word, at) => {
    if (isFlagWord(word)) {
      const next = words[at + 1] ?? "";
      const takesNext = depth > 0 && /^[<{A-Z]/.test(next);
      const repeats = words[at + 2]?.startsWith(`[${word}`) || words[at + 2]?.includes(`|${word} `);
      return declaredFlags(takesNext ? [word, repeats ? `${next}...` : next] : [word]);
    }
    const alternatives = alternativesOf(word) ?? [];
    const flags = alternatives.flatMap((alternative) => synopsisFlags(alternative, depth + 1));
    // In `(-m | --message) <text>`, the value belongs to both.
    const shared = depth > 0 && word.startsWith("(") && words[at + 1]?.startsWith("<");
    const long = flags.filter(({ name }) => name.length > 1);
    return (long.length ? long : flags).map((flag) =>
      shared ? { ...flag, ...typeOfValue(words[at + 1] ?? "") } : flag,
    );
  });
}

/** The first word, past any optional prefix as in `[<scope>/]<name>`. */
const nameOf = (word: string): string =>
  (/[a-z][\w-]*/i.exec(word.replace(/^\[[^\]]*\](?=[<\w])/, ""))?.[0] ?? "").toLowerCase().replaceAll("_", "-");

/** One operand, or `undefined` when the word has a structure that one input cannot hold. */
function toOperand(word: string, depth = 0): Operand | undefined {
  const single = word.replace(/\.\.\.$/, "");
  const many = single !== word;
  const braced = single.startsWith("{") && !single.includes(",") ? `(${unwrap(single)})` : single;
  const alternatives = depth < MAX_GROUP_DEPTH ? alternativesOf(braced) : undefined;
  if (!alternatives) {
    const { choices, isPath, type } = typeOfValue(single);
    if (!nameOf(single) || single.startsWith("-")) return undefined;
    const chosen = single.startsWith("{") && choices;
    return {
      name: chosen ? "choice" : nameOf(single),
      description: single,
      type,
      isPath,
      many,
      required: true,
      ...(chosen && { choices }),
    };
  }
  const afterDashes = alternatives.some(([first]) => first === "--" || first === "[--]");
  const options = alternatives.flatMap((words) => {
    const rest = words.filter((inner) => inner !== "--" && inner !== "[--]");
    return isFlagWord(rest[0] ?? "") ? [] : [toOperands(rest, depth + 1)];
  });
  const [first] = options[0] ?? [];
  if (!first || options.some((operands) => operands?.length !== 1)) return undefined;
  return {
    ...first,
    ...(options.length > 1 && { type: "string", isPath: false, description: unwrap(braced) }),
    ...(alternatives.length > 1 &&
      alternatives.every((words) => /^[a-z][a-z-]*$/.test(words.join(" "))) && { name: "choice" }),
    afterDashes,
    many: many || options.some((operands) => operands?.[0]?.many),
    required: !single.startsWith("[") && options.length === alternatives.length,
  };
}

/** Whether the word holds nothing but flags and their values. */
function isFlags(word: string, depth = 0): boolean {
  const alternatives = depth < MAX_GROUP_DEPTH ? alternativesOf(word) : undefined;
  return alternatives?.every(([first = ""]) => isFlags(first, depth + 1)) ?? isFlagWord(word.replace(/^[[(]+/, ""));
}

function toOperands(words: string[], depth = 0): Operand[] | undefined {
  const operands: Operand[] = [];
  let afterDashes = false;
  for (const word of words) {
    if (word === "--" || word === "[--]") afterDashes = true;
    else if (!isOptions(word) && !isFlags(word)) {
      const operand = toOperand(word, depth);
      const last = operands.at(-1);
      if (!operand) return undefined;
      // `FILE [FILE…]` and `KEY_1 … KEY_N` are each one list.
      const continuesList =
        (last?.name === operand.name && operand.many) || (last?.many && operand.name.endsWith("-n"));
      if (last && continuesList) last.many = true;
      else operands.push({ ...operand, afterDashes: afterDashes || operand.afterDashes });
    }
  }
  return operands;
}

/** The form without the values of its flags, as in `--image IMAGE`. */
function withoutFlagValues(form: Form, flags: Flag[]): Form {
  const valued = new Set(flags.flatMap(({ type, spellings }) => (type === "boolean" ? [] : spellings)));
  return form.filter((_, at) => !valued.has(form[at - 1] ?? ""));
}

/**
 * Named operands where the usage leaves no doubt about their places, and otherwise one list in the program's own
 * order: a wrong guess would make a command impossible to call, or put a value in another's place.
 */
export function formOperands(forms: Form[], flags: Flag[]): Operand[] {
  const parsed = forms.map((form) => toOperands(withoutFlagValues(form, flags)));
  const shape = (operands?: Operand[]) => operands?.map(({ many, required }) => `${many}${required}`).join();
  const [first] = parsed;
  const shown = forms.map((form) =>
    form.filter((word) => !isOptions(word) && (isFlagWord(word) || !isFlags(word))).join(" "),
  );
  const list = anyOperands(
    forms.length ? `In order: ${[...new Set(shown)].filter(Boolean).join("  or  ")}` : undefined,
  );
  // A lone form that opens with a switch describes one mode of several.
  const isMode = flags.some(({ type, spellings }) => type === "boolean" && spellings.includes(forms[0]?.[0] ?? ""));
  if (!first || isMode || parsed.some((other) => shape(other) !== shape(first))) return [list];
  // With two optional operands in a row, a value for the second alone would land in the place of the first.
  const unsure = first.findIndex(
    (operand, at) => !operand.required && first[at + 1]?.required === false && !first[at + 1]?.many,
  );
  return unsure < 0 ? first : [...first.slice(0, unsure), list];
}
