import { type Flag, newFlag } from "../page.ts";
import { type Line, splitOutside, toColumns, unwrap } from "./lines.ts";
import { typeOfValue } from "./values.ts";

const FLAG = /^(--?)(\[no-?\])?([a-z\d][\w-]*(?:\.[a-z][\w-]*)*)(.*)$/i;
const PLACEHOLDER = /^([<[{('"].*|[A-Z][A-Z\d_:=/|,-]*(\.\.\.)?)$/;
const ONE_VALUE = /^(\w+|<[\w-]+>)$/;
const SEVERAL_VALUES = /^(-\w[^,]*, )?--[\w-]+( ([A-Z][A-Z\d_]*|<[\w-]+>)){2,4}$/;
const TYPE_COLUMN = /^(<\S+>|\[[\w-]+(\|[\w-]+)+\]|TEXT|(INTEGER|FLOAT)( RANGE)?|PATH|FILE|FILENAME|DIRECTORY|UUID)$/;
/** A line that is indented further belongs to the description above it, even if it starts with a dash. */
const MAX_FLAG_INDENT = 9;

export const isFlagWord = (word: string): boolean => FLAG.test(word);

/** What `--flag=DEFAULT` says of the value. */
function fromDefault(value: string): Partial<Flag> | undefined {
  if (value === "false") return undefined;
  return { type: /^-?\d+$/.test(value) ? "integer" : "string", many: value === "[]", joined: true };
}

function describeValue(
  attached: string,
  placeholder: string | undefined,
  description: string,
): Partial<Flag> | undefined {
  if (attached.startsWith("[=") || attached.startsWith("=[")) {
    const bare = attached.startsWith("[");
    return { ...typeOfValue(bare ? attached.slice(2, -1) : attached.slice(1), description), joined: true, bare };
  }
  if (attached.startsWith("=")) return { ...typeOfValue(attached.slice(1), description), joined: true };
  if (attached.startsWith("<")) return typeOfValue(attached, description);
  if (!placeholder || placeholder === "<bool>") return undefined;
  const [kind = "", implied] = placeholder.split("[=");
  if (implied) return { ...typeOfValue(kind, description), joined: true, bare: true };
  const inner = unwrap(placeholder) ?? "";
  const bare = placeholder.startsWith("[") && /^(<.*>|[A-Z_]+)$/.test(inner);
  return { ...typeOfValue(bare ? inner : placeholder, description), bare, joined: bare };
}

/** The flags that words such as `-o, --output <FILE>`, `--[no-]color` or `--debug / --no-debug` declare. */
export function declaredFlags(words: string[], description = ""): Flag[] {
  const spellings: string[] = [];
  const opposites: string[] = [];
  let attached = "";
  let placeholder: string | undefined;
  for (const word of words) {
    const [, dashes, negatable, name, rest = ""] = FLAG.exec(word) ?? [];
    if (!name) {
      if (word !== "/") placeholder ??= word;
      continue;
    }
    const isSecondLongName = spellings.some((first) => first.length > 2) && name.length > 1;
    const isOpposite = isSecondLongName && (words.includes("/") || name.startsWith("no-"));
    if (isOpposite) opposites.push(dashes + name);
    else spellings.push(dashes + name);
    if (negatable) opposites.push(dashes + negatable.slice(1, -1) + name);
    attached = rest || attached;
  }
  if (!spellings.length) return [];

  const long = newFlag(spellings).spellings.at(-1) as string;
  const off = (text: string) =>
    newFlag([`${long}=false`], { name: `no-${long.replace(/^-+/, "")}`, description: text });
  // kubectl writes `--flag=DEFAULT:`, and Terraform `-flag=false` for a switch that is on unless turned off.
  const [, given, colon] = /^=(.*?)(:?)$/.exec(attached) ?? [];
  if (given === (colon ? "true" : "false")) return [off(colon ? `Turns off: ${description}` : description)];

  const value = colon ? fromDefault(given ?? "") : describeValue(attached, placeholder, description);
  const values = words.slice(words.findLastIndex(isFlagWord) + 1);
  // A flag that takes any number of words would take the operands too, unless its value is joined to it.
  if (value && values.some((word) => /(\.\.\.[\]>]|>\.\.\.)$/.test(word))) value.joined = true;
  else if (value && !attached && values.length > 1 && values.every((word) => ONE_VALUE.test(word)))
    Object.assign(value, { type: "string", choices: undefined, isPath: false, many: true, arity: values.length });
  // A short flag takes `-j4`, and would read `-j=4` as the value `=4`.
  if (value && long.length === 2) value.joined = false;
  const required = Boolean(value) && /[[(]required[\])]/i.test(description);
  return [
    newFlag(spellings, { ...value, description, required }),
    ...opposites.map((opposite) => newFlag([opposite], { description: `The opposite of ${long}` })),
    ...(!value && description.endsWith("(default true)") ? [off(`Turns off ${long}`)] : []),
  ];
}

/** Divides a row into the words that declare a flag and the start of its description. */
function splitRow(text: string): { words: string[]; description: string } {
  const [first = "", ...columns] = toColumns(text);
  // With a description beside it, a second word in lower case is a value too, as in jq's `--arg name value`.
  if (SEVERAL_VALUES.test(first) || (columns.length > 0 && /^--[\w-]+ [a-z]+ [a-z]+$/.test(first)))
    return { words: first.split(/,? /), description: columns.join(" ") };
  // A default may hold spaces and unmatched brackets.
  const declaration = /^((?:-\w, )?--[\w.-]+=)(?:'.*'|\[.+\]):$/.exec(first);
  const tokens = declaration
    ? `${declaration[1]}${first.endsWith("]:") ? "[]" : "''"}:`.split(" ")
    : splitOutside(first, " ").flatMap((token) => (/^-[\w-]+[|,]-/.test(token) ? splitOutside(token, "|,") : token));
  const words: string[] = [];
  for (const [at, token] of tokens.entries()) {
    const word = token.replace(/,$/, "");
    const ends = at === tokens.length - 1 || (word !== token && isFlagWord(tokens[at + 1] ?? ""));
    const isValue = isFlagWord(words.at(-1) ?? "") && (ends || (PLACEHOLDER.test(word) && word.length > 1));
    const isSeparator = word === "/" || word === "|";
    const isRepeatedValue = /\.\.\.\]?$/.test(word);
    if (!(isFlagWord(word) || isValue || isSeparator || isRepeatedValue)) {
      columns.unshift(tokens.slice(at).join(" "));
      break;
    }
    // Go's pflag shows a word that the description has in backticks as the type, even if it is another flag's name.
    const isQuoted = word.startsWith("--") && /^--[\w-]+$/.test(tokens[at - 1] ?? "");
    if (word !== "|" && !isQuoted) words.push(word);
  }
  // Rich gives each spelling, and the type, a column of its own.
  while (/^--?[\w-]+$/.test(columns[0] ?? "") || TYPE_COLUMN.test(columns[0] ?? ""))
    words.push(columns.shift() as string);
  return { words, description: columns.join(" ") };
}

function startsRow({ indent, text, section }: Line): boolean {
  if (indent > MAX_FLAG_INDENT || /example/.test(section) || !isFlagWord(text)) return false;
  return text.includes("  ") || (indent > 0 && (/option|flag/.test(section) || splitRow(text).description === ""));
}

/** The flags of a help text's tables. */
export function listedFlags(lines: Line[]): Flag[] {
  const rows: { indent: number; words: string[]; description: string; closed?: boolean }[] = [];
  for (const marked of lines) {
    const line = { ...marked, text: marked.text.replace(/^\* +(?=-)/, "") };
    const row = rows.at(-1);
    const isProse = row && !row.closed && line.indent > row.indent + 4 && !line.text.startsWith("--");
    if (!isProse && startsRow(line)) rows.push({ indent: line.indent, ...splitRow(line.text) });
    else if (!row || row.closed || !line.text) continue;
    else if (line.indent <= row.indent) row.closed = true;
    else if (row.description.length < 2000) row.description += ` ${line.text}`;
  }
  return rows.flatMap(({ words, description }) => declaredFlags(words, description.trim()));
}
