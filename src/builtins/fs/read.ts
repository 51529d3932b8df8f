import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { createInterface } from "node:readline";
import type { BlobRef } from "../../core/blob.ts";
import type { BuiltinCall } from "../builtin.ts";
import { checkFile } from "../files.ts";

const CHUNK_BYTES = 65_536;

export async function read({ args, session, signal }: BuiltinCall<"fs.read">): Promise<string | BlobRef> {
  const path = session.guard.path(args.path);
  await checkFile(path);
  return session.blobs.collect(createReadStream(path, { signal }), "verbatim") as Promise<string | BlobRef>;
}

/** A file's lines, without loading it. */
export async function* linesOf(path: string, signal: AbortSignal): AsyncGenerator<string> {
  await checkFile(path);
  const input = createReadStream(path, { signal });
  try {
    let first = true;
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      yield first ? line.replace(/^\ufeff/, "") : line;
      first = false;
    }
  } finally {
    input.destroy();
  }
}

export async function head({ args, session, signal }: BuiltinCall<"fs.head">): Promise<string> {
  const lines: string[] = [];
  for await (const line of linesOf(session.guard.path(args.path), signal)) {
    if (lines.push(line) === args.lines) break;
  }
  return lines.join("\n");
}

/** Reads backwards, so that the size of the file does not matter. */
export async function tail({ args, session, signal }: BuiltinCall<"fs.tail">): Promise<string> {
  const path = session.guard.path(args.path);
  let position = (await checkFile(path)).size;
  const chunks: Buffer[] = [];
  const file = await open(path);
  try {
    for (let breaks = 0; position > 0 && breaks <= args.lines; signal.throwIfAborted()) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, position));
      position -= chunk.length;
      await file.read(chunk, 0, chunk.length, position);
      chunks.push(chunk);
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) breaks++;
    }
  } finally {
    await file.close();
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks.reverse()));
  return text
    .replace(/\r?\n$/, "")
    .split(/\r?\n/)
    .slice(-args.lines)
    .join("\n");
}
