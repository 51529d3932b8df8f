// Writes rows as CSV. A cell or a header that was read from a table is written as it was there.

import Papa from "papaparse";
import { asRows } from "../core/rows.ts";
import { type Fields, own, toText, type Value } from "../core/value.ts";
import { layoutOf, namesOf, spellingOf, spellingsOf } from "../core/written.ts";
import { inBatches } from "./batches.ts";
import { fitsMark, toNumber, trimNumber } from "./numbers.ts";

/** A spreadsheet takes text that starts like this for a formula. */
const FORMULA_START = /^\s*[=+\-@]/;
/** Text that starts like a formula, but calculates nothing and names no function, cell or program. */
const HARMLESS = [
  // A signed amount, such as -1.5e-07, -$5 or +12%.
  /^[+-] ?\p{Sc}?[\d.,\s]+(?:[eE][+-]?\d+)?(?:\s?[%\p{Sc}])?$/u,
  // A phone number, perhaps with an extension, or a time zone.
  /^\+[\d(][\d ()./:-]*(?:(?:x|ext\.?) ?\d+)?$/i,
  // Anything else, such as -5 kg or @scope/name, that has no arithmetic, no cell such as A1, and nothing to call with.
  /^[+\-@](?!.*\d ?[-+*/^] ?\d)(?!(?:.*[-+*/^:])? *\$?[a-z]{1,3}\$?\d+\b)[\p{L}\p{N}\p{Sc} _.,:%°±/+?–-]*$/iu,
];

const isFormula = (text: string): boolean =>
  FORMULA_START.test(text) && !HARMLESS.some((pattern) => pattern.test(text.trim()));
const withoutApostrophes = (text: string): string => text.replace(/^'+/, "");

/** A leading ' makes a spreadsheet show a formula as text. */
export const guardFormula = (text: string): string => (isFormula(text) ? `'${text}` : text);

/** Takes off the ' that guards a cell. Other programs also put one before a signed number. */
export const unguard = (cell: string): string =>
  cell.startsWith("'") && FORMULA_START.test(withoutApostrophes(cell)) ? cell.slice(1) : cell;

/** The inverse of `unguard`: text that starts with a ' of its own gets a second one, so that reading leaves the first. */
const guard = (text: string): string => (unguard(text) === text ? guardFormula(text) : `'${text}`);

function cellOf(row: Fields, name: string): string {
  const spelling = spellingOf(row, name);
  return spelling === undefined ? guard(toText(own(row, name))) : guardFormula(spelling);
}

/** What has to be known of all the rows before the first is written. */
function survey(values: Iterable<Value>) {
  const columns = new Set(layoutOf(values)?.names);
  /** The columns with a number such as `1.234`, which between commas would read as another. */
  const misread = new Set<string>();
  const withDecimalComma = new Set<string>();
  let first: Fields | undefined;
  for (const row of eachRow(values)) {
    first ??= row;
    for (const name of namesOf(row)) columns.add(name);
    for (const [name, spelling] of spellingsOf(row)) {
      if (typeof row[name] !== "number") continue;
      const text = trimNumber(spelling);
      if (!fitsMark(text, ".")) {
        if (text.includes(",")) withDecimalComma.add(name);
      } else if (toNumber(text, ".") !== row[name]) misread.add(name);
    }
  }
  return { columns: [...columns], first, misread, withDecimalComma };
}

function* eachRow(values: Iterable<Value>): Generator<Fields> {
  for (const batch of inBatches(values)) yield* asRows(batch);
}

function someCell(values: Iterable<Value>, columns: string[], test: (cell: string) => boolean): boolean {
  for (const row of eachRow(values)) if (columns.some((name) => test(cellOf(row, name)))) return true;
  return false;
}

/**
 * Between commas, a European `1.234` reads as a number a thousand times smaller, unless its column also has a cell such
 * as `2,5`. Such a table is written with semicolons if it then reads right. Otherwise those columns are written plainly.
 */
function protectNumbers(
  values: Iterable<Value>,
  { columns, misread, withDecimalComma }: ReturnType<typeof survey>,
  delimiter: string,
): { delimiter: string; plain: Set<string> } {
  const plain = new Set([...misread].filter((name) => !withDecimalComma.has(name)));
  const others = columns.filter((name) => !misread.has(name));
  const hasDecimalPoint = () => someCell(values, others, (cell) => /^-?\d*\.\d+$/.test(cell));
  const suitsSemicolons = delimiter === "," && plain.size > 0 && withDecimalComma.size > 0 && !hasDecimalPoint();
  return suitsSemicolons ? { delimiter: ";", plain: new Set() } : { delimiter, plain };
}

/** The header cells of the table that the rows came from, where they still have its columns. */
function headerOf(columns: string[], source: object): string[] {
  const { names = [], headings = [] } = layoutOf(source) ?? {};
  const written = new Map(names.map((name, index) => [name, headings[index]]));
  const cells = columns.map((name) => guardFormula(written.get(name) ?? guard(name)));
  // With no name left, the header would read as an empty row.
  if (cells.every((cell) => cell.trim() === "")) return columns;
  const hasSameColumns = names.length === columns.length && columns.every((name) => written.has(name));
  return hasSameColumns ? [...cells, ...headings.slice(names.length).map(guardFormula)] : cells;
}

/** The CSV a part at a time. The values are gone through more than once, and need never be in memory together. */
export function* csvChunks(values: Iterable<Value>, separator = ","): Generator<string> {
  const surveyed = survey(values);
  const { columns, first = values } = surveyed;
  if (columns.length === 0) return;
  const { delimiter, plain } = protectNumbers(values, surveyed, separator);
  const textOf = (row: Fields, name: string) => (plain.has(name) ? guard(toText(own(row, name))) : cellOf(row, name));
  const header = headerOf(columns, first);
  const spareCells = header.slice(columns.length).map(() => "");
  // Unquoted, a lone empty cell would be a blank line, and another separator could be taken for the file's own.
  const needsQuotes = (cell: string) => header.length === 1 && (cell === "" || /[,;|\t]/.test(cell));
  const write = (lines: string[][], wantsQuotes: (cell: string) => boolean) => {
    const quotes = (cell: string) => unguard(cell) !== cell || wantsQuotes(cell);
    return `${Papa.unparse(lines, { delimiter, newline: "\n", quotes })}\n`;
  };

  // A quoted header tells a reader of tabs that the quotes further down are not inch marks.
  const holdsTabs = delimiter === "\t" && someCell(values, columns, (cell) => cell.includes("\t"));
  yield write([header], (cell) => holdsTabs || /[,;|\t]/.test(cell));
  for (const batch of inBatches(values)) {
    const lines = asRows(batch).map((row) => [...columns.map((name) => textOf(row, name)), ...spareCells]);
    yield write(lines, needsQuotes);
  }
}

export const toCsv = (values: Value[], delimiter = ","): string => [...csvChunks(values, delimiter)].join("");
