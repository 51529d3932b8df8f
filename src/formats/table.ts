// The rules that a CSV file and a workbook's sheet share: which of the rows under a header are records, and what the
// columns are called. csv-records.ts and csv-totals.ts judge the single rows.

import { leastRowBytes, RowMaker } from "../core/row-maker.ts";
import { plural } from "../core/text.ts";
import type { Fields } from "../core/value.ts";
import { type Layout, setLayout } from "../core/written.ts";
import { checkHeaderRow } from "./csv-first-row.ts";
import type { Header } from "./csv-header.ts";
import { unguard } from "./csv-output.ts";
import { checkFirstRows, checkLastRow, checkRow } from "./csv-records.ts";
import { filledWidth, isEmptyRow, type Row, refusal } from "./csv-rows.ts";
import {
  checkSubtotals,
  checkUnnamedTotals,
  holdsTotals,
  isCalledTotal,
  mayBeTotals,
  mentionsTotal,
} from "./csv-totals.ts";
import { checkMemory } from "./memory.ts";
import type { DecimalMark } from "./numbers.ts";

/** A spreadsheet has room for 16,384. */
const MOST_COLUMNS = 20_000;
const SAMPLE_ROWS = 200;

export interface TableOptions {
  separator?: string;
  decimal?: DecimalMark;
  /** 0 says that there is no header. */
  headerRow?: number;
  /** Rows to leave out, by their number in a spreadsheet. -1 is the last that holds anything. */
  skipRows?: number[];
  /** Rows that are records, whatever they look like. */
  keepRows?: number[] | "all";
  /** All the rows are going to be kept, so a table that has too many is refused at once. */
  mustFitMemory?: boolean;
  /** Is told what was passed over. */
  notify?: (notice: string) => void;
}

/** All the rows of a file. Each call goes through them again. */
export type RowSource<R extends Row = Row> = () => Iterable<R>;

/** The rows under a header. */
export class Body<R extends Row = Row> {
  readonly source: RowSource<R>;
  readonly #header: Header;
  readonly leftOut = new Set<number>();

  constructor(source: RowSource<R>, header: Header) {
    this.source = source;
    this.#header = header;
  }

