// The tar library encodes each header. Its own packer is not used, because it hangs on a file with several hard links
// and cannot read a name that is not UTF-8.
import { isAscii } from "node:buffer";
import { lstatSync, readlinkSync } from "node:fs";
import { Header, type HeaderData } from "tar";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { chunksOf } from "../files/read-text.ts";
import type { PackedEntry } from "./packed-entry.ts";

const BLOCK_BYTES = 512;
const NAME_FIELD_BYTES = 100;

const paddingAfter = (size: number) => Buffer.alloc((BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES);

function encodeHeader(fields: HeaderData): Buffer {
  const block = Buffer.alloc(BLOCK_BYTES);
  new Header(fields).encode(block);
  return block;
}

const fitsHeader = (name: Buffer) => name.length < NAME_FIELD_BYTES && isAscii(name);

/** What the header itself says. A reader takes the record before it instead, if there is one. */
const shortName = (name: Buffer) => name.toString("latin1", 0, NAME_FIELD_BYTES - 1).replace(/[\x80-\xff]/g, "_");

/** GNU tar's record for a name that does not fit a header. It holds any bytes, and every common reader knows it. */
function longName(type: "NextFileHasLongPath" | "NextFileHasLongLinkpath", name: Buffer): Buffer[] {
  if (fitsHeader(name)) return [];
  const size = name.length + 1;
  const header = encodeHeader({ path: "././@LongLink", type, size, mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) });
  return [header, name, Buffer.alloc(1), paddingAfter(size)];
}

/** Exactly as many bytes as the header promised. */
async function* contentOf(call: CallWith, path: string, size: number): AsyncGenerator<Buffer> {
  let missing = size;
  for await (const chunk of chunksOf(call, path)) {
    yield chunk.subarray(0, missing);
    missing -= chunk.length;
    if (missing <= 0) break;
  }
  if (missing > 0) throw new CallFailure(`${path} shrank while it was being packed.`, { suggestion: "Try again." });
  yield paddingAfter(size);
}

export async function* tar(call: CallWith, entries: PackedEntry[]): AsyncGenerator<Buffer> {
  const namesByInode = new Map<string, Buffer>();
  for (const { path, inner, type } of entries) {
    const stats = lstatSync(osPath(path));
    const name = Buffer.from(osPath(type === "folder" ? `${inner}/` : inner));
    const inode = `${stats.dev}:${stats.ino}`;
    const earlierName = namesByInode.get(inode);
    if (type === "file" && stats.nlink > 1 && !earlierName) namesByInode.set(inode, name);

    const linkTarget = type === "link" ? readlinkSync(osPath(path), "buffer") : (earlierName ?? Buffer.alloc(0));
    const size = type === "file" && !earlierName ? stats.size : 0;
    const fileType = earlierName ? "Link" : "File";
    const header = encodeHeader({
      path: shortName(name),
      linkpath: shortName(linkTarget),
      type: type === "folder" ? "Directory" : type === "link" ? "SymbolicLink" : fileType,
      size,
      mode: stats.mode & 0o7777,
      uid: stats.uid,
      gid: stats.gid,
      mtime: stats.mtime,
    });
    yield Buffer.concat([
      ...longName("NextFileHasLongLinkpath", linkTarget),
      ...longName("NextFileHasLongPath", name),
      header,
    ]);
    if (size > 0) yield* contentOf(call, path, size);
  }
  // Two empty blocks end the archive.
  yield Buffer.alloc(2 * BLOCK_BYTES);
}
