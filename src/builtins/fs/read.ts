import type { BlobRef } from "../../core/blob.ts";
import { decodeStream, EncodingError, encodingOf } from "../../home/encoding.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { checkFile, displayPath } from "../files/inspect.ts";
import { checkResultSize, countNewlines, lineBlocks, splitLines } from "../files/lines.ts";
import { chunksOf, kindOfFile, lineConverter, NEWLINE, readRange } from "../files/read-text.ts";

const TAIL_CHUNK_BYTES = 65_536;
const ASK_FOR_LESS = "Ask for fewer lines, or take the whole file with `fs.read`.";

/** Text in any encoding that behest reads is given as text. Anything else is given as its bytes, as `cat` would. */
export async function read(call: BuiltinCall<"fs.read">): Promise<string | BlobRef> {
  const { args, session } = call;
  const path = session.guard.path(args.path);
  const name = displayPath(call, path);
  await checkFile(path);
  const collect = (content: AsyncIterable<string | Buffer>, parser: "verbatim" | "binary") =>
    session.blobs.collect(content, parser) as Promise<string | BlobRef>;
  if (args.raw) return collect(chunksOf(call, path), "verbatim");

  const kind = kindOfFile(path);
  let whyNotText = `${name} is ${kind === "gzip" ? "compressed" : "not text, or is UTF-16 with no byte-order mark"}.`;
  if (kind === "plain" || kind === "utf-16") {
    try {
      const encoding = await encodingOf(chunksOf(call, path), name);
      if (encoding.name === "utf-8") return await collect(chunksOf(call, path), "verbatim");
      const text = await collect(decodeStream(chunksOf(call, path), name), "verbatim");
      call.log("notice", `Read ${name} as ${encoding.name} text; \`raw\` gives its bytes.`);
      return text;
    } catch (error) {
      if (!(error instanceof EncodingError)) throw error;
      whyNotText = error.message;
    }
  }
  call.log("notice", `${whyNotText} It is given as bytes.`);
  return collect(chunksOf(call, path), "binary");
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
