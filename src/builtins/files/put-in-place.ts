// The two ways in which a finished draft gets its name. Only recorded.ts calls these, during the file's turn.
import { createReadStream, lstatSync, type Stats } from "node:fs";
import { chmod, chown, type FileHandle, link, open, rename, rm, stat, unlink } from "node:fs/promises";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { osPath } from "../../home/file-names.ts";
import { microseconds, setTime } from "./copy-tree.ts";
import { alreadyThere } from "./refusals.ts";

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** Takes a name that is free, or fails. Unlike a look followed by a rename, this cannot overwrite another program's file. */
export async function renameIfFree(source: string, target: string): Promise<void> {
  const [from, to] = [osPath(source), osPath(target)];
  const stats = lstatSync(from);
  if (stats.isDirectory()) {
    // A folder's rename can replace nothing but an empty folder, so here a look is enough.
    if (lstatSync(to, { throwIfNoEntry: false })) throw alreadyThere(target);
    return rename(from, to);
  }
  try {
    if (stats.isFile() && (await tryLink(from, to))) {
      return await unlink(from).catch(async (error) => {
        await rm(to);
        throw error;
      });
    }
    // Links, and disks without hard links, get an empty placeholder that the rename then replaces.
    await (await open(to, "wx")).close();
  } catch (error) {
    throw codeOf(error) === "EEXIST" ? alreadyThere(target) : error;
  }
  await rename(from, to).catch(async (error) => {
    await rm(to);
    throw error;
  });
}

/** False if this disk cannot make the hard link. */
async function tryLink(from: string | Buffer, to: string | Buffer): Promise<boolean> {
  try {
    await link(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST" || codeOf(error) === "EXDEV") throw error;
    return false;
  }
}

/**
 * Says whether a draft can replace a file by a rename, and if so gives it that file's mode and owner.
 * A rename is atomic, but it makes a new file: it would split hard links, and only root can give a file away.
 */
export async function prepareToRenameOver(existing: Stats, draft: string): Promise<boolean> {
  const canRename = existing.nlink === 1 && (await tryToGiveOwner(draft, existing));
  if (canRename) await chmod(osPath(draft), existing.mode);
  return canRename;
}

/** False if this user may not give the path that owner and group. */
async function tryToGiveOwner(path: string, { uid, gid }: Stats): Promise<boolean> {
  const present = await stat(osPath(path));
  if (present.uid === uid && present.gid === gid) return true;
  return chown(osPath(path), uid, gid).then(
    () => true,
    () => false,
  );
}

/** The name that a draft has while its file is rewritten in place. */
export const spareOf = (draft: string): string => draft.replace(/\.tmp$/, ".new");

/** Writes a draft's content into an existing file, which keeps its owner, mode and hard links. */
export async function overwriteInPlace(target: string, existing: Stats, draft: string): Promise<void> {
  const drafted = await stat(osPath(draft), { bigint: true });
  const size = Number(drafted.size);
  const file = await open(osPath(target), "r+");
  try {
    // From here on the draft is the only whole copy, so it takes a name that nothing clears away.
    const spare = spareOf(draft);
    await rename(osPath(draft), osPath(spare));
    // The file grows first, so that a full disk is met while the old content is still whole.
    await copyRange(spare, file, existing.size, size).catch(async (error) => {
      await file.truncate(existing.size);
      await rm(osPath(spare));
      throw error;
    });
    try {
      await copyRange(spare, file, 0, Math.min(size, existing.size));
      await file.truncate(size);
      await file.sync();
    } catch (error) {
      throw new CallFailure(`${target} was only partly rewritten: ${messageOf(error)}`, {
        suggestion: `Its whole new content is in ${spare}.`,
        outcomeUnknown: true,
      });
    }
    // Writing clears the setuid bit. Only the file's owner may set that again, or give the file the draft's time.
    await file.chmod(existing.mode).catch(() => {});
    await setTime(target, microseconds(drafted.mtimeNs)).catch(() => {});
    await rm(osPath(spare));
  } finally {
    await file.close();
  }
}

/** Copies the bytes from `start` up to `end` to the same place in the open file. */
async function copyRange(source: string, file: FileHandle, start: number, end: number): Promise<void> {
  if (start >= end) return;
  let position = start;
  for await (const chunk of createReadStream(osPath(source), { start, end: end - 1 })) {
    for (let offset = 0; offset < chunk.length; ) {
      const { bytesWritten } = await file.write(chunk, offset, chunk.length - offset, position + offset);
      offset += bytesWritten;
    }
    position += chunk.length;
  }
}
