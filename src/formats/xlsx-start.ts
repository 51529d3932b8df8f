// The first rows of each of a workbook's sheets, at a cost that does not grow with its size.

import type { Fields } from "../core/value.ts";
import type { TableOptions } from "./table.ts";
import { sheetsInUse, tableOf } from "./xlsx.ts";
import { readSheet } from "./xlsx-sheet.ts";
import { openWorkbook, readSharedTexts } from "./xlsx-workbook.ts";

export interface SheetStart {
  name: string;
  isHidden: boolean;
  isWhole: boolean;
  /** Left out if the sheet is past the limits. */
  parse?(options: TableOptions): Fields[];
}

/** `texts` limits the workbook's list of texts, which its cells refer to. */
export async function* sheetStarts(
  bytes: Buffer,
  limits: { sheets: number; rows: number; texts: number },
): AsyncGenerator<SheetStart> {
  const workbook = await openWorkbook(bytes);
  const texts = await readSharedTexts(workbook, limits.texts);
  for (const [at, { name, isHidden, part }] of (await sheetsInUse(workbook)).entries()) {
    if (!part) continue;
    const reading = at < limits.sheets ? readSheet(workbook, part, { texts, rows: limits.rows }) : undefined;
    // A cell may refer to a text that is past the limit.
    const sheet = await reading?.catch(() => undefined);
    const isWhole = sheet !== undefined && sheet.rows.length <= limits.rows;
    yield { name, isHidden, isWhole, parse: sheet && ((options) => tableOf(sheet, options)) };
  }
}
