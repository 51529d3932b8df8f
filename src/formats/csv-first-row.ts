// Refuses a first row that could be something else than the header: a record of a table that has none, or a caption.

import { titleOrHeader } from "./csv-header.ts";
import { isFilled, type Row, refusal } from "./csv-rows.ts";
import { isMissing, isNumberOrDate, isYear, NO_VALUE } from "./numbers.ts";

const MONTH = /(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*/i;

/** The sorts of value, each with its test. Years head columns of amounts, and so do dates, so each is a sort of its own. */
const VALUE_KINDS: Record<string, (text: string) => boolean> = {
  year: isYear,
  date: (text) => /^\d{4}-\d\d-\d\d|^\d\d?([./-])\d\d?\1\d{4}\b/.test(text),
  number: (text) => isNumberOrDate(text) || /^[-(]?\p{Sc}? ?\d[\d.,]* ?[\p{Sc}%]?\)?$/u.test(text),
  boolean: (text) => /^(true|false)$/i.test(text),
  address: (text) => /^[^@\s]+@[^@\s.]+\.\S+$|^https?:\/\/\S+$/.test(text),
  hash: (text) => /^[\da-f-]{16,}$/i.test(text),
};

/** A cell's sort of value. Other cells with digits are alike if only their digits or months differ, as in `5 Jan`. */
function kindOfValue(cell: string): string | undefined {
  const text = cell.trim();
  const known = Object.entries(VALUE_KINDS).find(([, test]) => test(text));
  if (known) return known[0];
  return /\d/.test(text) ? text.replace(MONTH, "0").replace(/\d[\d.,]*/g, "0") : undefined;
}

const isNumber = (cell: string): boolean => kindOfValue(cell) === "number";

/** Words with a digit among them, such as a street and its number, are not. */
function isPlainlyValue(cell: string): boolean {
  const kind = kindOfValue(cell);
  return kind !== undefined && (Object.hasOwn(VALUE_KINDS, kind) || !/\p{L}/u.test(kind));
}

/** A time, a phone number or a postcode, in any form. A name such as `line1` starts with a word and has one number. */
const isFigures = (cell: string): boolean =>
  /^\W*\d|\d\D+\d/.test(cell) && !Object.hasOwn(VALUE_KINDS, kindOfValue(cell) ?? "");

/** Words such as `x` and `Missing` can be names too. */
const marksNoValue = (cell: string): boolean =>
  isMissing(cell) || (NO_VALUE.test(cell) && /\P{L}|^(nan|null)$/iu.test(cell));

/** Whether a column's heading reads as one more of its values, or as a name for values, or as neither. */
function roleOfHeading(header: Row, rows: Row[], column: number): "value" | "name" | undefined {
  const heading = header.cells[column]?.trim() ?? "";
  const cells = rows.map((row) => row.cells[column] ?? "").filter(isFilled);
  const areMostly = (test: (cell: string) => boolean) => cells.filter(test).length * 2 > cells.length;
  const ownKind = kindOfValue(heading);
  const isAlike = (cell: string) => ownKind !== undefined && kindOfValue(cell) === ownKind;
  if (areMostly(isAlike) || (isFigures(heading) && (cells.some(isAlike) || areMostly(isFigures)))) return "value";
  if (!areMostly(isPlainlyValue)) return undefined;
  // A first column often has no name, as when it numbers the rows.
  if (marksNoValue(heading) || (heading === "" && column > 0)) return "value";
  const isWord = /\p{L}/u.test(heading) && ownKind !== "date" && !NO_VALUE.test(heading);
  return isWord ? "name" : undefined;
}

const rolesOf = (header: Row, rows: Row[]) => header.cells.map((_, column) => roleOfHeading(header, rows, column));

/** Whether two cells side by side are one apart, as the years or the months that head a table are. */
function hasRun({ cells }: Row): boolean {
  const numbers = cells.map((cell) => (/^\s*\d+\s*$/.test(cell) ? Number(cell) : Number.NaN));
  return numbers.some((number, column) => column > 0 && Math.abs(number - (numbers[column + 1] as number)) === 1);
}

/** A pivot table has a caption above its header. Any two of these signs show that the second row may be that header. */
function refuseCaption(first: Row, [second, ...rest]: Row[]): void {
  if (!second || rest.length === 0) return;
  const namesMore = second.cells.some((cell, column) => column > 0 && isFilled(cell) && !isFilled(first.cells[column]));
  const isRun = hasRun(second);
  // The third sign takes a look at every column, which most tables are spared.
  if (!namesMore && !isRun) return;
  const isUnlikeRecords = !second.cells.some(isNumber) && !rolesOf(second, rest).includes("value");
  if (isUnlikeRecords || (namesMore && isRun)) throw titleOrHeader(first, second);
}

/** Refuses a header that has a value above others of its kind, unless another cell plainly names a column of values. */
function refuseRecord(header: Row, rows: Row[]): void {
  const roles = rolesOf(header, rows);
  const isLoneRecord = rows.length === 0 && header.cells.some(isNumber);
  if (!isLoneRecord && (!roles.includes("value") || roles.includes("name"))) return;
  throw refusal(
    `Row ${header.number} could be the header, or the first record of a table that has none`,
    `Set the input \`header_row\` to ${header.number} if it is the header, or to 0 to call the columns column_1, column_2 and so on.`,
  );
}

export function checkHeaderRow(header: Row, rows: Row[]): void {
  refuseRecord(header, rows);
  refuseCaption(header, rows);
}
