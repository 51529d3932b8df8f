// Reads the cells of one sheet.

import { parseNumber } from "../core/value.ts";
import { checkMemory } from "./memory.ts";
import { KEPT_DIGITS, meaningOf, type NumberMeaning } from "./xlsx-numbers.ts";
import { type Attributes, notAWorkbook } from "./xlsx-parts.ts";
import { isSet, RichText, readNumberFormats, readSharedTexts, unescapeText, type Workbook } from "./xlsx-workbook.ts";

/** What a row and a cell take until the table is made, with a share for that table. */
const BYTES = { row: 120, cell: 32 };
const MOST_ROWS = 1_048_576;

/** A formula whose value the workbook does not hold. */
export interface Uncalculated {
  formula: string;
}

export type Cell = string | number | bigint | boolean | Uncalculated | undefined;

/** Rows are counted from 1, as a spreadsheet shows them, and columns from 0. */
export interface Place {
  row: number;
  column: number;
}

export interface Sheet {
  /** The cells of each row that has any, by the row's number. */
  rows: Cell[][];
  merges: { from: Place; to: Place }[];
  /** The addresses of cells such as #DIV/0!. */
  errors: Place[];
  /** The addresses of whole numbers with more digits than a spreadsheet keeps. */
  longNumbers: Place[];
  hasHiddenCells: boolean;
}

/** `B7` is column 1 of row 7. */
function placeOf(address: string): Place {
  let column = 0;
  let at = 0;
  for (; at < 3 && address.charCodeAt(at) >= 65; at++) column = column * 26 + address.charCodeAt(at) - 64;
  const row = Number(address.slice(at));
  if (column === 0 || !(row >= 1 && row <= MOST_ROWS)) throw notAWorkbook();
  return { row, column: column - 1 };
}

/** Whether a sheet has a value or a formula in any cell. It is read only as far as it takes to know. */
export async function hasCells({ parts }: Workbook, part: string): Promise<boolean> {
  let isFound = false;
  const open = (name: string) => {
    isFound ||= name === "v" || name === "is" || name === "f";
  };
  await parts.read(part, { open, isDone: () => isFound });
  return isFound;
}

class SheetReader {
  readonly sheet: Sheet = { rows: [], merges: [], errors: [], longNumbers: [], hasHiddenCells: false };
  readonly #inlineText = new RichText();
  #bytes = 0;
  // These are about the cell that is being read.
  #place: Place = { row: 0, column: -1 };
  #attributes: Attributes = {};
  #stored = "";
  #formula: string | undefined;

  constructor(
    readonly workbook: Workbook,
    readonly texts: string[],
    readonly meanings: (NumberMeaning | undefined)[],
  ) {}

  open = (name: string, attributes: Attributes): void => {
    const { row, column } = this.#place;
    if (name === "c") {
      // A cell or a row that has no address follows the one before it.
      this.#place = attributes.r ? placeOf(attributes.r) : { row, column: column + 1 };
      this.#attributes = attributes;
      this.#stored = "";
      this.#formula = undefined;
    } else if (name === "row" || name === "col") {
      if (name === "row") this.#place = { row: placeOf(`A${attributes.r ?? row + 1}`).row, column: -1 };
      this.sheet.hasHiddenCells ||= isSet(attributes.hidden);
    } else if (name === "mergeCell") {
      const [from = "", to = from] = attributes.ref?.split(":") ?? [];
      this.sheet.merges.push({ from: placeOf(from), to: placeOf(to) });
      this.#count(BYTES.row);
    }
  };

  close = (name: string, text: string): void => {
    if (name === "v") this.#stored = text;
    else if (name === "f") this.#formula = text;
    else if (name === "c") this.put(this.#place, this.#value());
    else this.#inlineText.close(name, text);
  };

  put({ row, column }: Place, cell: Cell): void {
    if (cell === undefined || cell === "") return;
    const cells = this.sheet.rows[row] ?? [];
    const addedCells = Math.max(1, column + 1 - cells.length);
    this.#count((cells.length === 0 ? BYTES.row : 0) + addedCells * BYTES.cell);
    cells[column] = cell;
    this.sheet.rows[row] = cells;
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    checkMemory(this.#bytes, "cells");
  }

  #value(): Cell {
    const stored = this.#stored;
    const type = this.#attributes.t ?? "n";
    if (type === "inlineStr") return this.#inlineText.take();
    // A script that writes a formula cannot calculate it, and stores either nothing or a zero.
    const isPlaceholder = this.workbook.isUncalculated
      ? stored === "" || stored === "0"
      : stored === "" && type === "n";
    if (this.#formula !== undefined && isPlaceholder) return { formula: this.#formula };
    if (stored === "") return undefined;
    if (type === "n") return this.#number(stored);
    if (type === "b") return isSet(stored);
    if (type === "e") this.sheet.errors.push(this.#place);
    const text = type === "s" ? this.texts[Number(stored)] : unescapeText(stored);
    if (text === undefined) throw notAWorkbook();
    return text;
  }

  #number(stored: string): Cell {
    const number = Number(stored);
    if (!Number.isFinite(number)) throw notAWorkbook();
    const text = this.meanings[Number(this.#attributes.s ?? 0)]?.(number);
    if (text !== undefined) return text;
    if (Math.abs(number) >= 10 ** KEPT_DIGITS) {
      this.sheet.longNumbers.push(this.#place);
      return parseNumber(stored);
    }
    // A spreadsheet shows 0.1 + 0.2 as 0.3, although it stores the binary noise.
    return this.#formula === undefined ? number : Number(number.toPrecision(KEPT_DIGITS));
  }
}

/** With `start`, it stops soon after that many rows, and takes the workbook's texts from there. */
export async function readSheet(
  workbook: Workbook,
  part: string,
  start?: { rows: number; texts: string[] },
): Promise<Sheet> {
  const formats = await readNumberFormats(workbook);
  const meanings = new Map([...new Set(formats)].map((format) => [format, meaningOf(format, workbook.countsFrom1904)]));
  const meaningOfStyle = formats.map((format) => meanings.get(format));
  const reader = new SheetReader(workbook, start?.texts ?? (await readSharedTexts(workbook)), meaningOfStyle);
  const isDone = () => start !== undefined && reader.sheet.rows.length > start.rows + 1;
  await workbook.parts.read(part, { open: reader.open, close: reader.close, isDone });
  // The last row may have been cut short.
  if (isDone()) reader.sheet.rows.pop();

  // A label that is merged down belongs to each of its rows. A number does not, since a sum would count it again.
  const { rows, merges } = reader.sheet;
  let rowsLeft = MOST_ROWS * 10;
  for (const { from, to } of merges) {
    const label = rows[from.row]?.[from.column];
    if (typeof label !== "string") continue;
    rowsLeft -= Math.max(0, to.row - from.row);
    if (rowsLeft < 0) throw notAWorkbook();
    for (let row = from.row + 1; row <= to.row; row++) if (rows[row]) reader.put({ row, column: from.column }, label);
  }
  return reader.sheet;
}
