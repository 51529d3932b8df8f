import { createReadStream } from "node:fs";
import { lstat, readlink } from "node:fs/promises";
import { Zip, ZipDeflate } from "fflate";
import { osPath } from "../../home/file-names.ts";
import type { PackedEntry } from "./packed-entry.ts";

/** The times that a zip can record. */
const ZIP_TIMES = { earliest: new Date(1980, 0, 2).getTime(), latest: new Date(2099, 11, 30).getTime() };
/** Tells unzip that an entry's attributes are a Unix mode. */
const ZIP_MADE_ON_UNIX = 3;

export async function* zip(entries: PackedEntry[]): AsyncGenerator<Uint8Array> {
  const stats = await Promise.all(entries.map(({ path }) => lstat(osPath(path))));

  const ready: Uint8Array[] = [];
  const packer = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const [index, { path, inner, type }] of entries.entries()) {
    const { mode, mtimeMs } = stats[index] as (typeof stats)[number];
    const mtime = Math.min(Math.max(mtimeMs, ZIP_TIMES.earliest), ZIP_TIMES.latest);
    const file = new ZipDeflate(type === "folder" ? `${inner}/` : inner);
    packer.add(Object.assign(file, { os: ZIP_MADE_ON_UNIX, attrs: mode << 16, mtime }));
    for await (const chunk of type === "file" ? createReadStream(osPath(path)) : []) {
      file.push(chunk);
      yield* ready.splice(0);
    }
    // A zip keeps a link's target as the entry's content.
    file.push(type === "link" ? await readlink(osPath(path), "buffer") : new Uint8Array(), true);
  }
  packer.end();
  yield* ready;
}
