import {
  type BigIntStats,
  chmodSync,
  constants,
  copyFileSync,
  lchownSync,
  linkSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readlinkSync,
  symlinkSync,
} from "node:fs";
import { copyFile, lutimes } from "node:fs/promises";
import { join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import { readFolder } from "./inspect.ts";
import { PERMISSION_BITS } from "./modes.ts";
import { pace } from "./pace.ts";
import { uncopyable } from "./refusals.ts";

/** A larger file is copied on another thread. For a smaller one, the trip there would take longer than the copy. */
const SMALL_FILE_BYTES = 1e6;

/**
 * Copies a file, a link or a whole folder to a free name, or fails. Node's `cp` cannot read names that are not UTF-8.
 * With `preserve`, owners, times, setuid bits and hard links are kept too, as `mv` keeps them between disks.
 * With `onlyData`, sockets, pipes and devices are left out, and are no reason to fail.
 */
export async function copyTree(
  source: string,
  target: string,
  { preserve, onlyData, signal }: { preserve: boolean; onlyData?: boolean; signal: AbortSignal },
): Promise<void> {
  const copiesByInode = new Map<string, string>();

  async function copy(from: string, to: string): Promise<void> {
    await pace(signal);
    const stats = lstatSync(osPath(from), { bigint: true });
    const inode = `${stats.dev}:${stats.ino}`;
    const earlierCopy = copiesByInode.get(inode);
    if (earlierCopy) return linkSync(osPath(earlierCopy), osPath(to));

    if (stats.isDirectory()) {
      mkdirSync(osPath(to), 0o700);
      for (const { name } of readFolder(from)) await copy(join(from, name), join(to, name));
    } else if (stats.isSymbolicLink()) {
      symlinkSync(readlinkSync(osPath(from), "buffer"), osPath(to));
    } else if (stats.isFile()) {
      const copyBytes = stats.size > SMALL_FILE_BYTES ? copyFile : copyFileSync;
      await copyBytes(osPath(from), osPath(to), constants.COPYFILE_FICLONE);
      if (preserve && stats.nlink > 1) copiesByInode.set(inode, to);
    } else {
      if (onlyData) return;
      throw uncopyable(from);
    }
    copyAttributes(stats, osPath(to), preserve);
  }

  await copy(source, target);
}

/** False if this user may not give a file away. */
function tryToCopyOwner({ uid, gid }: BigIntStats, path: string | Buffer): boolean {
  try {
    lchownSync(path, Number(uid), Number(gid));
    return true;
  } catch {
    return false;
  }
}

function copyAttributes(stats: BigIntStats, path: string | Buffer, preserve: boolean): void {
  const keptOwner = preserve && tryToCopyOwner(stats, path);
  const mode = Number(stats.mode);
  // A setuid bit must never pass to a new owner.
  if (!stats.isSymbolicLink()) chmodSync(path, keptOwner ? mode : mode & PERMISSION_BITS);
  if (preserve) lutimesSync(path, seconds(microseconds(stats.atimeNs)), seconds(microseconds(stats.mtimeNs)));
}

/** A file's time as exactly as Node can set it. */
export const microseconds = (nanoseconds: bigint): number => Number(nanoseconds / 1000n);

/** Node rounds a time down, so half a microsecond is added. It is text, as Node reads a negative number as "now". */
const seconds = (microseconds: number): string => String((microseconds + 0.5) / 1e6);

/** Sets when a file was last modified, in microseconds. */
export const setTime = (path: string, mtime: number): Promise<void> =>
  lutimes(osPath(path), new Date(), seconds(mtime));
