import { isAscii, isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { isBlob } from "../../core/blob.ts";
import { EncodingError, encodeText, encodingOf, noticeOfGuess, UTF_8 } from "../../home/encoding.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { contentOf, toCrlf, usesCrlf } from "../files/content.ts";
import { diskOf } from "../files/disk.ts";
import { displayPath } from "../files/inspect.ts";
import { BINARY_PROBE_BYTES, BinaryFileError, kindOf, NEWLINE } from "../files/read-text.ts";

const SAMPLE_BYTES = 4096;

/** Adds text as whole lines, in the file's own encoding and line ends. Bytes that are not text are added as they are. */
export async function append(call: BuiltinCall<"fs.append">) {
  const { content } = call.args;
  const path = call.session.guard.path(call.args.path);
  const added = await buffer(Readable.from(contentOf(call, content), { objectMode: false }));
  const isBinary = isBlob(content) && (content.parse === "binary" || !isUtf8(added));
  const addition = async (size: number) => (isBinary ? added : asLinesFor(call, path, size, added));
  const size = await diskOf(call).appendToFile(call, path, addition);
  return { path: displayPath(call, path), size };
}

async function asLinesFor(call: CallWith, path: string, size: number, added: Buffer): Promise<Buffer> {
  const name = displayPath(call, path);
  const disk = diskOf(call);
  const kind = size > 0 ? kindOf(disk.readRange(path, 0, BINARY_PROBE_BYTES)) : "plain";
  if (kind === "gzip") throw new EncodingError(`${name} is compressed, so text cannot be added.`, "Unpack it first.");
  if (kind === "binary") throw new BinaryFileError(name);
  // ASCII is the same bytes in every plain encoding, so it can be added without reading the file through.
  const needsEncoding = size > 0 && (kind === "utf-16" || !isAscii(added));
  const encoding = needsEncoding ? await encodingOf(disk.chunksOf(call, path), name) : UTF_8;
  const guess = noticeOfGuess(encoding, name);
  if (guess) call.log("notice", guess);
  if (kind === "utf-16" && size % 2 === 1) throw new EncodingError(`${name} is UTF-16 that ends in half a character.`);

  const sampleStart = Math.max(0, size - SAMPLE_BYTES);
  const sample = size > 0 ? disk.readRange(path, sampleStart, size - sampleStart) : Buffer.alloc(0);
  // Only the line ends of the sample matter, and UTF-8 reads those rightly in any plain encoding.
  const fileEnd = new TextDecoder(kind === "utf-16" ? encoding.name : "utf-8").decode(sample);

  // A mark belongs at the start of a file, and not where one file is added to another.
  const hasStrayMark = size > 0 && added.toString("utf8", 0, 3) === "\ufeff";
  const before = fileEnd === "" || fileEnd.endsWith("\n") ? "" : "\n";
  const after = added.length === 0 || added.at(-1) === NEWLINE ? "" : "\n";
  const lines = Buffer.concat([Buffer.from(before), added.subarray(hasStrayMark ? 3 : 0), Buffer.from(after)]);
  if (encoding.name === "utf-8" && !usesCrlf(fileEnd)) return lines;
  const text = usesCrlf(fileEnd) ? toCrlf(lines.toString()) : lines.toString();
  return encodeText(text, { ...encoding, hasMark: false }, name);
}
