// Reads a table from an Excel workbook. xlsx-workbook.ts finds the sheets, and xlsx-sheet.ts reads the cells of one.
// Its header and its records are then found by the rules for a CSV file. Unlike there, each cell has a type already.

import { plural } from "../core/text.ts";
import type { Fields, Value } from "../core/value.ts";
import { findHeaderInRows, type Header } from "./csv-header.ts";
import { type Row, refusal } from "./csv-rows.ts";
import { collectRows, findRecords, type TableOptions } from "./table.ts";
import { columnLetters, KEPT_DIGITS } from "./xlsx-numbers.ts";
import { type Cell, hasCells, type Place, readSheet, type Sheet } from "./xlsx-sheet.ts";
import { openWorkbook, type SheetEntry, type Workbook } from "./xlsx-workbook.ts";

interface SheetRow extends Row {
  values: Cell[];
}

const namesOf = (sheets: SheetEntry[]): string => sheets.map(({ name }) => JSON.stringify(name)).join(", ");
const addressOf = ({ row, column }: Place): string => columnLetters(column) + row;
const textOf = (cell: Cell = ""): string => (typeof cell === "object" ? `=${cell.formula}` : String(cell));

/** The sheets that hold cells or a chart. Old versions of Excel put two empty ones into every workbook. */
export async function sheetsInUse(workbook: Workbook): Promise<SheetEntry[]> {
  const inUse: SheetEntry[] = [];
  for (const sheet of workbook.sheets) if (!sheet.part || (await hasCells(workbook, sheet.part))) inUse.push(sheet);
  return inUse;
}

/** The names of a workbook's sheets that are not empty, the hidden ones among them. */
export const sheetNamesOf = async (bytes: Buffer): Promise<string[]> =>
  (await sheetsInUse(await openWorkbook(bytes))).map(({ name }) => name);

function namedSheet({ sheets }: Workbook, wanted: string): SheetEntry {
  const tables = sheets.filter(({ part }) => part);
  const plain = (name: string) => name.trim().toLowerCase();
  const found = tables.find(({ name }) => name === wanted) ?? tables.find(({ name }) => plain(name) === plain(wanted));
  if (found) return found;
  throw refusal(
    `It has no sheet called ${JSON.stringify(wanted)}`,
    `Set the input \`sheet\` to one of ${namesOf(tables)}.`,
  );
}

async function onlySheet(workbook: Workbook, { notify }: TableOptions): Promise<SheetEntry | undefined> {
  const tables = (await sheetsInUse(workbook)).filter(({ part }) => part);
  const shown = tables.filter(({ isHidden }) => !isHidden);
  const hidden = tables.filter(({ isHidden }) => isHidden);
  if (shown.length > 1 || (shown.length === 0 && hidden.length > 0)) {
    const found =
      shown.length > 1 ? `${shown.length} sheets: ${namesOf(shown)}` : `only hidden sheets: ${namesOf(hidden)}`;
    throw refusal(`It has ${found}`, "Set the input `sheet` to one of them.");
  }
  if (hidden.length > 0) notify?.(`Passed over ${plural(hidden.length, "hidden sheet")}: ${namesOf(hidden)}.`);
  return shown[0];
}

/** The columns from the first to the last that has anything, since a table need not start in column A. */
function usedColumns({ rows }: Sheet): { first: number; width: number } {
  let first = Number.POSITIVE_INFINITY;
  let end = 0;
  rows.forEach((cells) => {
    first = Math.min(
      first,
      cells.findIndex((cell) => cell !== undefined),
    );
    end = Math.max(end, cells.length);
  });
  return { first, width: end - first };
}

function checkHeader({ row }: Header, { merges, rows }: Sheet, { headerRow }: TableOptions): void {
  const isMerged = merges.some(({ from, to }) => from.row <= row.number && row.number <= to.row);
  if (isMerged && headerRow === undefined) {
    throw refusal(
      `Row ${row.number} has merged cells, so the header may have more than one row`,
      `Set the input \`header_row\` to the row with the columns' names, such as ${row.number} or ${row.number + 1}.`,
    );
  }
  rows[row.number]?.forEach((cell, column) => void storedValue(cell, row.number, column));
}

function storedValue(cell: Cell, row: number, column: number): Value | undefined {
  if (typeof cell !== "object") return cell;
  throw refusal(
    `Cell ${addressOf({ row, column })} has a formula whose value is not stored`,
    "Open the workbook in a spreadsheet, calculate it and save it, or leave the row out with the input `skip_rows`.",
  );
}

function sayWhatIsUnusual(sheet: Sheet, header: Header, { notify }: TableOptions): void {
  const say = (places: Place[], noun: string, fact: string) => {
    const inTable = places.filter(({ row }) => row > header.row.number);
    const [first] = inTable;
    if (first) notify?.(`It has ${plural(inTable.length, noun)}, from ${addressOf(first)} on. ${fact}`);
  };
  const mergedCells = sheet.merges.map(({ from }) => from);
  say(sheet.errors, "error cell", "An error such as #DIV/0! is read as that text.");
  say(sheet.longNumbers, "long number", `A spreadsheet keeps only ${KEPT_DIGITS} digits, so the last may be wrong.`);
  say(mergedCells, "merged cell", "Text and dates count for each of their rows, and numbers for the first.");
  if (sheet.hasHiddenCells) notify?.("Its hidden rows and columns were read like the others.");
}

export function tableOf(sheet: Sheet, options: TableOptions): Fields[] {
  const { first, width } = usedColumns(sheet);
  function* allRows(): Generator<SheetRow> {
    for (let number = 1; number < sheet.rows.length; number++) {
      const values = sheet.rows[number];
      if (!values) continue;
      const cells: string[] = [];
      for (let column = first; column < first + width; column++) cells.push(textOf(values[column]));
      yield { number, cells, values, isBlankLine: false, hasDoubtfulQuote: false };
    }
  }
  const header = findHeaderInRows(allRows(), options.headerRow);
  if (!header) return [];
  checkHeader(header, sheet, options);
  const { body, layout } = findRecords(allRows, header, { ...options, mustFitMemory: true });
  sayWhatIsUnusual(sheet, header, options);

  // As in a CSV file, an empty cell is empty text in a column of text, and null in any other.
  const emptyValues: Value[] = layout.names.map(() => "");
  const textColumns = new Set<number>();
  for (const { values } of body) {
    values.forEach((cell, column) => {
      if (typeof cell === "string") textColumns.add(column);
      emptyValues[column - first] = textColumns.has(column) ? "" : null;
    });
  }
  return collectRows(layout, function* (maker) {
    for (const { number, values } of body) {
      yield maker.make(emptyValues.map((empty, at) => storedValue(values[first + at], number, first + at) ?? empty));
    }
  });
}

/** Rows keyed by the header, from the sheet that is named or else from the only one. */
export async function parseWorkbook(bytes: Buffer, sheetName: string | undefined, options: TableOptions) {
  const workbook = await openWorkbook(bytes);
  const entry = sheetName === undefined ? await onlySheet(workbook, options) : namedSheet(workbook, sheetName);
  return entry?.part ? tableOf(await readSheet(workbook, entry.part), options) : [];
}
