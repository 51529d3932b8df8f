import { type BigIntStats, constants } from "node:fs";
import { chmod, copyFile, lchown, link, lstat, lutimes, mkdir, readlink, symlink } from "node:fs/promises";
import { join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import { readFolder } from "./inspect.ts";
import { PERMISSION_BITS } from "./modes.ts";
import { uncopyable } from "./refusals.ts";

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
    signal.throwIfAborted();
    const stats = await lstat(osPath(from), { bigint: true });
    const inode = `${stats.dev}:${stats.ino}`;
    const earlierCopy = copiesByInode.get(inode);
    if (earlierCopy) return link(osPath(earlierCopy), osPath(to));

    if (stats.isDirectory()) {
      await mkdir(osPath(to), 0o700);
      for (const { name } of readFolder(from)) await copy(join(from, name), join(to, name));
    } else if (stats.isSymbolicLink()) {
      await symlink(await readlink(osPath(from), "buffer"), osPath(to));
    } else if (stats.isFile()) {
      await copyFile(osPath(from), osPath(to), constants.COPYFILE_FICLONE);
      if (preserve && stats.nlink > 1) copiesByInode.set(inode, to);
    } else {
      if (onlyData) return;
      throw uncopyable(from);
    }
    await copyAttributes(stats, osPath(to), preserve);
  }

  await copy(source, target);
}

async function copyAttributes(stats: BigIntStats, path: string | Buffer, preserve: boolean): Promise<void> {
  const keptOwner =
    preserve &&
    (await lchown(path, Number(stats.uid), Number(stats.gid)).then(
      () => true,
      () => false,
    ));
  const mode = Number(stats.mode);
  // A setuid bit must never pass to a new owner.
  if (!stats.isSymbolicLink()) await chmod(path, keptOwner ? mode : mode & PERMISSION_BITS);
  if (preserve) await lutimes(path, seconds(microseconds(stats.atimeNs)), seconds(microseconds(stats.mtimeNs)));
}

/** A file's time as exactly as Node can set it. */
export const microseconds = (nanoseconds: bigint): number => Number(nanoseconds / 1000n);

/** Node rounds a time down, so half a microsecond is added. It is text, as Node reads a negative number as "now". */
const seconds = (microseconds: number): string => String((microseconds + 0.5) / 1e6);

/** Sets when a file was last modified, in microseconds. */
export const setTime = (path: string, mtime: number): Promise<void> =>
  lutimes(osPath(path), new Date(), seconds(mtime));
