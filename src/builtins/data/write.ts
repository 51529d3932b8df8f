// Writing data to a file, from a value or from another file.

import { isBlob } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { tryParseJson } from "../../core/coerce.ts";
import { BehestError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { toJson, type Value } from "../../core/value.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import type { Content } from "../files/content.ts";
import { diskOf, typeAt } from "../files/disk.ts";
import { unpacked } from "../files/read-text.ts";
import { type Data, FORMATS, type FormatName, formatNameOf, isList } from "./formats.ts";
import { cannotRead, readData } from "./read.ts";
import { keysToRows } from "./wrapped-rows.ts";

function refuseCompressedName(path: string): void {
  if (!/\.(gz|bz2|xz|zst|zip)$/i.test(path)) return;
  const problem = `The name ${path} says that it is compressed, but it would be plain text.`;
  throw new BehestError("validation_error", problem, {
    suggestion: "Write it under a plain name, and compress that file.",
  });
}

const hasMacros = (path: string): boolean => /\.xlsm$/i.test(path);

function targetFormatOf(path: string, format: string | undefined): FormatName {
  if (!hasMacros(path)) return formatNameOf({ path, format });
  throw new BehestError("validation_error", `The name ${path} says that it has macros, which are never written.`, {
    suggestion: "Name it .xlsx.",
  });
}

/** A large output arrives as a blob. If that holds rows, they are read only as they are written. */
function dataOf({ session: { blobs } }: CallWith, value: Value): Data {
  return isBlob(value) ? (blobs.rows(value) ?? blobs.load(value)) : value;
}

const isTableFormat = (format: FormatName): boolean => ["csv", "tsv", "xlsx"].includes(format);

function refuseWrappedRows(data: Value): void {
  const key = keysToRows(data)?.join(".");
  if (key === undefined) return;
  throw new BehestError("validation_error", `The data could be one row, or the rows under its key ${toJson(key)}.`, {
    suggestion: "Give data.write the part that you mean. For one row, put the whole in a list.",
  });
}

function print({ log }: CallWith, format: FormatName, data: Data, sheet?: string) {
  if (isTableFormat(format) && !isList(data)) refuseWrappedRows(data as Value);
  const { print: printIn } = FORMATS[format];
  if (printIn) return printIn(data, { sheet, notify: (notice) => log("notice", notice) });
  throw new BehestError("validation_error", `behest reads ${format.toUpperCase()}, but does not write data as that.`, {
    suggestion: "Write JSON or YAML, or change the file's text with `text.replace`.",
  });
}

/** The name of the sheet that takes an existing workbook's place. It refuses if the workbook has any other sheet. */
async function sheetToReplace(call: CallWith, name: string, sheet: string | undefined): Promise<string | undefined> {
  const disk = diskOf(call);
  const file = call.session.guard.path(name);
  if (typeAt(disk, file) !== "file" || !disk.canRead(file) || disk.stat(file).size === 0) return sheet;
  const { sheetNamesOf } = await import("../../formats/xlsx.ts");
  const present = await sheetNamesOf(await disk.loadBytes(file)).catch((error) => {
    throw cannotRead(name, error);
  });
  const replaced = sheet ?? (present.length === 1 ? present[0] : undefined);
  const lost = present.filter((other) => other.toLowerCase() !== replaced?.toLowerCase());
  if (lost.length === 0) return replaced;
  const names = lost.map((other) => JSON.stringify(other)).join(", ");
  throw new CallFailure(`Writing ${name} would lose ${plural(lost.length, "sheet")} that it has: ${names}.`, {
    suggestion: "Write a new file, or delete this one first if none of it is needed.",
  });
}

export async function write(call: BuiltinCall<"data.write">) {
  const { path, format: stated, overwrite } = call.args;
  refuseCompressedName(path);
  const data = dataOf(call, call.args.value);
  const save = (parts: Content) => diskOf(call).writeFile(call, call.session.guard.path(path), () => parts);
  const isWorkbook = stated === "xlsx" || /\.xls[xmb]?$/i.test(path);
  // Text is written as it is, unless that would make a JSON file that is not JSON.
  const isReady = typeof data === "string" && (!/\.json$/i.test(path) || tryParseJson(data) !== undefined);
  if (isReady && !isWorkbook) return save([data]);
  if (isReady) {
    throw new BehestError("validation_error", "A workbook is written from rows, but the value is text.", {
      suggestion: "Read the text as data first, or write it to a file of another kind.",
    });
  }
  const format = targetFormatOf(path, stated);
  const sheet = isWorkbook && overwrite ? await sheetToReplace(call, path, call.args.sheet) : call.args.sheet;
  return save(await print(call, format, data, sheet));
}

export async function convert(call: BuiltinCall<"data.convert">) {
  const { from, to, format: wanted, ...readInputs } = call.args;
  const { guard } = call.session;
  refuseCompressedName(to);
  const source = formatNameOf({ path: from });
  const target = targetFormatOf(to, wanted);
  const disk = diskOf(call);
  const save = (content: () => Content) =>
    disk.writeFile({ ...call, args: { overwrite: false } }, guard.path(to), content);
  const file = guard.path(from);
  // Within one format there is nothing to convert, and only a copy keeps comments, quotes and the encoding.
  const isCopy = source === target && Object.keys(readInputs).length === 0 && !hasMacros(from);
  if (isCopy || !disk.canRead(file)) {
    await disk.checkFile(file);
    return save(() => unpacked(disk.chunksOf(call, file), from));
  }
  if (source === "xml" && readInputs.element === undefined && isTableFormat(target)) {
    throw new BehestError("validation_error", `${from} is XML, which does not say what its rows are.`, {
      suggestion: "Set the input `element` to the name of the element that is a row.",
    });
  }
  const data = await readData(call, from, readInputs);
  if (target === "jsonl") refuseWrappedRows(data);
  const parts = await print(call, target, data, readInputs.sheet);
  return save(() => parts);
}

export const format = async (call: BuiltinCall<"data.format">) =>
  [...(await print(call, call.args.format, call.args.value))].join("");
