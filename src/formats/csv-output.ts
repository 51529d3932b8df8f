// Writes rows as CSV. A cell or a header that was read from a table is written as it was there.

import Papa from "papaparse";
import { asRows, columnsOf } from "../core/rows.ts";
import { type Fields, own, toText, type Value } from "../core/value.ts";
import { layoutOf, spellingOf, spellingsOf } from "../core/written.ts";
import { fitsMark, toNumber, trimNumber } from "./numbers.ts";

const BATCH_ROWS = 2000;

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

/**
 * Between commas, a European `1.234` reads as a number a thousand times smaller, unless its column also has a cell such
 * as `2,5`. Such a table is written with semicolons if it then reads right. Otherwise those columns are written plainly.
 */
function protectNumbers(
  rows: Fields[],
  columns: string[],
  delimiter: string,
): { delimiter: string; plain: Set<string> } {
  const misread = new Set<string>();
  const withDecimalComma = new Set<string>();
  for (const row of rows) {
    for (const [name, spelling] of spellingsOf(row)) {
      if (typeof row[name] !== "number") continue;
      const text = trimNumber(spelling);
      if (!fitsMark(text, ".")) {
        if (text.includes(",")) withDecimalComma.add(name);
      } else if (toNumber(text, ".") !== row[name]) misread.add(name);
    }
  }
  const plain = new Set([...misread].filter((name) => !withDecimalComma.has(name)));
  const hasDecimalPoint = (row: Fields) =>
    columns.some((name) => !misread.has(name) && /^-?\d*\.\d+$/.test(cellOf(row, name)));
  const suitsSemicolons =
    delimiter === "," && plain.size > 0 && withDecimalComma.size > 0 && !rows.some(hasDecimalPoint);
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

/** The CSV a part at a time, so that a large table is never in memory as one text. */
export function* csvChunks(values: Value[], separator = ","): Generator<string> {
  const rows = asRows(values);
  const columns = columnsOf(rows);
  if (columns.length === 0) return;
  const { delimiter, plain } = protectNumbers(rows, columns, separator);
  const textOf = (row: Fields, name: string) => (plain.has(name) ? guard(toText(own(row, name))) : cellOf(row, name));
  const header = headerOf(columns, rows[0] ?? rows);
  const spareCells = header.slice(columns.length).map(() => "");
  // Unquoted, a lone empty cell would be a blank line, and another separator could be taken for the file's own.
  const needsQuotes = (cell: string) => header.length === 1 && (cell === "" || /[,;|\t]/.test(cell));
  const write = (lines: string[][], wantsQuotes: (cell: string) => boolean) => {
    const quotes = (cell: string) => unguard(cell) !== cell || wantsQuotes(cell);
    return `${Papa.unparse(lines, { delimiter, newline: "\n", quotes })}\n`;
  };

  // A quoted header tells a reader of tabs that the quotes further down are not inch marks.
  const holdsTabs = delimiter === "\t" && rows.some((row) => columns.some((name) => cellOf(row, name).includes("\t")));
  yield write([header], (cell) => holdsTabs || /[,;|\t]/.test(cell));
  for (let start = 0; start < rows.length; start += BATCH_ROWS) {
    const batch = rows.slice(start, start + BATCH_ROWS);
    const lines = batch.map((row) => [...columns.map((name) => textOf(row, name)), ...spareCells]);
    yield write(lines, needsQuotes);
  }
}

export const toCsv = (values: Value[], delimiter = ","): string => [...csvChunks(values, delimiter)].join("");
