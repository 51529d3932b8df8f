// Reads the entries of an archive. Its format is told by its first bytes, since names are often wrong.
import { basename } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { CallWith } from "../../builtin.ts";
import { diskOf } from "../../files/disk.ts";
import { kindOf } from "../../files/read-text.ts";
import { type ArchiveEntry, ArchiveSource } from "./source.ts";

const HEADER_BYTES = 512;
const CHUNK_BYTES = 256 * 1024;
const TAR_NAME = /\.(tar|tar\.gz|tgz)$/i;

/** A tar from before 1988, and one that is empty, have no signature, so there the name decides. */
const isTar = (start: Buffer, path: string): boolean =>
  start.toString("latin1", 257, 262) === "ustar" ||
  (TAR_NAME.test(path) && start.length >= HEADER_BYTES && start[511] === 0);

async function* gunzip(source: ArchiveSource): AsyncGenerator<Buffer> {
  let size = 0;
  // The pipeline passes any error on to the stream that is read here.
  for await (const chunk of pipeline(source.chunks(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
    size += chunk.length;
    source.checkSize(size);
    yield chunk;
  }
}

async function startOf(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= HEADER_BYTES) break;
  }
  return start;
}

async function* entriesByFormat(source: ArchiveSource, start: Buffer, mode: number): AsyncGenerator<ArchiveEntry> {
  const isGzip = kindOf(start) === "gzip";
  if (isTar(isGzip ? await startOf(gunzip(source)) : start, source.name)) {
    const bytes = Readable.from(isGzip ? gunzip(source) : source.chunks(), { objectMode: false });
    yield* (await import("./tar-entries.ts")).tarEntries(source, bytes);
  } else if (isGzip) {
    // As gunzip does, this takes the file's own name, and not the one that is written inside it.
    const name = basename(source.name).replace(/(?<=.)\.gz$/i, "");
    yield { name, type: "file", mode, content: () => source.checked(gunzip(source)) };
  } else if (start.toString("latin1", 0, 2) === "PK") {
    yield* (await import("./zip-entries.ts")).zipEntries(source);
  } else {
    throw source.unsupported("is not a zip, tar or gzip file");
  }
}

export async function* archiveEntries(
  call: CallWith<{ max_size?: number }>,
  path: string,
): AsyncGenerator<ArchiveEntry> {
  const disk = diskOf(call);
  const source = new ArchiveSource(call, path, (await disk.checkFile(path)).size);
  yield* source.checked(entriesByFormat(source, source.read(0, HEADER_BYTES), disk.stat(path).mode));
}
