// Reads the start of a file by the rules of `data.read` and `data.query`.

import { readFileSync } from "node:fs";
import { FORMATS, type FormatName, queryFormatOf } from "../../builtins/data/formats.ts";
import { BehestError } from "../../core/errors.ts";
import { type Fields, own } from "../../core/value.ts";
import type { TableOptions } from "../../formats/table.ts";
import type { Home } from "../../home/home.ts";
import { documentOf, tableOf, UNREAD } from "./datasets.ts";
import { parsableText, readStart, type Start } from "./file-start.ts";
import type { Dataset, FileSight, ReadSettings } from "./sight.ts";

const SHEET_LIMITS = { sheets: 12, rows: 200, texts: [4000, 250_000] };

export interface FileToRead {
  path: string;
  real: string;
  size: number;
}

/** The format that a file's name gives it, if `data.query` reads that. */
export function dataFormatOf(path: string): string | undefined {
  try {
    return queryFormatOf({ path });
  } catch {
    return undefined;
  }
}

/** The last row of a start is not the table's last, so it is not judged as one. */
function tableOptions(settings: ReadSettings, isWhole: boolean): TableOptions {
  const { separator, decimal, header_row: headerRow, skip_rows: skipRows = [], keep_rows: keepRows = [] } = settings;
  if (isWhole) return { separator, decimal, headerRow, skipRows, keepRows };
  return { separator, decimal, headerRow, skipRows: skipRows.filter((row) => row > 0), keepRows: [...keepRows, -1] };
}

/** A table that `data.read` refuses often has clear columns all the same. Its advice names rows, and quotes none. */
async function readTable(
  parse: (options: TableOptions) => Promise<Fields[]> | Fields[],
  settings: ReadSettings,
  isWhole: boolean,
): Promise<Dataset> {
  const options = tableOptions(settings, isWhole);
  try {
    return tableOf(await parse(options), isWhole);
  } catch (error) {
    const advice = error instanceof BehestError ? ` ${error.suggestion}` : "";
    const note = `data.read and data.query refuse it as it is.${advice}`;
    try {
      return { ...tableOf(await parse({ ...options, keepRows: "all" }), false), note };
    } catch {
      return { ...UNREAD, note };
    }
  }
}

async function readText(start: Start, format: FormatName, settings: ReadSettings): Promise<Dataset> {
  const text = parsableText(start, format);
  // XML's own declaration of its encoding is left aside, as the text is decoded already.
  const content = { bytes: Buffer.alloc(0), text: async () => text };
  const parse = (table: TableOptions) =>
    FORMATS[format].parse(content, { name: "", table, element: settings.element, notify() {} });
  if (text.trim() === "") return UNREAD;
  const isTable = format === "csv" || format === "tsv";
  if (isTable) return readTable((table) => parse(table) as Promise<Fields[]>, settings, start.isWhole);
  return documentOf(await parse({}), start.isWhole);
}

async function readWorkbook(file: string, settings: ReadSettings): Promise<Dataset[]> {
  const { sheetStarts } = await import("../../formats/xlsx-start.ts");
  const datasets: Dataset[] = [];
  for await (const { name, isHidden, isWhole, parse } of sheetStarts(readFileSync(file), SHEET_LIMITS)) {
    const table = parse ? await readTable(parse, settings, isWhole) : UNREAD;
    datasets.push({ ...table, name, isHidden });
  }
  return datasets;
}

/** A parser's error may quote the file, so nothing of it is passed on. */
export async function readFile(home: Home, file: FileToRead, settings: ReadSettings): Promise<FileSight> {
  const { path, real, size } = file;
  const format = dataFormatOf(path);
  const isTooLarge = size > (own(FORMATS, format ?? "")?.megabytes ?? Number.POSITIVE_INFINITY) * 1e6;
  const note = isTooLarge ? "It is too large for data.read." : undefined;
  const sight: FileSight = { path, format: format ?? "binary", datasets: [], note };
  try {
    if (format === "xlsx") return isTooLarge ? sight : { ...sight, datasets: await readWorkbook(real, settings) };
    if (format === "sqlite") return { ...sight, datasets: (await import("./databases.ts")).readSqlite(real) };
    if (format === "parquet")
      return { ...sight, datasets: await (await import("./databases.ts")).readParquet(home, real) };
    const start = await readStart(real, size);
    sight.text = start?.text;
    if (!start || !format) return { ...sight, format: start ? "text" : "binary" };
    return { ...sight, datasets: [await readText(start, format as FormatName, settings)] };
  } catch {
    return { ...sight, note: format && (note ?? `It could not be read as ${format}.`) };
  }
}
