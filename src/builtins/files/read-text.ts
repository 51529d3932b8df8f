// Reads a text file of any size as blocks of UTF-8, whether it is compressed or in another encoding.
// Plain UTF-8 passes through as bytes, so that a search need never turn it into strings.
import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { decoderFor, decodeStream, EncodingError, encodingOf, noticeOfGuess } from "../../home/encoding.ts";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { displayPath } from "./inspect.ts";
import { pace } from "./pace.ts";

export const NEWLINE = 0x0a;
/** The most text that a step gives, which is also the most that an expression can read, and so the longest line. */
export const MAX_TEXT_BYTES = 64 * 2 ** 20;

const BLOCK_BYTES = 256 * 1024;
/** Like git, behest takes a zero byte this near the start to mean that a file is binary. */
export const BINARY_PROBE_BYTES = 8000;
const UTF_8_MARK = Buffer.from("\ufeff");

export interface ReadOptions {
  /** A gzip file is unpacked. Without this, it counts as binary. */
  unpacks?: boolean;
  /** Only ASCII matters to the caller, so the answer is right even in an encoding that behest does not read. */
  needsOnlyAscii?: boolean;
}

export class BinaryFileError extends EncodingError {
  constructor(name: string) {
    super(`${name} is not text, or is UTF-16 with no byte-order mark.`, "Unpack it, or save it as UTF-8.");
  }
}

/** What a file's first bytes say that it is. "plain" is any encoding in which ASCII is one byte a character. */
export function kindOf(start: Buffer): "gzip" | "utf-16" | "binary" | "plain" {
  const signature = start.toString("latin1", 0, 10);
  if (signature.startsWith("\x1f\x8b")) return "gzip";
  if (/^(\xff\xfe|\xfe\xff)/.test(signature)) return "utf-16";
  // These are bzip2, zstd and PDF, whose start need not hold a zero byte.
  if (/^(BZh\d1AY&SY|\x28\xb5\x2f\xfd|%PDF-)/.test(signature)) return "binary";
  return start.subarray(0, BINARY_PROBE_BYTES).includes(0) ? "binary" : "plain";
}

/** Some of a file's bytes; fewer than `length` if it ends sooner. */
export function readRange(path: string, start: number, length: number): Buffer {
  const file = openSync(osPath(path), "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, start));
  } finally {
    closeSync(file);
  }
}

export const kindOfFile = (path: string) => kindOf(readRange(path, 0, BINARY_PROBE_BYTES));

