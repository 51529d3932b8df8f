// The first rows of each of a workbook's sheets, at a cost that does not grow with its size.

import type { Fields } from "../core/value.ts";
import type { TableOptions } from "./table.ts";
import { sheetsInUse, tableOf } from "./xlsx.ts";
import { readSheet, type Sheet } from "./xlsx-sheet.ts";
import { openWorkbook, readSharedTexts } from "./xlsx-workbook.ts";

export interface SheetStart {
  name: string;
  isHidden: boolean;
  isWhole: boolean;
  /** Left out if the sheet is past the limits. */
  parse?(options: TableOptions): Fields[];
}

/** Cells refer to the workbook's list of texts. `texts` says how much of that to read at first, and if that is too little. */
export async function* sheetStarts(
  bytes: Buffer,
  limits: { sheets: number; rows: number; texts: number[] },
): AsyncGenerator<SheetStart> {
  const workbook = await openWorkbook(bytes);
  const textsUpTo = new Map<number, string[]>();
  async function readStart(part: string): Promise<Sheet | undefined> {
    for (const most of limits.texts) {
      const texts = textsUpTo.get(most) ?? (await readSharedTexts(workbook, most));
      textsUpTo.set(most, texts);
      // This fails if a cell refers to a text that has not been read.
      const sheet = await readSheet(workbook, part, { texts, rows: limits.rows }).catch(() => undefined);
      if (sheet) return sheet;
    }
    return undefined;
  }

  for (const [at, { name, isHidden, part }] of (await sheetsInUse(workbook)).entries()) {
    if (!part) continue;
    const sheet = at < limits.sheets ? await readStart(part) : undefined;
    const isWhole = sheet !== undefined && sheet.rows.length <= limits.rows;
    yield { name, isHidden, isWhole, parse: sheet && ((options) => tableOf(sheet, options)) };
  }
}
