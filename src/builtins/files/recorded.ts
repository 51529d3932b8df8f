// The few changes that all others are made of, each written down for undo before it is made. Steps reach them through
// changes.ts, and an undo through ../undo/restore.ts. The caller holds the file's turn. Without a recorder, nothing is kept.
import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { lstat, rename, rm, rmdir } from "node:fs/promises";
import { dirname } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { osPath } from "../../home/file-names.ts";
import { realLocation } from "../../home/paths.ts";
import type { CallWith } from "../builtin.ts";
import type { Change } from "../undo/journal.ts";
import type { Recorder } from "../undo/recorder.ts";
import {
  digest,
  EMPTY_FILE,
  EMPTY_FOLDER,
  fingerprintOf,
  fingerprintOfLink,
  HEAD_BYTES,
  stampOf,
} from "../undo/tree.ts";
import { copyTree, microseconds } from "./copy-tree.ts";
import { withRecordedDraft } from "./drafts.ts";
import { readFolder } from "./inspect.ts";
import { MODE_BITS } from "./modes.ts";
import { codeOf, overwriteInPlace, prepareToRenameOver, renameIfFree, spareOf } from "./put-in-place.ts";

type MaybeRecorder = Recorder | undefined;

/** `describe` is called only if the change is recorded, since a fingerprint takes reading. */
async function recording(recorder: MaybeRecorder, describe: () => Change, make: () => unknown): Promise<void> {
  await (recorder ? recorder.record(describe(), make) : make());
}

/** Makes a folder and those on the way to it. It says whether any was missing. */
export async function addFolders(recorder: MaybeRecorder, path: string): Promise<boolean> {
  const missing: string[] = [];
  for (let folder = path; !existsSync(osPath(folder)); folder = dirname(folder)) missing.unshift(folder);
  // A folder is written down and made in one go, so that no other step's file in it can be written down before it.
  for (const folder of missing) {
    if (existsSync(osPath(folder))) continue;
    const describe = (): Change => ({ kind: "added", path: realLocation(folder), after: EMPTY_FOLDER });
    await recording(recorder, describe, () => mkdirSync(osPath(folder))).catch((error) => {
      if (codeOf(error) !== "EEXIST") throw error;
    });
  }
  // This fails if something other than a folder has the name.
  mkdirSync(osPath(path), { recursive: true });
  return missing.length > 0;
}

/** Creates an empty file, unless another program has just done so. */
export async function addEmptyFile(recorder: MaybeRecorder, path: string): Promise<void> {
  const create = () => closeSync(openSync(osPath(path), "wx"));
  await recording(recorder, () => ({ kind: "added", path, after: EMPTY_FILE }), create).catch((error) => {
    if (codeOf(error) !== "EEXIST") throw error;
  });
}

/** A symbolic link holds its `target` as it is written. A hard link's is the absolute path of a file. */
export type Link = { target: string; hard?: boolean };

/** Gives a free name to a link. */
export function addLink(recorder: MaybeRecorder, path: string, { target, hard }: Link): Promise<void> {
  const describe = (): Change => {
    const after = hard ? fingerprintOf(target) : fingerprintOfLink(osPath(target));
    return { kind: "added", path: realLocation(path), after, ...(hard && { original: target }) };
  };
  return recording(recorder, describe, () => (hard ? linkSync : symlinkSync)(osPath(target), osPath(path)));
}

/** Removes a hard link, if the file still has its `original` name. It says whether it did. */
export async function removeHardLink(recorder: MaybeRecorder, path: string, original: string): Promise<boolean> {
  if (!existsSync(osPath(original)) || !isSameFile(path, original)) return false;
  const describe = (): Change => ({ kind: "unlinked", path, original, after: fingerprintOf(original) });
  await recording(recorder, describe, () => rm(osPath(path)));
  return true;
}

/** The path is not that of a link. */
export function changeMode(recorder: MaybeRecorder, path: string, mode: number): Promise<void> {
  const describe = (): Change => ({ kind: "mode", path, before: lstatSync(osPath(path)).mode & MODE_BITS, mode });
  return recording(recorder, describe, () => chmodSync(osPath(path), mode));
}

/** Gives a free name to a draft or a kept copy. A copy on another disk is copied, and stays. */
export function addFrom(call: CallWith, recorder: MaybeRecorder, source: string, path: string): Promise<void> {
  const describe = (): Change => ({ kind: "added", path: realLocation(path), after: fingerprintOf(source) });
  return recording(recorder, describe, () => renameOrCopy(call, source, path, renameIfFree));
}

/** Gives an existing file a draft's content, and keeps its owner, mode and hard links. */
export async function replaceContent(recorder: MaybeRecorder, path: string, existing: Stats, draft: string) {
  const canRename = await prepareToRenameOver(existing, draft);
  const replace = () => (canRename ? rename(osPath(draft), osPath(path)) : overwriteInPlace(path, existing, draft));
  if (!recorder) return replace();
  const kept = recorder.reserve(existing.size);
  await recorder.keepCopy(path, kept, { byLink: canRename });
  const spare = canRename ? undefined : spareOf(draft);
  const inode = canRename ? undefined : sharedInode(path);
  const after = fingerprintOf(draft, { mode: existing.mode });
  await recorder.record({ kind: "replaced", path, kept, after, spare, inode }, replace);
}

