// Writes rows as CSV. A cell or a header that was read from a table is written as it was there.

import Papa from "papaparse";
import { asRows, columnsOf } from "../core/rows.ts";
import { type Fields, own, toText, type Value } from "../core/value.ts";
import { layoutOf, spellingOf } from "../core/written.ts";

const BATCH_ROWS = 2000;

/** A spreadsheet takes text that starts like this for a formula. */
const FORMULA_START = /^\s*[=+\-@]/;
/** Text that starts like a formula, but calculates nothing and names no function, cell or program. */
const HARMLESS = [
  // A signed amount, such as -1.5e-07, -$5 or +12%.
  /^[+-] ?\p{Sc}?[\d.,\s]+(?:[eE][+-]?\d+)?(?:\s?[%\p{Sc}])?$/u,
  // A phone number or a time zone.
  /^\+[\d(][\d ()./:-]*$/,
  // A dash, an option or a listed word.
  /^[+-][\p{L} -]*$/u,
  // A user's handle.
  /^@(?![a-z]{1,3}\d+$)[\w.]+$/i,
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
export function* csvChunks(values: Value[], delimiter = ","): Generator<string> {
  const rows = asRows(values);
  const columns = columnsOf(rows);
  if (columns.length === 0) return;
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
    const lines = batch.map((row) => [...columns.map((name) => cellOf(row, name)), ...spareCells]);
    yield write(lines, needsQuotes);
  }
}

export const toCsv = (values: Value[], delimiter = ","): string => [...csvChunks(values, delimiter)].join("");
