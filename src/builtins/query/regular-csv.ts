// Lets DuckDB read a large CSV file directly, which is many times faster, where that gives the rows of `data.read`.
//
// The reader of `data.read` lays out a sample of the rows. One regular expression then checks that every other row is
// like them, so that it could change nothing in that layout. A row that is not is added to the sample, and the check
// starts again. A file that needs any other rule, such as one with totals or comments, is left to the reader.

import { isAscii, isUtf8 } from "node:buffer";
import { CallFailure } from "../../core/call-failure.ts";
import { openTable } from "../../formats/csv.ts";
import type { Header } from "../../formats/csv-header.ts";
import { checkLastRow } from "../../formats/csv-records.ts";
import { type Row, readRows } from "../../formats/csv-rows.ts";
import { isCalledTotal, mayBeTotals, TOTAL_WORD } from "../../formats/csv-totals.ts";
import type { TableOptions } from "../../formats/table.ts";
import { pace } from "../files/pace.ts";
import { lineBlocks } from "./line-blocks.ts";
import { escapeForPattern, type RegularColumn, regularColumn } from "./regular-cells.ts";
import type { QueryCall } from "./scratch.ts";
import { linkTo, type Part, quoteText } from "./table.ts";

/** The reader looks at no more than these to find the header, and to judge the rows under it. */
const SAMPLE_ROWS = 250;
const START_BYTES = 512 * 1024;
const BLOCK_BYTES = 64 * 1024;
/** DuckDB refuses a row of 2 MB. */
const LONGEST_ROW = 256 * 1024;
const MOST_COLUMNS = 1000;
const MOST_ADDED_ROWS = 12;
/** A row with its line end. Its quotes are in pairs. */
const ROW = /[^"\n]*(?:"[^"]*"[^"\n]*)*\n/gy;

interface Layout {
  header: Header;
  /** The text up to the first record. */
  top: string;
  lineEnd: string;
  columns: RegularColumn[];
  firstRows: Row[];
  notices: string[];
}

/** Either the file's last rows, or the first row that is not like the sample. */
type Scan = { lastRows: string } | { oddRow: string | undefined };

const decode = (block: Buffer): string | undefined => {
  if (isAscii(block)) return block.toString("latin1");
  return isUtf8(block) ? block.toString() : undefined;
};

function firstRowsOf(text: string, count: number): string[] {
  const rows: string[] = [];
  for (const [row] of text.matchAll(ROW)) if (rows.push(row) === count) break;
  return rows;
}

function layOut(sample: string, options: TableOptions): Layout | undefined {
  const notices: string[] = [];
  // The sample's last row is not the file's, so it is not judged as one.
  const table = openTable(sample, { ...options, keepRows: [-1], notify: (notice) => notices.push(notice) });
  if (!table) return undefined;
  const { header, layout, marks } = table;
  const { separator, isPadded } = header.dialect;
  const width = header.row.cells.length;
  const isOrdinary = /^[,;|\t]$/.test(separator) && !isPadded && !header.hasRowNames && options.headerRow !== 0;
  if (!isOrdinary || width < 2 || width > MOST_COLUMNS || layout.names.length !== width) return undefined;

  // DuckDB skips lines where the reader counts rows, and it expects one kind of line end.
  const topRows = firstRowsOf(sample, header.row.number);
  const lineEnd = topRows[0]?.endsWith("\r\n") ? "\r\n" : "\n";
  if (!topRows.every((row) => row.endsWith(lineEnd) && !/[\r\n]/.test(row.slice(0, -lineEnd.length)))) return undefined;
  const top = topRows.join("");

  const firstRows = [...readRows(sample.slice(top.length), header.dialect)];
  const isEuropean = separator === ";" || options.decimal === ",";
  const notation = { separator, isEuropean, mayBeEuropean: isEuropean || marks.includes(",") };
  const columns = layout.names.map((name, at) => {
    const cells = firstRows.map((row) => row.cells[at] ?? "");
    return regularColumn({ name, key: `c${at}`, mark: marks[at], cells }, notation);
  });
  if (!columns.every((column) => column !== undefined)) return undefined;
  return { header, top, lineEnd, columns, firstRows, notices };
}

/** Matches up to a hundred regular rows. */
function rowsPattern({ header, columns, lineEnd }: Layout): RegExp {
  const separator = escapeForPattern(header.dialect.separator);
  const [heading = ""] = header.row.cells;
  // An empty row, a comment, the header again and a subtotal are all told by their first cell.
  const firstCell = `(?:[^${separator}"]*?|"[^"]*?)`;
  const suspects = [
    `"?[\\s#/${separator}]`,
    `""[^"]`,
    `"?${escapeForPattern(heading.replaceAll('"', '""'))}"?${separator}`,
    ...(columns[0]?.readAs === "VARCHAR" ? [firstCell + TOTAL_WORD.source] : []),
  ];
  const cells = columns.map(({ pattern }) => pattern).join(separator);
  return new RegExp(`(?:(?!${suspects.join("|")})${cells}${lineEnd}){1,100}`, "iy");
}

async function scan(file: string, layout: Layout, signal: AbortSignal): Promise<Scan> {
  const { lineEnd } = layout;
  const pattern = rowsPattern(layout);
  let rest = "";
  let [earlierRows, latestRows] = ["", ""];
  for (const block of lineBlocks(file, BLOCK_BYTES, Buffer.byteLength(layout.top))) {
    await pace(signal);
    const decoded = decode(block);
    if (decoded === undefined || rest.length + block.length > LONGEST_ROW) return { oddRow: undefined };
    const text = rest + decoded + (decoded.endsWith("\n") ? "" : lineEnd);
    let at = 0;
    for (pattern.lastIndex = 0; pattern.test(text); at = pattern.lastIndex) {
      earlierRows = latestRows;
      latestRows = text.slice(at, pattern.lastIndex);
    }
    // What is left may be a row whose quoted cell goes on in the next block, or the empty lines that end the file.
    rest = text.slice(at);
    const [oddRow] = firstRowsOf(rest, 1);
    if (oddRow && rest.replaceAll(lineEnd, "") !== "") return { oddRow };
  }
  return rest.replaceAll(lineEnd, "") === "" ? { lastRows: earlierRows + latestRows } : { oddRow: undefined };
}

/** Totals, at the top or at the end, can be told only by adding up all the rows. */
function hasOrdinaryEnds({ header, firstRows }: Layout, lastRows: string): boolean {
  const [first, second] = firstRows;
  const [last, beforeLast] = [...readRows(lastRows, header.dialect)].reverse();
  if (!first || !last || mayBeTotals(first, second) || mayBeTotals(last, beforeLast) || isCalledTotal(last))
    return false;
  checkLastRow(last, beforeLast, firstRows.slice(0, 200), header.row);
  return true;
}

async function findLayout(file: string, options: TableOptions, signal: AbortSignal): Promise<Layout | undefined> {
  const [start] = lineBlocks(file, START_BYTES);
  const sample = firstRowsOf((start && decode(start)) ?? "", SAMPLE_ROWS);
  if (sample.length < SAMPLE_ROWS) return undefined;
  while (sample.length <= SAMPLE_ROWS + MOST_ADDED_ROWS) {
    const layout = layOut(sample.join(""), options);
    if (!layout) return undefined;
    const result = await scan(file, layout, signal);
    if ("lastRows" in result) return hasOrdinaryEnds(layout, result.lastRows) ? layout : undefined;
    if (!result.oddRow || sample.includes(result.oddRow)) return undefined;
    sample.push(result.oddRow);
  }
  return undefined;
}

/** Gives nothing if the file is not regular, or not plain UTF-8. */
export async function openRegularCsv(
  { scratch, signal }: QueryCall,
  path: string,
  options: TableOptions,
): Promise<Part | undefined> {
  if (options.skipRows?.length || options.keepRows?.length) return undefined;
  const layout = await findLayout(path, options, signal).catch((error) => {
    // The reader says what is wrong, and in which row, when it goes through the whole file.
    if (!(error instanceof CallFailure)) throw error;
  });
  if (!layout) return undefined;

  const { header, columns, lineEnd, notices } = layout;
  for (const notice of notices) options.notify?.(notice);
  const { separator } = header.dialect;
  const quote = separator === "\t" ? "" : '"';
  const { link, file } = linkTo(scratch, path);
  const settings = [
    "auto_detect = false, header = false, hive_partitioning = false",
    `skip = ${header.row.number}, delim = ${quoteText(separator)}, quote = '${quote}', escape = '${quote}'`,
    `new_line = '${lineEnd === "\n" ? "\\n" : "\\r\\n"}'`,
    `columns = {${columns.map(({ readAs }, at) => `c${at}: '${readAs}'`).join(", ")}}`,
  ];
  return { from: `read_csv(${quoteText(link)}, ${settings.join(", ")})`, columns, file };
}
