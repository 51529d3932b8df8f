// The two ways in which a finished draft gets its name. Only changes.ts calls these, during the file's turn.
import { createReadStream, type Stats } from "node:fs";
import { chmod, chown, type FileHandle, link, lstat, mkdir, open, rename, rm, rmdir, stat } from "node:fs/promises";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { osPath } from "../../home/file-names.ts";

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

export const alreadyThere = (path: string) =>
  new CallFailure(`${path} already exists.`, { suggestion: "Choose another name, or set `overwrite` to replace it." });

/** Takes a name that is free, or fails. Unlike a look followed by a rename, this cannot overwrite another program's file. */
export async function renameIfFree(source: string, target: string): Promise<void> {
  const [from, to] = [osPath(source), osPath(target)];
  const stats = await lstat(from);
  try {
    if (stats.isFile() && (await tryLink(from, to))) {
      return await rm(from).catch(async (error) => {
        await rm(to);
        throw error;
      });
    }
    // Folders, and disks without hard links, get an empty placeholder that the rename then replaces.
    if (stats.isDirectory()) await mkdir(to);
    else await (await open(to, "wx")).close();
  } catch (error) {
    throw codeOf(error) === "EEXIST" ? alreadyThere(target) : error;
  }
  await rename(from, to).catch(async (error) => {
    await (stats.isDirectory() ? rmdir(to) : rm(to));
    throw error;
  });
}

/** False if this disk cannot make the hard link. */
async function tryLink(from: string | Buffer, to: string | Buffer): Promise<boolean> {
  try {
    await link(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw error;
    return false;
  }
}

/** Gives an existing file the draft's content, and keeps its owner, mode and hard links. */
export async function replaceContent(target: string, existing: Stats, draft: string): Promise<void> {
  // A rename is atomic, but it makes a new file: it would split hard links, and only root can give a file away.
  const canRename = existing.nlink === 1 && (await tryToGiveOwner(draft, existing));
  if (!canRename) return overwriteInPlace(target, existing, draft);
  await chmod(osPath(draft), existing.mode);
  await rename(osPath(draft), osPath(target));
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

async function overwriteInPlace(target: string, existing: Stats, draft: string): Promise<void> {
  const { size } = await stat(osPath(draft));
  const file = await open(osPath(target), "r+");
  try {
    // The file grows first, so that a full disk is met while the old content is still whole.
    await copyRange(draft, file, existing.size, size).catch(async (error) => {
      await file.truncate(existing.size);
      throw error;
    });
    // From here on the draft is the only whole copy, so it takes a name that nothing clears away.
    const spare = draft.replace(/\.tmp$/, ".new");
    await rename(osPath(draft), osPath(spare));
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
    await rm(osPath(spare));
    // Writing clears the setuid bit, which only the file's owner may set again.
    await file.chmod(existing.mode).catch(() => {});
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