/** A file's bytes, as they are on the disk. */
export async function* chunksOf({ signal }: CallWith, path: string): AsyncGenerator<Buffer> {
  const file = openSync(osPath(path), "r");
  try {
    // The files of /proc claim to be empty, and are read until they end.
    let remaining = fstatSync(file).size || Number.POSITIVE_INFINITY;
    while (remaining > 0) {
      await pace(signal);
      const chunk = Buffer.allocUnsafe(Math.min(remaining, BLOCK_BYTES));
      const length = readSync(file, chunk);
      if (length === 0) return;
      remaining -= length;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** A file's text without its byte-order mark. Each block ends with a line, unless that line is longer than a block. */
export function textBlocks(call: CallWith, path: string, options: ReadOptions = {}): AsyncGenerator<Buffer> {
  return blocksFrom(chunksOf(call, path), call, path, options);
}

async function* blocksFrom(
  chunks: AsyncGenerator<Buffer>,
  call: CallWith,
  path: string,
  options: ReadOptions,
): AsyncGenerator<Buffer> {
  try {
    const { value: start, done } = await chunks.next();
    if (done) return;
    const kind = kindOf(start);
    if (kind === "plain") {
      const text = start.subarray(0, 3).equals(UTF_8_MARK) ? start.subarray(3) : start;
      const convert = lineConverter(call, path, options);
      for await (const block of cutAtLines(text, chunks)) yield isUtf8(block) ? block : await convert(block);
    } else if (kind === "utf-16") {
      yield* cutAtLines(Buffer.alloc(0), fromUtf16(joined(start, chunks), displayPath(call, path)));
    } else if (kind === "gzip" && options.unpacks) {
      const content = gunzip(joined(start, chunks), displayPath(call, path));
      yield* blocksFrom(content, call, path, { ...options, unpacks: false });
    } else {
      throw new BinaryFileError(displayPath(call, path));
    }
  } finally {
    await chunks.return(undefined);
  }
}

/** The bytes, or what they hold if they are compressed with gzip. */
export async function* unpacked(chunks: AsyncGenerator<Buffer>, name: string): AsyncGenerator<Buffer> {
  try {
    const { value: start, done } = await chunks.next();
    if (done) return;
    yield* kindOf(start) === "gzip" ? gunzip(joined(start, chunks), name) : joined(start, chunks);
  } finally {
    await chunks.return(undefined);
  }
}

async function* joined(start: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield start;
  yield* rest;
}

async function* fromUtf16(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  for await (const text of decodeStream(chunks, name)) yield Buffer.from(text);
}

async function* gunzip(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  try {
    // The pipeline passes any error on to the stream that is read here.
    yield* pipeline(chunks, createGunzip({ chunkSize: BLOCK_BYTES }), () => {});
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith?.("Z_")) throw error;
    throw new CallFailure(`Cannot unpack ${name}: ${messageOf(error)}.`, {
      suggestion: "Check it with `gzip -t`.",
      cause: error,
    });
  }
}

async function* cutAtLines(start: Buffer, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending = start;
  for await (const chunk of chunks) {
    const end = pending.lastIndexOf(NEWLINE) + 1 || (pending.length < BLOCK_BYTES ? 0 : startOfLastCharacter(pending));
    if (end > 0) yield pending.subarray(0, end);
    pending = Buffer.concat([pending.subarray(end), chunk]);
  }
  if (pending.length > 0) yield pending;
}

/** In UTF-8, each byte of a character after its first starts with the bits 10. */
function startOfLastCharacter(bytes: Buffer): number {
  let start = bytes.length - 1;
  while (start > bytes.length - 4 && (bytes.readUInt8(start) & 0xc0) === 0x80) start--;
  return start;
}

type LineDecoder = (line: Buffer) => string;

const asDamagedUtf8: LineDecoder = (line) => line.toString();

/**
 * Gives a function that turns whole lines into UTF-8. Only the lines that are not UTF-8 already are converted, because
 * a log that several programs write to often mixes two encodings.
 */
export function lineConverter(call: CallWith, path: string, { needsOnlyAscii }: ReadOptions = {}) {
  let decode: LineDecoder | undefined;

  async function chooseDecoder(lines: Buffer[]): Promise<LineDecoder> {
    const name = displayPath(call, path);
    const foreignLines = lines.filter((line) => !isUtf8(line));
    try {
      const encoding = await encodingOf(Readable.from([Buffer.concat(foreignLines)]), name);
      const guess = noticeOfGuess(encoding, name);
      if (!guess) return asDamagedUtf8;
      call.log("notice", guess);
      return await decoderFor(encoding, name, true);
    } catch (error) {
      const isMostlyText = foreignLines.length * 10 < lines.length;
      if (!(error instanceof EncodingError) || !(needsOnlyAscii || isMostlyText)) throw error;
      call.log("notice", `Some bytes of ${name} are not in an encoding that behest reads, and count as \ufffd.`);
      return asDamagedUtf8;
    }
  }

  return async (block: Buffer): Promise<Buffer> => {
    if (isUtf8(block)) return block;
    const lines = splitAfterNewlines(block);
    decode ??= await chooseDecoder(lines);
    const converted: Buffer[] = [];
    for (const line of lines) converted.push(isUtf8(line) ? line : Buffer.from(decode(line)));
    return Buffer.concat(converted);
  };
}

function splitAfterNewlines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    lines.push(bytes.subarray(start, end));
    start = end;
  }
  return lines;
}
