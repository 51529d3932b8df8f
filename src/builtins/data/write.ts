// Writing data to a file, from a value or from another file.

import { isBlob } from "../../core/blob.ts";
import { tryParseJson } from "../../core/coerce.ts";
import { BehestError } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { diskOf } from "../files/disk.ts";
import { unpacked } from "../files/read-text.ts";
import { type Data, FORMATS, formatNameOf } from "./formats.ts";
import { readData } from "./read.ts";

function refuseCompressedName(path: string): void {
  if (!/\.(gz|bz2|xz|zst|zip)$/i.test(path)) return;
  const problem = `The name ${path} says that it is compressed, but it would be plain text.`;
  throw new BehestError("validation_error", problem, {
    suggestion: "Write it under a plain name, and compress that file.",
  });
}

/** A large output arrives as a blob. If that holds rows, they are read only as they are written. */
function dataOf({ session: { blobs } }: CallWith, value: Value): Data {
  return isBlob(value) ? (blobs.rows(value) ?? blobs.load(value)) : value;
}

export async function write(call: BuiltinCall<"data.write">) {
  const { path } = call.args;
  refuseCompressedName(path);
  const data = dataOf(call, call.args.value);
  // Text is written as it is, unless that would make a JSON file that is not JSON.
  const isReady = typeof data === "string" && (!/\.json$/i.test(path) || tryParseJson(data) !== undefined);
  const parts = isReady ? [data] : await FORMATS[formatNameOf(call.args)].print(data);
  return diskOf(call).writeFile(call, call.session.guard.path(path), () => parts);
}

export async function convert(call: BuiltinCall<"data.convert">) {
  const { from, to, format: wanted, ...readInputs } = call.args;
  const { guard } = call.session;
  refuseCompressedName(to);
  const source = formatNameOf({ path: from });
  const target = formatNameOf({ path: to, format: wanted });
  const newFile = { ...call, args: { overwrite: false } };
  const disk = diskOf(call);
  const file = guard.path(from);
  // Within one format there is nothing to convert, and only a copy keeps comments, quotes and the encoding.
  const isCopy = source === target && Object.keys(readInputs).length === 0;
  if (isCopy || !disk.canRead(file)) {
    await disk.checkFile(file);
    return disk.writeFile(newFile, guard.path(to), () => unpacked(disk.chunksOf(call, file), from));
  }
  const parts = await FORMATS[target].print(await readData(call, from, readInputs));
  return disk.writeFile(newFile, guard.path(to), () => parts);
}

export const format = async ({ args }: BuiltinCall<"data.format">) =>
  [...(await FORMATS[args.format].print(args.value))].join("");
