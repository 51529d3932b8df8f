// Finds a table's separator and its header. The header is the first row, unless what is above it is plainly a title.
// No row further down, however untidy, can become the header.

import { CallFailure } from "../core/call-failure.ts";
import { type Dialect, filledWidth, isEmptyRow, isFilled, type Row, readRows, refusal } from "./csv-rows.ts";
import { isNumberOrDate, isYear, NO_VALUE } from "./numbers.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 200;
const MOST_TITLE_ROWS = 20;

export interface Header {
  dialect: Dialect;
  row: Row;
  /** The rows above it that hold any text. */
  titles: Row[];
  /** The file's header has no cell for the first column. An empty one has been put into `row`. */
  hasRowNames: boolean;
}

/** How the start of a text reads with one separator. */
interface Reading {
  separator: string;
  header: Row;
  titles: Row[];
  body: Row[];
  /** A later row that could as well be the header, with the first as its title. */
  rival?: Row;
}

/** The first rows from row `first` on that hold any text, as far as they can be read. */
function sampleRows(all: Iterable<Row>, first: number): Row[] {
  const rows: Row[] = [];
  try {
    for (const row of all) {
      if (row.number >= first && !isEmptyRow(row)) rows.push(row);
      if (rows.length === SAMPLE_ROWS) break;
    }
  } catch (error) {
    // If this is the right separator, the stray quote is reported when the whole table is read.
    if (!(error instanceof CallFailure)) throw error;
  }
  return rows;
}

const filledCells = ({ cells }: Row): string[] => cells.filter(isFilled);
const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
const splitsBrackets = (row: Row): boolean =>
  row.cells.some((cell) => count(cell, /[([{]/g) !== count(cell, /[)\]}]/g));

/** One text, a comment, or a labelled fact such as `Account:,1234`. */
const isTitle = (row: Row): boolean => filledCells(row).length === 1 || /^\s*#\s|:\s*$/.test(row.cells[0] ?? "");

/** Whether a row has a name above a column of numbers or dates, and holds none of those itself. */
function namesTypedColumn(row: Row, body: Row[]): boolean {
  if (row.cells.some((cell) => isNumberOrDate(cell) && !isYear(cell))) return false;
  return row.cells.some((name, column) => {
    const cells = body.map((below) => below.cells[column] ?? "").filter(isFilled);
    const isName = /\p{L}/u.test(name) && !NO_VALUE.test(name.trim());
    return isName && cells.filter(isNumberOrDate).length * 2 > cells.length;
  });
}

/** Whether a row is as wide as the rows under it, and is not prose such as `Lee, Ann` that was cut at its commas. */
function couldHead(row: Row, body: Row[]): boolean {
  const fitting = body.filter(({ cells }) => cells.length === row.cells.length);
  if (fitting.length * 2 <= body.length || splitsBrackets(row)) return false;
  if (namesTypedColumn(row, body)) return true;
  const isProse = row.cells.slice(1).every((cell) => cell.startsWith(" "));
  return !isProse && !filledCells(row).every(isNumberOrDate);
}

/** A header under an empty row, where what is above is as wide as the table: a bank's `Account,Jane Doe`, for one. */
function headerAfterPreamble(rows: Row[]): Row | undefined {
  const at = rows.findIndex((row, index) => index > 0 && row.number > (rows[index - 1] as Row).number + 1);
  const row = rows[at];
  if (!row || at > MOST_TITLE_ROWS || row.cells.length !== rows[0]?.cells.length) return undefined;
  return row.cells.every(isFilled) && namesTypedColumn(row, rows.slice(at + 1)) ? row : undefined;
}

function readStart(rows: Row[], separator: string): Reading | undefined {
  const [first, ...others] = rows;
  if (!first) return undefined;
  const plain = { separator, header: first, titles: [], body: others };
  // `,price` heads a table whose first column has no name.
  if (filledCells(first).length === 1 && filledWidth(first) === 2 && first.cells.length === 2) return plain;

  // An unquoted title can hold the separator, as in `Sales, 2026`, but is then narrower than the table and set apart.
  const next = others[0];
  const isLongTitle = next && next.number > first.number + 1 && filledCells(next).length > filledWidth(first);
  const at = rows.findIndex((row, index) => !isTitle(row) && !(index === 0 && isLongTitle));
  const header = rows[at];
  if (at === 0) return { ...plain, rival: headerAfterPreamble(rows) };
  if (!header || at > MOST_TITLE_ROWS) return plain;

  const titles = rows.slice(0, at);
  const body = rows.slice(at + 1);
  if (!couldHead(header, body)) return plain;
  if (namesTypedColumn(header, body)) return { separator, header, titles, body };
  const lastTitle = titles.at(-1) as Row;
  const isSetApart = header.number > lastTitle.number + 1;
  const isCommented = titles.every(({ cells }) => cells[0]?.startsWith("#"));
  // A header can start as a comment does, as in `# of units,Product`.
  const underTitles = rows.slice(at);
  if (isCommented && !isSetApart && filledCells(lastTitle).length > 1 && couldHead(lastTitle, underTitles)) {
    const rival = namesTypedColumn(lastTitle, underTitles) ? undefined : header;
    return { separator, header: lastTitle, titles: titles.slice(0, -1), body: underTitles, rival };
  }
  if (isTitle(first) && (isSetApart || isCommented)) return { separator, header, titles, body };
  return isTitle(first) && filledCells(first).length > 1 ? plain : { ...plain, rival: header };
}