/** Puts a kept copy in the place of a file that has no other name. A copy on another disk is copied, and stays. */
export async function replaceWithCopy(call: CallWith, recorder: MaybeRecorder, path: string, copy: string) {
  const replace = () => renameOrCopy(call, copy, path, renameOver);
  if (!recorder) return void (await replace());
  const kept = await recorder.reserveFor(path);
  await recorder.keepCopy(path, kept, { byLink: true });
  await recorder.record({ kind: "replaced", path, kept, after: fingerprintOf(copy) }, replace);
}

/** Has `write` add these bytes to the end of a file. */
export function append(recorder: MaybeRecorder, path: string, bytes: Buffer, write: () => unknown): Promise<void> {
  const describe = (): Change => {
    const { size, mtimeNs } = lstatSync(osPath(path), { bigint: true });
    const hashes = { hash: digest(bytes), head: digest(bytes.subarray(0, HEAD_BYTES)) };
    return {
      kind: "appended",
      path,
      size: Number(size),
      mtime: microseconds(mtimeNs),
      length: bytes.length,
      ...hashes,
      inode: sharedInode(path),
    };
  };
  return recording(recorder, describe, write);
}

/** Moves a file, a link or a folder. With `replaces`, the target is a file or a link, which is lost. */
export async function move(call: CallWith, recorder: MaybeRecorder, from: string, to: string, replaces = false) {
  const onlyChangesCase = !replaces && from.toLowerCase() === to.toLowerCase() && isSameFile(from, to);
  const make = async () => {
    const wasCopied = await renameOrCopy(call, from, to, replaces || onlyChangesCase ? renameOver : renameIfFree);
    if (!wasCopied) return;
    await removeAtOnce(call, from).catch((error) => {
      const message = `${from} was copied to ${to}, but could not be removed: ${messageOf(error)}`;
      throw new CallFailure(message, { suggestion: "Check its permissions.", outcomeUnknown: true });
    });
  };
  if (!recorder) return make();
  const [path, target] = [realLocation(from), realLocation(to)];
  const recordMove = () =>
    recorder.record({ kind: "moved", path, to: target, after: fingerprintOf(from, { forMove: true }) }, make);
  if (!replaces) return recordMove();
  const kept = await recorder.reserveFor(target);
  await recorder.keepCopy(target, kept, { byLink: !(await lstat(osPath(to))).isSymbolicLink() });
  await recorder.record({ kind: "deleted", path: target, kept }, recordMove);
}

/** Deletes a file, a link or a whole folder. Where it can, that is a rename into the store. */
export async function remove(call: CallWith, recorder: MaybeRecorder, named: string): Promise<void> {
  const path = realLocation(named);
  if (!recorder) return rm(osPath(path), { recursive: true });
  const kept = await recorder.reserveFor(path);
  const change: Change = { kind: "deleted", path, kept };
  // An undo must be able to go on after a crash, so it never leaves a part of a folder.
  if (!kept.copy && recorder.reverses) return recorder.record(change, () => removeAtOnce(call, path));
  if (!kept.copy) return recorder.record(change, () => rm(osPath(path), { recursive: true }));
  if (recorder.isOnSameDisk(path)) {
    const copy = recorder.copyPath(kept.copy);
    try {
      const stamped = { ...change, kept: { ...kept, stamp: stampOf(path) } };
      return await recorder.record(stamped, () => rename(osPath(path), copy));
    } catch (error) {
      // Two mounts of one disk, and the layers of a container's, look like one disk but refuse the rename.
      if (codeOf(error) !== "EXDEV") throw error;
      return copyAndRemove(call, recorder, { ...change, kept: recorder.reserve(kept.bytes) });
    }
  }
  return copyAndRemove(call, recorder, change);
}

async function copyAndRemove(call: CallWith, recorder: Recorder, change: Change & { kind: "deleted" }): Promise<void> {
  await recorder.keepCopy(change.path, change.kept, { byLink: false });
  await recorder.record(change, () => removeAtOnce(call, change.path));
}

/** A folder first loses its name, so that a crash cannot leave a part of it under that name. */
export async function removeAtOnce(call: CallWith, path: string): Promise<void> {
  if (!(await lstat(osPath(path))).isDirectory()) return rm(osPath(path));
  if (readFolder(path).length === 0) return rmdir(osPath(path));
  await withRecordedDraft(call, path, async (draft) => {
    await renameOver(path, draft);
    await rm(osPath(draft), { recursive: true }).catch(async (error) => {
      await renameOver(draft, path);
      const message = `${path} was only partly deleted: ${messageOf(error)}`;
      throw new CallFailure(message, { suggestion: "Check its permissions.", outcomeUnknown: true });
    });
  });
}

function sharedInode(path: string): string | undefined {
  const { dev, ino, nlink } = lstatSync(osPath(path), { bigint: true });
  return nlink > 1 ? `${dev}:${ino}` : undefined;
}

const renameOver = (from: string, to: string) => rename(osPath(from), osPath(to));

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => lstatSync(osPath(path), { throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** Renames, or between disks copies and leaves the source. It says whether it copied. */
async function renameOrCopy(call: CallWith, from: string, to: string, place: typeof renameOver): Promise<boolean> {
  try {
    await place(from, to);
    return false;
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
  }
  await withRecordedDraft(call, to, async (draft) => {
    await copyTree(from, draft, { preserve: true, signal: call.signal });
    await place(draft, to);
  });
  return true;
}
