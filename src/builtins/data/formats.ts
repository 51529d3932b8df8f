// The formats of data files: how each is read and written, and which one a file's name stands for.

import { extname } from "node:path";
import { BehestError } from "../../core/errors.ts";
import { own, toJson, type Value } from "../../core/value.ts";
import { layoutOf } from "../../core/written.ts";
import { inChunks } from "../../drivers/packed-value.ts";
import { inBatches } from "../../formats/batches.ts";
import type { TableOptions } from "../../formats/table.ts";
import { parseYaml } from "../../formats/yaml.ts";

/** A file that is being read, with the inputs that settle how. */
export interface Source {
  name: string;
  table: TableOptions;
  sheet?: string;
  element?: string;
  notify(notice: string): void;
}

export interface Content {
  bytes: Buffer;
  /** The bytes as text. Their encoding is found, unless the file itself names a `charset`. */
  text(charset?: string): Promise<string>;
}

export interface Target {
  sheet?: string;
  notify(notice: string): void;
}

/** A value, or the items of a list that is too large to be in memory. Those can be gone through more than once. */
export type Data = Value | Iterable<Value>;

export interface DataFormat {
  /** The largest file that is read. With it, the data and the steps that work on it fit in a heap of 512 MB. */
  megabytes: number;
  parse(content: Content, source: Source): Promise<Value>;
  /** The file in parts, so that a large one is never in memory whole. Some formats are only read. */
  print?(data: Data, target: Target): Promise<Iterable<string | Uint8Array>>;
}

export const isList = (data: Data): data is Iterable<Value> & object =>
  typeof data === "object" && data !== null && Symbol.iterator in data;
const itemsOf = (data: Data): Iterable<Value> => (isList(data) ? data : [data as Value]);

/** A .csv may have any separator, but a .tsv has tabs. */
export const withSeparatorOf = (format: string, options: TableOptions): TableOptions =>
  format === "tsv" ? { ...options, separator: options.separator ?? "\t" } : options;

const table = (format: "csv" | "tsv"): DataFormat => ({
  megabytes: 40,
  parse: async ({ text }, source) =>
    (await import("../../formats/csv.ts")).parseCsv(await text(), withSeparatorOf(format, source.table)),
  print: async (data) =>
    (await import("../../formats/csv-output.ts")).csvChunks(itemsOf(data), format === "tsv" ? "\t" : ","),
});

function* jsonLines(data: Data): Generator<string> {
  for (const item of itemsOf(data)) yield `${toJson(item)}\n`;
}

function* indentedJson(data: Data): Generator<string> {
  if (!isList(data)) return yield `${toJson(data, 2)}\n`;
  let isEmpty = true;
  for (const batch of inBatches(data)) {
    const withoutBrackets = toJson(batch, 2).slice(1, -2);
    yield (isEmpty ? "[" : ",") + withoutBrackets;
    isEmpty = false;
  }
  yield isEmpty ? "[]\n" : "\n]\n";
}

/** Whether a list came from a YAML file of several documents, and so is to be written as documents again. */
function isDocumentList(data: Data): data is Value[] {
  if (!Array.isArray(data) || data.length === 0) return false;
  const isMarked = (value: Value) =>
    typeof value === "object" && value !== null && layoutOf(value)?.isDocument === true;
  return isMarked(data) || data.every(isMarked);
}

/** The YAML writer takes a hundred times the memory of its text, so a list is given to it a part at a time. */
function* yamlParts(data: Data, toYaml: (part: Value) => string): Generator<string> {
  if (!isList(data)) return yield toYaml(data as Value);
  if (isDocumentList(data)) return yield data.map((document) => toYaml(document)).join("---\n");
  let isEmpty = true;
  for (const batch of inBatches(data)) {
    yield toYaml(batch);
    isEmpty = false;
  }
  if (isEmpty) yield toYaml([]);
}

/** What an XML declaration names. Programs often declare Unicode whatever they write, so that is left to be found. */
const declaredCharset = (bytes: Buffer): string | undefined =>
  /^\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w-]+)/i.exec(bytes.toString("latin1", 0, 200))?.[1];

export type FormatName = "json" | "jsonl" | "yaml" | "csv" | "tsv" | "xlsx" | "toml" | "xml";

export const FORMATS: Record<FormatName, DataFormat> = {
  json: {
    megabytes: 64,
    parse: async ({ text }, { notify }) =>
      (await import("../../formats/json-file.ts")).parseJsonFile(await text(), notify),
    print: async (data) => indentedJson(data),
  },
  jsonl: {
    megabytes: 64,
    parse: async ({ text }) => (await import("../../formats/json-file.ts")).parseJsonLines(await text()),
    print: async (data) => inChunks(jsonLines(data)),
  },
  yaml: {
    megabytes: 4,
    parse: async ({ text }, { name }) => parseYaml(await text(), name),
    print: async (data) => yamlParts(data, (await import("../../formats/yaml-output.ts")).toYamlData),
  },
  csv: table("csv"),
  tsv: table("tsv"),
  xlsx: {
    megabytes: 40,
    parse: async ({ bytes }, { sheet, table }) =>
      (await import("../../formats/xlsx.ts")).parseWorkbook(bytes, sheet, table),
    print: async (data, { sheet = "Sheet1", notify }) =>
      (await import("../../formats/xlsx-output.ts")).workbookChunks(itemsOf(data), sheet, notify),
  },
  toml: {
    megabytes: 4,
    parse: async ({ text }) => (await import("../../formats/toml.ts")).parseToml(await text()),
  },
  xml: {
    megabytes: 40,
    parse: async ({ bytes, text }, { element, notify }) =>
      (await import("../../formats/xml.ts")).parseXml(await text(declaredCharset(bytes)), element, notify),
  },
};

const OTHER_EXTENSIONS: Record<string, FormatName> = { yml: "yaml", ndjson: "jsonl", jsonc: "json", xlsm: "xlsx" };

/** The format that is stated, or else the one that the name has, as both `sales.csv` and `sales.csv.gz` have CSV. */
export function formatNameOf({ path = "", format }: { path?: string; format?: string }): FormatName {
  const extension = extname(path.replace(/\.gz$/i, "")).slice(1).toLowerCase();
  const name = format ?? own(OTHER_EXTENSIONS, extension) ?? extension;
  if (Object.hasOwn(FORMATS, name)) return name as FormatName;
  if (/^(parquet|sqlite3?|db)$/.test(name)) {
    throw new BehestError("validation_error", `${path} is in a format that only \`data.query\` reads.`, {
      suggestion: "Name it in the `tables` of that step, or choose another format.",
    });
  }
  if (/^(xlsb?|ods|numbers)$/.test(name)) {
    throw new BehestError("validation_error", `${path} is a kind of workbook that behest does not read or write.`, {
      suggestion: "Use .xlsx, which every spreadsheet can open and save.",
    });
  }
  throw new BehestError("validation_error", `The name ${path} does not tell its format.`, {
    suggestion: `Set \`format\` to one of ${Object.keys(FORMATS).join(", ")}, as in \`--input format=csv\`.`,
  });
}

/** The formats that only `data.query` reads, by extension. */
const QUERY_FORMATS = {
  parquet: "parquet",
  pq: "parquet",
  sqlite: "sqlite",
  sqlite3: "sqlite",
  db: "sqlite",
  db3: "sqlite",
};

/** As `formatNameOf`, with the formats that only `data.query` reads. */
export function queryFormatOf({ path, format }: { path: string; format?: string }): string {
  return own(QUERY_FORMATS, format ?? extname(path).slice(1).toLowerCase()) ?? formatNameOf({ path, format });
}