/** How well a separator explains the text: the number of rows that are as wide as the header that it gives. */
function fit({ separator, header, rival, body }: Reading): number {
  const width = (rival ?? header).cells.length;
  if (width < 2) return 0;
  // A lone column can be called `size (w|h)`.
  const isLoneColumn = body.length > 0 && body.every(({ cells }) => cells.length === 1);
  if (isLoneColumn && separator !== ",") return 0;
  return [header, ...body].filter(({ cells }) => cells.length === width).length;
}

/** Whether the very first row is the header, and all the others are as wide. */
function explainsAll(reading: Reading): boolean {
  const { titles, rival, body } = reading;
  return titles.length === 0 && !rival && body.length > 0 && fit(reading) === body.length + 1;
}

function bestReading(all: Reading[]): Reading | undefined {
  const readings = all.some(explainsAll) ? all.filter(explainsAll) : all;
  const bestFit = Math.max(0, ...readings.map(fit));
  if (bestFit === 0) return undefined;
  const best = readings.filter((reading) => fit(reading) === bestFit);
  // A tab in every row is never part of the text, and a separator within brackets always is.
  const tabbed = best.find(({ separator }) => separator === "\t");
  const whole = best.filter(({ header }) => !splitsBrackets(header));
  const [first, second] = whole.length > 0 ? whole : best;
  if (tabbed || !first || !second) return tabbed ?? first;
  const [one, other] = [first, second].map(({ separator }) => JSON.stringify(separator));
  throw refusal(`It could be separated by ${one} or by ${other}`, "Set the input `separator` to one of them.");
}

/** R writes no header cell above the rows' names, and R and pandas both read it so. A stray comma would look the same. */
function startsWithRowNames({ separator, header, body }: Reading): boolean {
  const width = header.cells.length + 1;
  const isEveryRowWider = body.length > 1 && body.every(({ cells }) => cells.length === width);
  const areNamesDistinct = new Set(body.map(({ cells }) => cells[0])).size === body.length;
  return separator === "\t" && isEveryRowWider && areNamesDistinct && body.some((row) => filledWidth(row) === width);
}

interface HeaderOptions {
  separator?: string;
  /** The header's row, if the user has named it. It is 0 if there is none. */
  headerRow?: number;
  /** The first row that belongs to the table. */
  firstRow: number;
}

/** Makes up a header, just above the first row. */
function readWithoutHeader(body: Row[], separator: string): Reading | undefined {
  const [first] = body;
  const width = Math.max(0, ...body.map(({ cells }) => cells.length));
  const cells = Array.from({ length: width }, (_, column) => `column_${column + 1}`);
  return first && { separator, header: { ...first, number: first.number - 1, cells }, titles: [], body };
}

function readingOf(rows: Row[], separator: string, headerRow: number | undefined): Reading | undefined {
  if (headerRow === undefined) return readStart(rows, separator);
  if (headerRow === 0) return readWithoutHeader(rows, separator);
  const [header, ...body] = rows;
  return header?.number === headerRow ? { separator, header, titles: [], body } : undefined;
}

/** Gives nothing if the text has no filled row. */
export function findHeader(text: string, { separator, headerRow, firstRow }: HeaderOptions): Header | undefined {
  const readWith = (candidate: string) =>
    readingOf(sampleRows(readRows(text, { separator: candidate }), headerRow || firstRow), candidate, headerRow);
  const candidates = separator === undefined ? SEPARATORS.filter((candidate) => text.includes(candidate)) : [];
  const readings = candidates.flatMap((candidate) => readWith(candidate) ?? []);
  const reading = bestReading(readings) ?? readWith(separator ?? "");
  // Reading it all names a stray quote, if that is why no row was found.
  if (!reading) for (const _row of readRows(text, { separator: separator ?? candidates[0] ?? "" }));
  return headerOf(reading, headerRow);
}

/** As `findHeader`, for a sheet, whose rows need no splitting. */
export const findHeaderInRows = (rows: Iterable<Row>, headerRow: number | undefined): Header | undefined =>
  headerOf(readingOf(sampleRows(rows, headerRow ?? 1), "", headerRow), headerRow);

export const titleOrHeader = (upper: Row, lower: Row): CallFailure =>
  refusal(
    `Row ${upper.number} could be the header, or a title above the header in row ${lower.number}`,
    `Set the input \`header_row\` to ${upper.number} or ${lower.number}.`,
  );

function headerOf(reading: Reading | undefined, headerRow: number | undefined): Header | undefined {
  if (!reading) {
    if (!headerRow) return undefined;
    throw refusal(`Row ${headerRow} is empty, so it cannot be the header`, "Correct the input `header_row`.");
  }

  const { header, titles, rival } = reading;
  if (rival) throw titleOrHeader(header, rival);
  const laterNames = header.cells.slice(1).filter(isFilled);
  const isPadded = laterNames.length > 0 && laterNames.every((name) => name.startsWith(" "));
  const hasRowNames = startsWithRowNames(reading);
  const row = hasRowNames ? { ...header, cells: ["", ...header.cells] } : header;
  return { dialect: { separator: reading.separator, isPadded }, row, titles, hasRowNames };
}
