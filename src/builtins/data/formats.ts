// Reading and writing data files.

import { extname } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { tryParseJson } from "../../core/coerce.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { own, toJson, type Value } from "../../core/value.ts";
import { inChunks } from "../../drivers/packed-value.ts";
import type { TableOptions } from "../../formats/csv.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { decodeText, noticeOfGuess } from "../../home/encoding.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { diskOf } from "../files/disk.ts";

/** The inputs that settle how a table is read. */
type TableInputs = Omit<BuiltinCall<"data.read">["args"], "path" | "format">;

interface Source {
  name: string;
  table: TableOptions;
  notify(notice: string): void;
}

interface DataFormat {
  /** The largest file that is read. With it, the data and the steps that work on it fit in a heap of 512 MB. */
  megabytes: number;
  parse(text: string, source: Source): Promise<Value>;
  /** The text in parts, so that a large one is never in memory whole. */
  print(value: Value): Promise<Iterable<string>>;
}

const rowsOf = (value: Value): Value[] => (Array.isArray(value) ? value : [value]);

const table = (separator: string): DataFormat => ({
  megabytes: 40,
  async parse(text, { table: options }) {
    const { parseCsv } = await import("../../formats/csv.ts");
    // A .csv may have any separator, but a .tsv has tabs.
    return parseCsv(text, { ...options, separator: options.separator ?? (separator === "\t" ? "\t" : undefined) });
  },
  print: async (value) => (await import("../../formats/csv-output.ts")).csvChunks(rowsOf(value), separator),
});

function* jsonLines(value: Value): Generator<string> {
  for (const row of rowsOf(value)) yield `${toJson(row)}\n`;
}

function* indentedJson(value: Value): Generator<string> {
  if (!Array.isArray(value) || value.length === 0 || !value.every((item) => typeof item === "object")) {
    yield `${toJson(value, 2)}\n`;
    return;
  }
  for (const [index, row] of value.entries()) {
    yield `${index === 0 ? "[" : ","}\n  ${toJson(row, 2).replaceAll("\n", "\n  ")}`;
  }
  yield "\n]\n";
}

/** The YAML writer takes a hundred times the memory of its text, so a list is given to it a part at a time. */
function* yamlParts(value: Value, toYaml: (part: Value) => string): Generator<string> {
  const isTable = Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "object");
  if (!isTable) yield toYaml(value);
  else for (let start = 0; start < value.length; start += 1000) yield toYaml(value.slice(start, start + 1000));
}

const FORMATS: Record<string, DataFormat> = {
  json: {
    megabytes: 64,
    parse: async (text, { notify }) => (await import("../../formats/json-file.ts")).parseJsonFile(text, notify),
    print: async (value) => inChunks(indentedJson(value)),
  },
  jsonl: {
    megabytes: 64,
    parse: async (text) => (await import("../../formats/json-file.ts")).parseJsonLines(text),
    print: async (value) => inChunks(jsonLines(value)),
  },
  yaml: {
    megabytes: 4,
    parse: (text, { name }) => parseYaml(text, name),
    print: async (value) => yamlParts(value, (await import("../../formats/yaml-output.ts")).toYamlData),
  },
  csv: table(","),
  tsv: table("\t"),
};

const OTHER_EXTENSIONS = { yml: "yaml", ndjson: "jsonl", jsonc: "json" };

function formatOf({ path = "", format }: { path?: string; format?: string }): DataFormat {
  const extension = extname(path).slice(1).toLowerCase();
  const found = own(FORMATS, format ?? own(OTHER_EXTENSIONS, extension) ?? extension);
  if (found) return found;
  throw new BehestError("validation_error", `The name ${path} does not tell its format.`, {
    suggestion: `Set \`format\` to one of ${Object.keys(FORMATS).join(", ")}, as in \`--input format=csv\`.`,
  });
}

const tableOptions = ({ separator, decimal, header_row, skip_rows, keep_rows }: TableInputs): TableOptions => ({
  separator,
  decimal,
  headerRow: header_row,
  skipRows: skip_rows,
  keepRows: keep_rows,
});

/** Data that was pasted from a chat can still have its Markdown fence. */
function withoutFence(text: string): string {
  const opening = /^```\w*\r?\n/.exec(text)?.[0];
  if (!opening || !text.trimEnd().endsWith("\n```")) return text;
  return text.trimEnd().slice(opening.length, -3);
}

async function readData(call: CallWith<TableInputs>, name: string, format: DataFormat) {
  const { args, session, log } = call;
  const disk = diskOf(call);
  const file = session.guard.path(name);
  if ((await disk.checkFile(file)).size > format.megabytes * 1e6) {
    throw new CallFailure(`${name} is larger than the ${format.megabytes} MB that a step can load in this format.`, {
      suggestion: "Split the file, or take a part of it with `fs.head`, `fs.tail` or `text.search`.",
    });
  }
  const { text, encoding } = await decodeText(await disk.loadBytes(file), name);
  const guess = noticeOfGuess(encoding, name);
  if (guess) log("notice", guess);
  const notify = (notice: string) => log("notice", `${name}: ${notice}`);
  try {
    return await format.parse(withoutFence(text), { name, notify, table: { ...tableOptions(args), notify } });
  } catch (error) {
    const suggestion = (error instanceof BehestError && error.suggestion) || "Correct the file, or set `format`.";
    throw new CallFailure(`Cannot read ${name}: ${messageOf(error)}`, { suggestion });
  }
}

export const read = async (call: BuiltinCall<"data.read">): Promise<Value> =>
  readData(call, call.args.path, formatOf(call.args));

function refuseCompressedName(path: string): void {
  if (!/\.(gz|bz2|xz|zst|zip)$/i.test(path)) return;
  throw new BehestError(
    "validation_error",
    `The name ${path} says that it is compressed, but it would be plain text.`,
    {
      suggestion: "Write it under a plain name, and compress that file.",
    },
  );
}

export async function write(call: BuiltinCall<"data.write">) {
  const { value, path } = call.args;
  refuseCompressedName(path);
  // Text is written as it is, unless that would make a JSON file that is not JSON.
  const isReady = typeof value === "string" && (!/\.json$/i.test(path) || tryParseJson(value) !== undefined);
  const parts = isReady ? [value] : await formatOf(call.args).print(value);
  return diskOf(call).writeFile(call, call.session.guard.path(path), () => parts);
}

export async function convert(call: BuiltinCall<"data.convert">) {
  const { from, to, format: wanted, ...tableInputs } = call.args;
  const { guard } = call.session;
  refuseCompressedName(to);
  const source = formatOf({ path: from });
  const target = formatOf({ path: to, format: wanted });
  const newFile = { ...call, args: { overwrite: false } };
  const disk = diskOf(call);
  const file = guard.path(from);
  // Within one format there is nothing to convert, and only a copy keeps comments, quotes and the encoding.
  const isCopy = source === target && Object.keys(tableInputs).length === 0;
  if (isCopy || !disk.canRead(file)) {
    await disk.checkFile(file);
    return disk.writeFile(newFile, guard.path(to), () => disk.chunksOf(call, file));
  }
  const parts = await target.print(await readData(call, from, source));
  return disk.writeFile(newFile, guard.path(to), () => parts);
}

export const format = async ({ args }: BuiltinCall<"data.format">) =>
  [...(await formatOf(args).print(args.value))].join("");
