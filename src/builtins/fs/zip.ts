// The fflate library lays out the zip. Node's own zlib does the compressing, at which it is several times faster.
import { lstatSync, readlinkSync } from "node:fs";
import { constants, deflateRawSync } from "node:zlib";
import { buf as crc32 } from "crc-32";
import { Zip, type ZipInputFile } from "fflate";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { chunksOf } from "../files/read-text.ts";
import type { PackedEntry } from "./packed-entry.ts";

/** The times that a zip can record. */
const ZIP_TIMES = { earliest: new Date(1980, 0, 2).getTime(), latest: new Date(2099, 11, 30).getTime() };
/** Tells unzip that an entry's attributes are a Unix mode. */
const ZIP_MADE_ON_UNIX = 3;
const DEFLATE = 8;
/** Each chunk is compressed by itself and left open, and this empty last block then closes them all. */
const LAST_BLOCK = deflateRawSync("");

function contentOf(call: CallWith, { path, type }: PackedEntry): AsyncIterable<Buffer> | Buffer[] {
  if (type === "file") return chunksOf(call, path);
  // A zip keeps a link's target as the entry's content.
  return type === "link" ? [readlinkSync(osPath(path), "buffer")] : [];
}

export async function* zip(call: CallWith, entries: PackedEntry[]): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const packer = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const entry of entries) {
    const { mode, mtimeMs } = lstatSync(osPath(entry.path));
    const file: ZipInputFile = {
      filename: entry.type === "folder" ? `${entry.inner}/` : entry.inner,
      mtime: Math.min(Math.max(mtimeMs, ZIP_TIMES.earliest), ZIP_TIMES.latest),
      os: ZIP_MADE_ON_UNIX,
      attrs: mode << 16,
      compression: DEFLATE,
      size: 0,
      crc: 0,
    };
    packer.add(file);
    for await (const chunk of contentOf(call, entry)) {
      file.size += chunk.length;
      file.crc = crc32(chunk, file.crc);
      file.ondata?.(null, deflateRawSync(chunk, { finishFlush: constants.Z_SYNC_FLUSH }), false);
      yield* ready.splice(0);
    }
    file.ondata?.(null, LAST_BLOCK, true);
  }
  packer.end();
  yield* ready;
}