  *withEmptyRows(): Generator<R> {
    for (const row of this.source()) {
      if (row.number > this.#header.row.number && !row.isBlankLine && !this.leftOut.has(row.number)) yield row;
    }
  }

  /** In a table of one column, `""` is a record with an empty cell. In others, `,,` is a spreadsheet's empty row. */
  isRecord(row: Row): boolean {
    return !isEmptyRow(row) || (this.#header.row.cells.length === 1 && row.cells[0] === "");
  }

  *[Symbol.iterator](): Generator<R> {
    for (const row of this.withEmptyRows()) if (this.isRecord(row)) yield row;
  }
}

/** Turns row numbers that count from the end into ordinary ones. */
function resolveRows(numbers: number[], body: Body): Set<number> {
  if (numbers.every((number) => number > 0)) return new Set(numbers);
  const all = Array.from(body, ({ number }) => number);
  return new Set(numbers.map((number) => (number < 0 ? (all.at(number) ?? 0) : number)));
}

/** Goes through the rows once, and refuses one that is too wide or a table that is too large. */
function survey(body: Body, { row: header, dialect }: Header, isKept: (row: Row) => boolean, mustFitMemory = false) {
  const first: Row[] = [];
  let last: Row | undefined;
  let beforeLast: Row | undefined;
  let count = 0;
  let emptyRows = 0;
  let hasSubtotals = false;
  let quoted: Row | undefined;
  let width = filledWidth(header);
  const rowBytes = leastRowBytes(header.cells.slice(0, width));
  for (const row of body.withEmptyRows()) {
    if (!body.isRecord(row)) {
      emptyRows++;
      continue;
    }
    const isSetApart = last !== undefined && row.number > last.number + 1 && !body.leftOut.has(row.number - 1);
    if (!isKept(row)) checkRow(row, header, first, isSetApart);
    width = Math.max(width, filledWidth(row));
    if (width > header.cells.length) {
      throw refusal(
        `It has more cells in row ${row.number} than the ${header.cells.length} of its header`,
        `Put quotes around cells that hold ${JSON.stringify(dialect.separator)}, or set the input \`header_row\` or \`skip_rows\`.`,
      );
    }
    if (mustFitMemory) checkMemory(++count * rowBytes, "cells");
    if (first.length < SAMPLE_ROWS) first.push(row);
    hasSubtotals ||= mentionsTotal(row);
    if (row.hasDoubtfulQuote) quoted ??= row;
    beforeLast = last;
    last = row;
  }
  return { first, last, beforeLast, width, emptyRows, quoted, hasSubtotals };
}

function* except(rows: Iterable<Row>, excluded: Row): Generator<Row> {
  for (const row of rows) if (row.number !== excluded.number) yield row;
}

/** Leaves the rows that are not records out of `body`, or refuses them. Gives the number of columns that are in use. */
function chooseRecords(body: Body, header: Header, options: TableOptions): number {
  const { skipRows = [], keepRows = [], mustFitMemory, notify } = options;
  const kept = keepRows === "all" ? undefined : resolveRows(keepRows, body);
  const isKept = (row: Row) => !kept || kept.has(row.number);
  for (const number of resolveRows(skipRows, body)) body.leftOut.add(number);

  const surveyed = survey(body, header, isKept, mustFitMemory);
  const { first, last, beforeLast, width, emptyRows, quoted, hasSubtotals } = surveyed;
  if (emptyRows > 0) notify?.(`Passed over ${plural(emptyRows, "row")} with only empty cells.`);
  if (quoted) notify?.(`The quote in row ${quoted.number} was read as part of its cell's text, so it joins no rows.`);
  if (kept && options.headerRow === undefined) checkHeaderRow(header.row, first);
  if (!last || !kept) return width;
  const others = first.filter(({ number }) => number !== last.number);
  const endsWithTotal = isCalledTotal(last);
  const [top = last] = first;
  if (!isKept(top)) checkFirstRows(endsWithTotal ? others : first);
  if (hasSubtotals) {
    const withSkipped = new Body(body.source, header);
    checkSubtotals(endsWithTotal ? except(withSkipped, last) : withSkipped, body.leftOut, isKept);
  }
  if (!isKept(top) && top !== last && mayBeTotals(top, first[1])) checkUnnamedTotals(top, except(body, top));
  if (isKept(last)) return width;
  checkLastRow(last, beforeLast, others, header.row);
  if (!endsWithTotal && mayBeTotals(last, beforeLast)) checkUnnamedTotals(last, except(body, last));
  if (endsWithTotal && holdsTotals(last, except(body, last), header.row)) {
    body.leftOut.add(last.number);
    notify?.(`Left out row ${last.number}, which holds the totals of the rows above it.`);
  }
  return width;
}

/** Gives each of the first `width` columns a name of its own. */
function nameColumns(headings: string[], width: number): Layout {
  const wanted = headings.slice(0, width).map((heading) => unguard(heading.trim()));
  const written = new Set(wanted);
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  const names = wanted.map((heading, index) => {
    const stem = heading || `column_${index + 1}`;
    let name = stem;
    // A made-up name must not take that of a column further right.
    while (taken.has(name) || (name !== heading && written.has(name))) {
      const count = (repeats.get(stem) ?? 1) + 1;
      repeats.set(stem, count);
      name = `${stem}_${count}`;
    }
    taken.add(name);
    return name;
  });
  return headings.every((heading, index) => heading === names[index]) ? { names } : { names, headings };
}

/** The records under a header, and the names of their columns. It says what it passes over. */
export function findRecords<R extends Row>(source: RowSource<R>, header: Header, options: TableOptions) {
  const { notify } = options;
  const { row, titles } = header;
  if (row.cells.length > MOST_COLUMNS) {
    throw refusal(
      `It has more than ${MOST_COLUMNS.toLocaleString("en")} columns`,
      "Check its separator and line ends.",
    );
  }
  if (titles.length > 0)
    notify?.(`Passed over ${plural(titles.length, "row")} of titles above the header in row ${row.number}.`);
  if (header.hasRowNames) notify?.("The header is one cell short, so the first column was read as the rows' names.");

  const body = new Body(source, header);
  const width = chooseRecords(body, header, options);
  return { body, layout: nameColumns(row.cells, width) };
}

/** A table's rows as a list. It is refused as soon as they take too much memory. */
export function collectRows(layout: Layout, makeRows: (maker: RowMaker) => Iterable<Fields>): Fields[] {
  const maker = new RowMaker(layout);
  const rows: Fields[] = [];
  for (const row of makeRows(maker)) {
    checkMemory(maker.bytes, "cells");
    rows.push(row);
  }
  if (rows.length === 0) setLayout(rows, layout);
  return rows;
}
