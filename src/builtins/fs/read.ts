import type { BlobRef } from "../../core/blob.ts";
import { CallFailure } from "../../core/call-failure.ts";
import { decodeStream, EncodingError, encodingOf } from "../../home/encoding.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { checkFile, displayPath } from "../files/inspect.ts";
import { checkResultSize, countNewlines, lineBlocks, splitLines } from "../files/lines.ts";
import {
  BinaryFileError,
  chunksOf,
  kindOf,
  kindOfFile,
  lineConverter,
  NEWLINE,
  readRange,
  unpacked,
} from "../files/read-text.ts";

const TAIL_CHUNK_BYTES = 65_536;
const MOST_UNPACKED_BYTES = 2e9;
const ASK_FOR_LESS = "Ask for fewer lines, or take the whole file with `fs.read`.";

/** Text in any encoding that behest reads is given as text, also from a gzip file. Anything else is given as its bytes. */
export async function read(call: BuiltinCall<"fs.read">): Promise<string | BlobRef> {
  const { args, session } = call;
  const path = session.guard.path(args.path);
  const name = displayPath(call, path);
  await checkFile(path);
  const collect = (content: AsyncIterable<string | Buffer>, parser: "verbatim" | "binary") =>
    session.blobs.collect(content, parser) as Promise<string | BlobRef>;
  if (args.raw) return collect(chunksOf(call, path), "verbatim");

  const isCompressed = kindOfFile(path) === "gzip";
  const content = () => (isCompressed ? upToLimit(unpacked(chunksOf(call, path), name), name) : chunksOf(call, path));
  try {
    if ((await kindOfContent(content())) === "binary") throw new BinaryFileError(name);
    const encoding = await encodingOf(content(), name);
    const isUtf8 = encoding.name === "utf-8";
    const text = await collect(isUtf8 ? content() : decodeStream(content(), name), "verbatim");
    const how = isCompressed ? "Unpacked" : "Read";
    if (isCompressed || !isUtf8)
      call.log("notice", `${how} ${name} as ${encoding.name} text; \`raw\` gives its bytes.`);
    return text;
  } catch (error) {
    if (!(error instanceof EncodingError)) throw error;
    call.log("notice", `${error.message} It is given as bytes.`);
    return collect(chunksOf(call, path), "binary");
  }
}

async function kindOfContent(chunks: AsyncIterable<Buffer>): Promise<ReturnType<typeof kindOf>> {
  for await (const start of chunks) return kindOf(start);
  return "plain";
}

/** A small compressed file can hold enough to fill the disk. */
async function* upToLimit(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MOST_UNPACKED_BYTES) {
      throw new CallFailure(`${name} unpacks to more than ${MOST_UNPACKED_BYTES / 1e9} GB.`, {
        suggestion: "Take a part of it with `fs.head`, `fs.tail` or `text.search`, or set `raw` for its bytes.",
      });
    }
    yield chunk;
  }
}

export async function head(call: BuiltinCall<"fs.head">): Promise<string> {
  const path = call.session.guard.path(call.args.path);
  await checkFile(path);
  const kept: Buffer[] = [];
  let size = 0;
  let missing = call.args.lines;
  for await (const block of lineBlocks(call, path, { unpacks: true })) {
    let end = 0;
    for (; missing > 0 && end < block.length; missing--) end = block.indexOf(NEWLINE, end) + 1 || block.length;
    kept.push(block.subarray(0, end));
    size += end;
    checkResultSize(size, ASK_FOR_LESS);
    if (missing === 0) break;
  }
  return asLines(Buffer.concat(kept));
}

export async function tail(call: BuiltinCall<"fs.tail">): Promise<string> {
  const path = call.session.guard.path(call.args.path);
  const { size } = await checkFile(path);
  const { lines } = call.args;
  const canReadBackwards = size > 0 && kindOfFile(path) === "plain";
  if (!canReadBackwards) return asLines(lastLines(await endByReadingThrough(call, path, lines), lines));
  const bytes = lastLines(endByReadingBackwards(path, size, lines), lines);
  const text = asLines(await lineConverter(call, path)(bytes));
  return bytes.length === size ? text.replace(/^\ufeff/, "") : text;
}

const asLines = (bytes: Buffer): string => splitLines(bytes.toString()).join("\n");

function lastLines(bytes: Buffer, count: number): Buffer {
  let start = bytes.length;
  for (let found = 0; found < count && start > 0; found++) {
    start = start < 2 ? 0 : bytes.lastIndexOf(NEWLINE, start - 2) + 1;
  }
  return bytes.subarray(start);
}

/** Enough of a file's end to hold its last lines. The size of the file does not matter. */
function endByReadingBackwards(path: string, size: number, lines: number): Buffer {
  const chunks: Buffer[] = [];
  let newlines = 0;
  for (let end = size; end > 0 && newlines <= lines; end -= TAIL_CHUNK_BYTES) {
    checkResultSize(size - end, ASK_FOR_LESS);
    const start = Math.max(0, end - TAIL_CHUNK_BYTES);
    const chunk = readRange(path, start, end - start);
    chunks.push(chunk);
    newlines += countNewlines(chunk);
  }
  return Buffer.concat(chunks.reverse());
}

/** The same for a compressed or UTF-16 file, which has to be read from its start. */
async function endByReadingThrough(call: CallWith, path: string, lines: number): Promise<Buffer> {
  const kept: { block: Buffer; newlines: number }[] = [];
  let newlines = 0;
  let size = 0;
  for await (const block of lineBlocks(call, path, { unpacks: true })) {
    const added = { block, newlines: countNewlines(block) };
    kept.push(added);
    newlines += added.newlines;
    size += block.length;
    for (let oldest = kept[0]; oldest && newlines - oldest.newlines >= lines; oldest = kept[0]) {
      kept.shift();
      newlines -= oldest.newlines;
      size -= oldest.block.length;
    }
    checkResultSize(size, ASK_FOR_LESS);
  }
  return Buffer.concat(kept.map(({ block }) => block));
}
