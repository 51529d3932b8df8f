// Finds the rows that add up other rows, since a sum would count those twice. A last row that is called Total and adds
// up is left out. Any other such row is refused, unless the user has said what to do with it.

import { refuseRow } from "./csv-records.ts";
import { isFilled, type Row, refusal } from "./csv-rows.ts";
import { type DecimalMark, isNumberOrDate, plainAmount } from "./numbers.ts";

const TOTAL_LABEL =
  /^\s*(?:(?:grand )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|totale|(?:eind)?totaal|summa)(?![\p{L}\d_-])/iu;
/** As in `Subtotal`, `East Total` and `Ost Ergebnis`. */
export const TOTAL_WORD = /(?:total[se]?|totaal|\bsum|summ[ae]|gesamt|ergebnis)\b/i;
const MOST_NAMED_ROWS = 100;

const labelOf = ({ cells }: Row): string => cells.find((cell) => isFilled(cell) && !isNumberOrDate(cell)) ?? "";
export const isCalledTotal = (row: Row): boolean => TOTAL_LABEL.test(labelOf(row));
export const mentionsTotal = ({ cells }: Row): boolean => TOTAL_WORD.test(cells.find(isFilled) ?? "");

/** Whether a first or last row is called Total or All, or lacks the label that its neighbour has. */
export function mayBeTotals(row: Row, neighbour: Row | undefined): boolean {
  const label = labelOf(row).trim();
  if (label !== "") return TOTAL_WORD.test(label) || /^(all|overall)$/i.test(label);
  return !isFilled(row.cells[0]) && isFilled(neighbour?.cells[0]);
}

/** A cell's amount as plain digits. A duration such as 1:30 is counted in its last unit. */
function digitsOf(cell: string, mark: DecimalMark): string | undefined {
  if (!/^\d+(:[0-5]\d){1,2}$/.test(cell)) return plainAmount(cell, mark);
  return String(cell.split(":").reduce((sum, part) => sum * 60 + Number(part), 0));
}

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
    const plain = digitsOf(cell, this.#mark);
    if (plain === undefined) return;
    this.count++;
    this.#sum += Number(plain);
    this.#magnitude += Math.abs(Number(plain));
    this.#decimals = Math.max(this.#decimals, /\.(\d+)$/.exec(plain)?.[1]?.length ?? 0);
  }

  /** A cell's amount, or nothing if it or the column has none. */
  amountOf(cell: string): number | undefined {
    const plain = this.count > 0 ? digitsOf(cell, this.#mark) : undefined;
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
class Sums {
  readonly #columns: ColumnSum[][] = [];
  rows = 0;

  constructor(rows: Iterable<Row> = []) {
    for (const row of rows) this.add(row);
  }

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
  if (last.cells.some((cell) => /^=.*\w\d/.test(cell))) refuseRow(last, "may hold totals: it has a formula", -1);
  const amounts = new Sums(others).compare(last);
  const matching = amounts.find(({ addsUp, isZero }) => addsUp && !isZero);
  const differing = amounts.find(({ addsUp }) => !addsUp);
  if (!differing) return amounts.length > 0;
  if (!matching) return false;
  const [sum, other] = [matching, differing].map(({ column }) => JSON.stringify(header.cells[column]?.trim()));
  return refuseRow(last, `may hold totals: it is the sum of the column ${sum}, but not of ${other}`, -1);
}

/** Refuses a row that is the sum of all the others in every column. */
export function checkUnnamedTotals(row: Row, others: Iterable<Row>): void {
  const sums = new Sums(others);
  const amounts = sums.compare(row).filter(({ isZero }) => !isZero);
  if (sums.rows > 1 && amounts.length > 0 && amounts.every(({ addsUp }) => addsUp)) {
    refuseRow(row, "adds up the other rows, so it may hold totals");
  }
}

/** Refuses the rows that add up the run of rows above them. `rows` include the `skipped` ones, which also end a run. */
export function checkSubtotals(rows: Iterable<Row>, skipped: Set<number>, isKept: (row: Row) => boolean): void {
  const found: number[] = [];
  let sums = new Sums();
  for (const row of rows) {
    const amounts = mentionsTotal(row) ? sums.compare(row).filter(({ isZero }) => !isZero) : [];
    const matching = amounts.filter(({ addsUp }) => addsUp).length;
    // Two neighbours often share a year or a price, so a run of one row has to match in every column.
    const isSubtotal = matching > 0 && (sums.rows > 1 || matching === amounts.length) && !isKept(row);
    if (isSubtotal) sums = new Sums();
    if (skipped.has(row.number)) continue;
    if (isSubtotal) found.push(row.number);
    else sums.add(row);
  }
  if (found.length === 0) return;
  const numbers = found.slice(0, MOST_NAMED_ROWS).join(",");
  throw refusal(
    `Row ${found[0]} adds up the rows above it, so it may be a subtotal`,
    `Add ${numbers} to the input \`skip_rows\` to leave such rows out, or to \`keep_rows\` if they are records.`,
  );
}
