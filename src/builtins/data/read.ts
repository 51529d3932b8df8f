// Reading a data file whole.

import { isUtf8 } from "node:buffer";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import { maskCredentialColumns } from "../../drivers/agent-view.ts";
import { TOO_LARGE_ADVICE } from "../../formats/memory.ts";
import { decoderForCharset, decodeText, EncodingError, noticeOfGuess } from "../../home/encoding.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { diskOf } from "../files/disk.ts";
import { unpacked } from "../files/read-text.ts";
import { FORMATS, type FormatName, formatNameOf, type Source } from "./formats.ts";

/** The inputs of `data.read` that settle how a file is read. */
export type ReadInputs = Omit<BuiltinCall<"data.read">["args"], "path">;

export function sourceOf({ log }: CallWith, name: string, inputs: ReadInputs): Source {
  const { separator, decimal, header_row: headerRow, skip_rows: skipRows, keep_rows: keepRows } = inputs;
  const notify = (notice: string) => log("notice", `${name}: ${notice}`);
  const { sheet, element } = inputs;
  return { name, notify, sheet, element, table: { separator, decimal, headerRow, skipRows, keepRows, notify } };
}

/** A parser's error, with the name of the file. */
export function cannotRead(name: string, error: unknown): CallFailure {
  const suggestion = (error instanceof BehestError && error.suggestion) || "Correct the file, or set `format`.";
  return new CallFailure(`Cannot read ${name}: ${messageOf(error)}`, { suggestion });
}

/** Data that was pasted from a chat can still have its Markdown fence. */
export function withoutFence(text: string): string {
  const opening = /^```\w*\r?\n/.exec(text)?.[0];
  if (!opening || !text.trimEnd().endsWith("\n```")) return text;
  return text.trimEnd().slice(opening.length, -3);
}

/** A file's content, unpacked if it is compressed. Unpacking stops at the limit. */
async function loadContent(call: CallWith, name: string, megabytes: number): Promise<Buffer> {
  const disk = diskOf(call);
  const file = call.session.guard.path(name);
  const checkSize = (bytes: number, verb: string) => {
    if (bytes <= megabytes * 1e6) return;
    throw new CallFailure(`${name} ${verb} than the ${megabytes} MB that a step can load in this format.`, {
      suggestion: TOO_LARGE_ADVICE,
    });
  };
  checkSize((await disk.checkFile(file)).size, "is larger");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of unpacked(disk.chunksOf(call, file), name)) {
    chunks.push(chunk);
    size += chunk.length;
    checkSize(size, "unpacks to more");
  }
  return Buffer.concat(chunks);
}

/** Bytes as text, with a notice if their encoding was a guess. */
export async function decodeWithNotice({ log }: CallWith, bytes: Buffer, name: string) {
  const decoded = await decodeText(bytes, name);
  const guess = noticeOfGuess(decoded.encoding, name);
  if (guess) log("notice", guess);
  return decoded;
}

async function textOf(call: CallWith, bytes: Buffer, name: string, charset: string | undefined): Promise<string> {
  // Text that is valid UTF-8 is hardly ever anything else, whatever it declares.
  if (charset === undefined || isUtf8(bytes)) return withoutFence((await decodeWithNotice(call, bytes, name)).text);
  const decode = await decoderForCharset(charset, name);
  return decode(bytes) + decode();
}

/** An input that the format has no use for is a sign that the file is not what the caller takes it for. */
function checkInputs(name: string, format: FormatName, inputs: ReadInputs): void {
  for (const [input, itsFormat] of [
    ["sheet", "xlsx"],
    ["element", "xml"],
  ] as const) {
    if (inputs[input] === undefined || format === itsFormat) continue;
    throw new BehestError("validation_error", `${name} is read as ${format}, which has no \`${input}\`.`, {
      suggestion: `Leave that input out, or set \`format\` to ${itsFormat}.`,
    });
  }
}

export async function readData(call: CallWith, name: string, inputs: ReadInputs = {}): Promise<Value> {
  const formatName = formatNameOf({ path: name, format: inputs.format });
  checkInputs(name, formatName, inputs);
  const { megabytes, parse } = FORMATS[formatName];
  const bytes = await loadContent(call, name, megabytes);
  const text = (charset?: string) => textOf(call, bytes, name, charset);
  try {
    return await parse({ bytes, text }, sourceOf(call, name, inputs));
  } catch (error) {
    throw error instanceof EncodingError ? error : cannotRead(name, error);
  }
}

export async function read(call: BuiltinCall<"data.read">): Promise<Value> {
  return maskCredentialColumns(call.session.actor, await readData(call, call.args.path, call.args));
}
