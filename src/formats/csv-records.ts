// Refuses the rows under the header that may not be records, such as units, comments and notes, unless the user has
// said what to do with them. csv-totals.ts does the same for totals.

import { filledWidth, isFilled, type Row, refusal } from "./csv-rows.ts";
import { isNumberOrDate, NO_VALUE } from "./numbers.ts";

const NOTE_LABEL = /^\s*(?:(?:data )?sources?|(?:foot)?notes?|quelle|fuente|fonte|bron) ?:\s/i;
/** How many of the first rows show what a column holds, to a check that may run for every row. */
const FEW_ROWS = 10;
/** Amounts such as $5 and <0.1, and codes such as A12, are data. Units such as m2, 1/s and (per 1000) are not. */
const DATA_WITH_DIGITS = /^(?!1\/\p{L})[^\p{L}([]*\d|^(?![kcm]?m[23]$)[\p{L}_-]+\d[\p{L}\d_.-]*$/u;

/** `row` is its number, or -1 for the last. */
export function refuseRow(row: Row, problem: string, reference = row.number): never {
  throw refusal(
    `Row ${row.number} ${problem}`,
    `Set the input \`skip_rows\` to ${reference} to leave it out, or \`keep_rows\` to ${reference} if it is a record.`,
  );
}

const isComment = (row: Row): boolean => {
  const [first = ""] = row.cells;
  return /^(#|\/\/)/.test(first) && (filledWidth(row) === 1 || /^(#+|\/\/) /.test(first));
};

/** Where files were joined, the next one's byte-order mark is in front of its first cell, and of that cell's quotes. */
const withoutMark = (cell: string): string => cell.replace(/^\ufeff"?(.*?)"?$/, "$1");

/**
 * Refuses a comment, the header again, or the header of another table. In a table of one column, those cannot be told
 * from records. `first` are the first rows, and `isSetApart` says that an empty row is above this one.
 */
export function checkRow(row: Row, header: Row, first: Row[], isSetApart: boolean): void {
  const { cells } = row;
  if (header.cells.length < 2) return;
  const hasOnlyWords = () =>
    !cells.some(isNumberOrDate) && wordsAmongNumbers(row, first.slice(0, FEW_ROWS), 1).length > 0;
  const isShort = filledWidth(row) === 1 || cells.length < header.cells.length;
  if (isComment(row) && (isShort || hasOnlyWords())) refuseRow(row, "looks like a comment");
  const isHeaderAgain =
    cells[1] === header.cells[1] && header.cells.every((name, at) => withoutMark(cells[at] ?? "") === name);
  if (isHeaderAgain) refuseRow(row, "repeats the header");
  if (isSetApart && !isShort && hasOnlyWords()) refuseRow(row, "looks like the header of another table");
}

/** A number, a date, or a bound such as <0.1. */
const isMeasurement = (cell: string): boolean => isNumberOrDate(cell.replace(/^[<>≤≥~]=?/, ""));

/** The columns in which `row` has words, if it has no number or date wherever `others` have nothing else. */
function wordsAmongNumbers(row: Row, others: Row[], least: number): string[] {
  const words: string[] = [];
  for (const [column, cell] of row.cells.entries()) {
    const text = cell.trim();
    if (text === "" || NO_VALUE.test(text)) continue;
    const cells = others.map((other) => other.cells[column]?.trim() ?? "").filter((it) => it && !NO_VALUE.test(it));
    if (cells.length < least || !cells.every(isMeasurement)) continue;
    if (DATA_WITH_DIGITS.test(text)) return [];
    words.push(text);
  }
  return words;
}

/** Refuses units or descriptions under the header. `rows` are the first ones, without a row of totals. */
export function checkFirstRows(rows: Row[]): void {
  const [first] = rows;
  if (!first) return;
  if (first.cells.length > 1 && isComment(first) && rows.length > 1 && !rows.slice(1).some(isComment)) {
    refuseRow(first, "looks like a comment");
  }
  const isInBrackets = (cell: string) => /^\s*(\(.*\)|\[.*\])\s*$/.test(cell);
  const isSparse = !first.cells.every(isFilled);
  // There can be up to three such rows, as in a survey's export.
  for (let count = 1; count <= 3; count++) {
    const others = rows.slice(count);
    const [word, second] = wordsAmongNumbers(first, others, 1);
    const isPlain = isSparse || second !== undefined || (word !== undefined && isInBrackets(word));
    const [shown] = isPlain && count === 1 ? [word] : wordsAmongNumbers(first, others, count + 1);
    if (shown !== undefined) {
      refuseRow(first, `has ${JSON.stringify(shown)} above numbers or dates, so it may hold units or a comment`);
    }
  }
}

/** Refuses a note under the table, such as `(3 rows)` or `Source: census`. `others` are the first rows. */
export function checkLastRow(last: Row, before: Row | undefined, others: Row[], header: Row): void {
  if (header.cells.length < 2 || !before || filledWidth(before) < 2) return;
  const isLabelled = ({ cells }: Row) => NOTE_LABEL.test(cells[0] ?? "");
  if (isLabelled(last) && !others.some(isLabelled)) refuseRow(last, "looks like a note under the table", -1);
  if (filledWidth(last) > 1) return;
  const isSetApart = last.number > before.number + 1;
  const readsAsNote = /^\s*(\(|\*|©|\p{L}+:\s)/u.test(last.cells[0] ?? "");
  const isProse = /\p{L}\s+\S+\s/u.test(last.cells[0] ?? "");
  const isOutOfPlace = wordsAmongNumbers(last, others, 2).length > 0;
  const isShort = last.cells.length < header.cells.length;
  if (isOutOfPlace || (isSetApart && (isProse || readsAsNote)) || (isShort && readsAsNote)) {
    refuseRow(last, "looks like a note under the table", -1);
  }
}
