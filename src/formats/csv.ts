// This folder reads and writes the formats of users' data. Start here, with reading CSV and TSV. csv-rows.ts splits the
// text, csv-header.ts finds the header, csv-records.ts and csv-totals.ts say which rows are records, numbers.ts which
// columns are numbers, and csv-output.ts writes a table back. The text is gone through several times, so that only the
// result is kept.

import { leastRowBytes, RowMaker } from "../core/row-maker.ts";
import type { Fields, Value } from "../core/value.ts";
import { type Layout, setLayout } from "../core/written.ts";
import { findHeader, type Header } from "./csv-header.ts";
import { unguard } from "./csv-output.ts";
import { checkFirstRows, checkLastRow, checkRow } from "./csv-records.ts";
import { filledWidth, isEmptyRow, type Row, readRows, refusal } from "./csv-rows.ts";
import {
  checkSubtotals,
  checkUnnamedTotals,
  holdsTotals,
  isCalledTotal,
  mayBeTotals,
  mentionsTotal,
} from "./csv-totals.ts";
import { checkMemory } from "./memory.ts";
import {
  ColumnProfile,
  type DecimalMark,
  findMarks,
  fitsMark,
  isMissing,
  LossCheck,
  toNumber,
  trimNumber,
} from "./numbers.ts";

export { toCsv } from "./csv-output.ts";

/** A spreadsheet has room for 16,384. */
const MOST_COLUMNS = 20_000;
const SAMPLE_ROWS = 200;

export interface TableOptions {
  separator?: string;
  decimal?: DecimalMark;
  headerRow?: number;
  /** Rows to leave out, by their number in a spreadsheet. -1 is the last that holds anything. */
  skipRows?: number[];
  /** Rows that are records, whatever they look like. */
  keepRows?: number[] | "all";
  /** Is told what was passed over. */
  notify?: (notice: string) => void;
}

const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The rows under a header. Going through them again reads the text again. */
class Body {
  readonly text: string;
  readonly #header: Header;
  readonly leftOut = new Set<number>();

  constructor(text: string, header: Header) {
    this.text = text;
    this.#header = header;
  }

  *withEmptyRows(): Generator<Row> {
    for (const row of readRows(this.text, this.#header.dialect)) {
      if (row.number > this.#header.row.number && !row.isBlankLine && !this.leftOut.has(row.number)) yield row;
    }
  }

  /** In a table of one column, `""` is a record with an empty cell. In others, `,,` is a spreadsheet's empty row. */
  isRecord(row: Row): boolean {
    return !isEmptyRow(row) || (this.#header.row.cells.length === 1 && row.cells[0] === "");
  }

  *[Symbol.iterator](): Generator<Row> {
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
function survey(body: Body, { row: header, dialect }: Header, isKept: (row: Row) => boolean) {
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
    checkMemory(++count * rowBytes, "cells");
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
function chooseRecords(body: Body, header: Header, { skipRows = [], keepRows = [], notify }: TableOptions): number {
  const kept = keepRows === "all" ? undefined : resolveRows(keepRows, body);
  const isKept = (row: Row) => !kept || kept.has(row.number);
  for (const number of resolveRows(skipRows, body)) body.leftOut.add(number);

  const { first, last, beforeLast, width, emptyRows, quoted, hasSubtotals } = survey(body, header, isKept);
  if (emptyRows > 0) notify?.(`Passed over ${plural(emptyRows, "row")} with only empty cells.`);
  if (quoted) notify?.(`The quote in row ${quoted.number} was read as part of its cell's text, so it joins no rows.`);
  if (!last || !kept) return width;
  const others = first.filter(({ number }) => number !== last.number);
  const endsWithTotal = isCalledTotal(last);
  const [top = last] = first;
  if (!isKept(top)) checkFirstRows(endsWithTotal ? others : first);
  if (hasSubtotals) {
    const withSkipped = new Body(body.text, header);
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

/** The decimal mark of each column that is numbers. */
function findNumberColumns(body: Body, names: string[], separator: string, { decimal, notify }: TableOptions) {
  const profiles = names.map((name) => new ColumnProfile(name));
  for (const { cells } of body) profiles.forEach((profile, column) => void profile.add(cells[column] ?? ""));
  const marks = findMarks(profiles, separator, decimal);

  const checks = profiles.flatMap((profile, column) => {
    const mark = marks[column];
    const mayLose = profile.hasTrailingZero || profile.hasLongFraction;
    return mark && mayLose ? [{ column, check: new LossCheck(mark, profile) }] : [];
  });
  if (checks.length > 0) {
    for (const { cells } of body) for (const { column, check } of checks) check.collect(cells[column] ?? "");
    for (const { cells } of body) for (const { column, check } of checks) check.compare(cells[column] ?? "");
    for (const { column, check } of checks) if (check.isLossy) marks[column] = undefined;
  }

  const missing = profiles.reduce((count, profile, column) => count + (marks[column] ? profile.missing : 0), 0);
  if (missing > 0) notify?.(`Read ${plural(missing, "cell")} of NA or NULL among numbers as empty.`);
  return marks;
}

function readCell(cell: string, mark: DecimalMark | undefined, isPadded = false): Value {
  if (mark) {
    const text = trimNumber(cell);
    if (fitsMark(text, mark) || /^-?[1-9]\d*$/.test(text)) return toNumber(text, mark);
    if (text === "" || isMissing(text)) return null;
  }
  return unguard(isPadded ? cell.trim() : cell);
}

/** Rows keyed by the header, from a file as a spreadsheet or a program saves it. */
export function parseCsv(source: string, options: TableOptions = {}): Fields[] {
  // DOS programs end a file with Ctrl-Z.
  const text = source.slice(source.startsWith("\ufeff") ? 1 : 0, source.endsWith("\x1a") ? -1 : undefined);
  const declared = /^("?)sep=([^"\r\n])\1[,;\t|]*[\r\n]/i.exec(text)?.[2];
  const { headerRow, notify } = options;
  const header = findHeader(text, { separator: options.separator ?? declared, headerRow, firstRow: declared ? 2 : 1 });
  if (!header) return [];
  const { separator, isPadded } = header.dialect;
  if (header.row.cells.length > MOST_COLUMNS) {
    throw refusal(
      `It has more than ${MOST_COLUMNS.toLocaleString("en")} columns`,
      "Check its separator and line ends.",
    );
  }
  if (header.titles.length > 0) {
    notify?.(
      `Passed over ${plural(header.titles.length, "row")} of titles above the header in row ${header.row.number}.`,
    );
  }
  if (header.hasRowNames) notify?.("The header is one cell short, so the first column was read as the rows' names.");

  const body = new Body(text, header);
  const width = chooseRecords(body, header, options);
  const layout = nameColumns(header.row.cells, width);
  const marks = findNumberColumns(body, layout.names, separator, options);
  const maker = new RowMaker(layout);
  const rows = Array.from(body, ({ cells }) => {
    const values = marks.map((mark, column) => readCell(cells[column] ?? "", mark, isPadded));
    const spellings = values.map((value, column) =>
      cells[column] === String(value ?? "") ? undefined : cells[column],
    );
    checkMemory(maker.bytes, "cells");
    return maker.make(values, spellings);
  });
  if (rows.length === 0) setLayout(rows, layout);
  return rows;
}
