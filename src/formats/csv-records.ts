// Decides which of the rows under the header are records. A row of totals that adds up is left out. Any other row that
// may not be a record is refused, unless the user has said what to do with it.

import { filledWidth, isFilled, type Row, refusal } from "./csv-rows.ts";
import { type DecimalMark, isNumberOrDate, plainAmount } from "./numbers.ts";

const TOTAL_LABEL = /^\s*(?:(?:grand )?totals?|sum|summe|gesamt(?:summe)?|totale|totaal|summa)(?![\p{L}\d_-])/iu;
const SUBTOTAL_LABEL = /^\s*(?:sub[ -]?totals?|totals?:?\s*$)/i;
/** What people write in a column of numbers where they have none. */
const NO_VALUE = /^(?:n\.?\/?a\.?|#n\/a|nan|nat|null|nil|none|unknown|missing|tb[acd]|-?inf|\\n|--?|[–—?.x])$/i;
/** Amounts such as $5 and <0.1, and codes such as A12, are data. Units such as m2 and (per 1000) are not. */
const DATA_WITH_DIGITS = /^[^\p{L}([]*\d|^(?![kcm]?m[23]$)[\p{L}_-]+\d[\p{L}\d_.-]*$/u;

/** `row` is its number, or -1 for the last. */
function refuseRow(row: Row, problem: string, reference = row.number): never {
  throw refusal(
    `Row ${row.number} ${problem}`,
    `Set the input \`skip_rows\` to ${reference} to leave it out, or \`keep_rows\` to ${reference} if it is a record.`,
  );
}

const isComment = (row: Row): boolean => {
  const [first = ""] = row.cells;
  return /^(#|\/\/)/.test(first) && (filledWidth(row) === 1 || /^(#+|\/\/) /.test(first));
};

/** Refuses a comment or a repeated header. In a table of one column, those cannot be told from records. */
export function checkRow(row: Row, header: Row): void {
  if (header.cells.length < 2) return;
  const isShort = filledWidth(row) === 1 || row.cells.length < header.cells.length;
  if (isComment(row) && isShort) refuseRow(row, "looks like a comment");
  const isHeaderAgain = row.cells[0] === header.cells[0] && row.cells.every((cell, at) => cell === header.cells[at]);
  if (isHeaderAgain && row.cells.length === header.cells.length) refuseRow(row, "repeats the header");
}

/** The columns in which `row` has words, if it has no number or date wherever `others` have nothing else. */
function wordsAmongNumbers(row: Row, others: Row[], least: number): string[] {
  const words: string[] = [];
  for (const [column, cell] of row.cells.entries()) {
    const text = cell.trim();
    if (text === "" || NO_VALUE.test(text)) continue;
    const cells = others.map((other) => other.cells[column]?.trim() ?? "").filter((it) => it && !NO_VALUE.test(it));
    if (cells.length < least || !cells.every(isNumberOrDate)) continue;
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
  if (header.cells.length < 2 || filledWidth(last) > 1 || !before || filledWidth(before) < 2) return;
  const isSetApart = last.number > before.number + 1;
  const readsAsNote = /^\s*(\(|\*|©|\p{L}+:\s)/u.test(last.cells[0] ?? "");
  const isProse = /\p{L}\s+\S+\s/u.test(last.cells[0] ?? "");
  const isOutOfPlace = wordsAmongNumbers(last, others, 2).length > 0;
  const isShort = last.cells.length < header.cells.length;
  if (isOutOfPlace || (isSetApart && (isProse || readsAsNote)) || (isShort && readsAsNote)) {
    refuseRow(last, "looks like a note under the table", -1);
  }
}

const labelOf = ({ cells }: Row): string => cells.find((cell) => isFilled(cell) && !isNumberOrDate(cell)) ?? "";
export const isCalledTotal = (row: Row): boolean => TOTAL_LABEL.test(labelOf(row));
export const isCalledSubtotal = ({ cells }: Row): boolean => SUBTOTAL_LABEL.test(cells.find(isFilled) ?? "");

/** The sum of one column, in one notation. */
class ColumnSum {
  readonly #mark: DecimalMark;
  #sum = 0;
  #magnitude = 0;
  #decimals = 0;
  count = 0;

  constructor(mark: DecimalMark) {
    this.#mark = mark;
  }

  add(cell: string): void {
    const plain = plainAmount(cell, this.#mark);
    if (plain === undefined) return;
    this.count++;
    this.#sum += Number(plain);
    this.#magnitude += Math.abs(Number(plain));
    this.#decimals = Math.max(this.#decimals, /\.(\d+)$/.exec(plain)?.[1]?.length ?? 0);
  }

  /** A cell's amount, or nothing if it or the column has none. */
  amountOf(cell: string): number | undefined {
    const plain = this.count > 0 ? plainAmount(cell, this.#mark) : undefined;
    return plain === undefined ? undefined : Number(plain);
  }

  /** Whole numbers must add up exactly. Decimals may each have been rounded, while the total was not. */
  makes(total: number): boolean {
    const rounding = this.#decimals > 0 ? (this.count / 2) * 10 ** -this.#decimals : 0;
    const tolerance = Math.min(rounding, this.#magnitude / 200) + this.#magnitude * 1e-12;
    return Math.abs(total - this.#sum) <= tolerance;
  }
}

/** The sums of a run of rows. The notation is not known yet, so each column is added up in both. */
export class Sums {
  readonly #columns: ColumnSum[][] = [];
  rows = 0;

  add({ cells }: Row): void {
    this.rows++;
    for (const [column, cell] of cells.entries()) {
      this.#columns[column] ??= [new ColumnSum("."), new ColumnSum(",")];
      for (const sum of this.#columns[column]) sum.add(cell);
    }
  }

  /** For each amount in a row, whether it is the sum of its column. */
  compare({ cells }: Row): { column: number; isZero: boolean; addsUp: boolean }[] {
    return cells.flatMap((cell, column) => {
      const sums = this.#columns[column] ?? [];
      // A notation that reads fewer of the cells is not the column's.
      const most = Math.max(...sums.map(({ count }) => count));
      const readings = sums.flatMap((sum) => {
        const total = sum.count === most ? sum.amountOf(cell) : undefined;
        return total === undefined ? [] : [{ column, isZero: total === 0, addsUp: sum.makes(total) }];
      });
      return readings.find(({ addsUp }) => addsUp) ?? readings[0] ?? [];
    });
  }
}

/** Whether a last row that is called Total holds the totals of `others`, and is not a record with that name. */
export function holdsTotals(last: Row, others: Iterable<Row>, header: Row): boolean {
  const sums = new Sums();
  for (const row of others) sums.add(row);
  const amounts = sums.compare(last);
  const matching = amounts.find(({ addsUp, isZero }) => addsUp && !isZero);
  const differing = amounts.find(({ addsUp }) => !addsUp);
  if (!differing) return amounts.length > 0;
  if (!matching) return false;
  const [sum, other] = [matching, differing].map(({ column }) => JSON.stringify(header.cells[column]?.trim()));
  return refuseRow(last, `may hold totals: it is the sum of the column ${sum}, but not of ${other}`, -1);
}

/** Refuses a row within the table that adds up the rows above it, since a sum would count those twice. */
export function checkSubtotals(rows: Iterable<Row>, isSettled: (row: Row) => boolean): void {
  let sums = new Sums();
  for (const row of rows) {
    if (!isCalledSubtotal(row)) {
      sums.add(row);
      continue;
    }
    const addsUp = sums.compare(row).some(({ addsUp, isZero }) => addsUp && !isZero);
    if (addsUp && !isSettled(row)) refuseRow(row, "adds up the rows above it, so it may be a subtotal");
    sums = new Sums();
  }
}
