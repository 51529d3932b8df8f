// This folder reads and writes the formats of users' data. Start here, with reading CSV and TSV. csv-rows.ts splits the
// text, csv-header.ts finds the header, table.ts says which rows are records, numbers.ts which columns are numbers, and
// csv-output.ts writes a table back. The text is gone through several times, so that only the result is kept.

import { RowMaker } from "../core/row-maker.ts";
import { plural } from "../core/text.ts";
import type { Fields, Value } from "../core/value.ts";
import { findHeader } from "./csv-header.ts";
import { unguard } from "./csv-output.ts";
import { blocksOf, readRows, type TextSource } from "./csv-rows.ts";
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
import { type Body, collectRows, findRecords, type TableOptions } from "./table.ts";

export { toCsv } from "./csv-output.ts";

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

/** The text without a byte-order mark, and without the Ctrl-Z with which DOS programs end a file. */
function* withoutMarks(text: TextSource): Generator<string> {
  let isFirst = true;
  for (const block of blocksOf(text)) {
    yield block.slice(isFirst && block.startsWith("\ufeff") ? 1 : 0, block.endsWith("\x1a") ? -1 : undefined);
    isFirst = false;
  }
}

/**
 * How a table is laid out: its header, its records, and the decimal mark of each column that is numbers. It is nothing if
 * no row is filled. No rows are kept, so the table can be of any size. The header is looked for in the first block.
 */
export function openTable(source: TextSource, options: TableOptions) {
  const text = () => withoutMarks(source);
  const [start = ""] = text();
  const declared = /^("?)sep=([^"\r\n])\1[,;\t|]*[\r\n]/i.exec(start)?.[2];
  const { separator = declared, headerRow } = options;
  const header = findHeader(start, { separator, headerRow, firstRow: declared ? 2 : 1 });
  if (!header) return undefined;
  const { dialect } = header;
  const { body, layout } = findRecords(() => readRows(text, dialect), header, options);
  const marks = findNumberColumns(body, layout.names, dialect.separator, options);

  function* rows(maker = new RowMaker(layout)): Generator<Fields> {
    for (const { cells } of body) {
      const values = marks.map((mark, column) => readCell(cells[column] ?? "", mark, dialect.isPadded));
      const spellings = values.map((value, column) =>
        cells[column] === String(value ?? "") ? undefined : cells[column],
      );
      yield maker.make(values, spellings);
    }
  }
  return { header, layout, marks, rows };
}

/** Rows keyed by the header, from a file as a spreadsheet or a program saves it. */
export function parseCsv(text: string, options: TableOptions = {}): Fields[] {
  const table = openTable(text, { ...options, mustFitMemory: true });
  return table ? collectRows(table.layout, table.rows) : [];
}
