// Every change that a built-in makes to a user's files goes through one of the functions here. Each takes the file's
// turn, and a failure leaves the file as it was or says that its state is unknown. The paths are absolute, and the
// guard has already allowed them. What takes a change back is kept on the way, by recorded.ts.
import { createWriteStream, statSync } from "node:fs";
import { lstat, open, rm, rmdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { CallFailure } from "../../core/call-failure.ts";
import { messageOf } from "../../core/errors.ts";
import { osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import type { CallWith } from "../builtin.ts";
import { recorderOf } from "../undo/recorder.ts";
import type { Content } from "./content.ts";
import { copyTree } from "./copy-tree.ts";
import { withRecordedDraft } from "./drafts.ts";
import { checkFile, displayPath, loadBytes, lstatOrNothing, readFolder, typeOf } from "./inspect.ts";
import { MODE_BITS } from "./modes.ts";
import {
  addEmptyFile,
  addFolders,
  addFrom,
  addLink,
  append,
  changeMode,
  type Link,
  move,
  remove,
  replaceContent,
} from "./recorded.ts";
import { alreadyThere, checkLinkOnto, checkMoveOnto, folderInTheWay } from "./refusals.ts";
import { inTurn } from "./turns.ts";

type OverwritingCall = CallWith<{ overwrite?: boolean }>;

const PRIVATE = 0o600;

/** Creates a file, or replaces its content if the call says `overwrite`.  */
export async function writeFile(call: OverwritingCall, path: string, content: () => Content) {
  const size = await createThroughDraft(call, path, (draft, isReplacement) =>
    writeDraft(call, draft, content(), isReplacement ? PRIVATE : undefined),
  );
  return { path: displayPath(call, path), size };
}

/** Reads a file and replaces its content within one turn. If `edit` gives nothing, the file is left untouched. */
export function editFile(call: CallWith, path: string, edit: (bytes: Buffer) => Promise<Content | undefined>) {
  return inTurn(call, [path], async () => {
    const content = await edit(await loadBytes(path));
    const recorder = await recorderOf(call);
    if (!content) return recorder?.note({ kind: "nothing" });
    const target = realPath(path);
    await withRecordedDraft(call, target, async (draft) => {
      await writeDraft(call, draft, content, PRIVATE);
      await replaceContent(recorder, target, await checkFile(target), draft);
    });
  });
}

/** Adds the bytes that `addition` gives for a file of the present size, all or none. Gives the new size. */
export function appendToFile(call: CallWith, path: string, addition: (size: number) => Promise<Buffer>) {
  return inTurn(call, [path], async () => {
    const existing = (await lstatOrNothing(path)) && (await checkFile(path));
    const bytes = await addition(existing?.size ?? 0);
    const recorder = await recorderOf(call);
    await addFolders(recorder, dirname(path));
    const target = realPath(path);
    if (!existing) await addEmptyFile(recorder, target);
    await append(recorder, target, bytes, () => addBytes(path, existing?.size, bytes));
    return (await stat(osPath(path))).size;
  });
}

async function addBytes(path: string, sizeBefore: number | undefined, bytes: Buffer): Promise<void> {
  const file = await open(osPath(path), "a");
  let written = 0;
  try {
    while (written < bytes.length) written += (await file.write(bytes, written)).bytesWritten;
  } catch (error) {
    const isTakenBack = written === 0 || (await takeBack(path, sizeBefore, written));
    throw new CallFailure(`Cannot add to ${path}: ${messageOf(error)}.`, {
      suggestion: isTakenBack ? "Nothing was added. Check that the disk has room." : "A part of it was added.",
      outcomeUnknown: !isTakenBack,
    });
  } finally {
    await file.close();
  }
}

/** Removes a partial addition, unless another program has also added to the file since. */
async function takeBack(path: string, sizeBefore: number | undefined, written: number): Promise<boolean> {
  try {
    const file = await open(osPath(path), "r+");
    try {
      if ((await file.stat()).size !== (sizeBefore ?? 0) + written) return false;
      await (sizeBefore === undefined ? rm(osPath(path)) : file.truncate(sizeBefore));
      return true;
    } finally {
      await file.close();
    }
  } catch {
    return false;
  }
}

export async function makeFolder(call: CallWith, path: string): Promise<void> {
  const recorder = await recorderOf(call);
  const wasMissing = await inTurn(call, [path], () => addFolders(recorder, path));
  if (!wasMissing) recorder?.note({ kind: "nothing" });
}

/** Copies a file or a folder. If `from` is a link, it copies what the link points to. */
export async function copyPath(
  call: CallWith<{ overwrite?: boolean; keepsTime?: boolean }>,
  from: string,
  to: string,
): Promise<void> {
  const isFolder = (await stat(osPath(from))).isDirectory();
  if (!isFolder) await checkFile(from);
  else if (await lstatOrNothing(to)) throw folderInTheWay(to);
  const options = { preserve: call.args.keepsTime ?? false, signal: call.signal };
  await createThroughDraft(call, to, (draft) => inTurn(call, [from], () => copyTree(realPath(from), draft, options)));
}

export function movePath(call: OverwritingCall, from: string, to: string): Promise<void> {
  return inTurn(call, [from, to], async () => {
    const source = await lstat(osPath(from));
    const existing = await lstatOrNothing(to);
    const isSameFile = existing?.ino === source.ino && existing.dev === source.dev;
    if (existing) {
      const options = { isSameFile, overwrite: call.args.overwrite };
      checkMoveOnto({ path: from, type: typeOf(source) }, { path: to, type: typeOf(existing) }, options);
    }
    const recorder = await recorderOf(call);
    await addFolders(recorder, dirname(to));
    await move(call, recorder, from, to, existing !== undefined && !isSameFile);
  });
}

/** Deletes a file, a link or an empty folder, and with `recursive` any folder. */
export function deletePath(call: CallWith, path: string, recursive: boolean): Promise<void> {
  return inTurn(call, [path], async () => {
    const isFolder = (await lstat(osPath(path))).isDirectory();
    // This fails, with the system's own reason.
    if (isFolder && !recursive && readFolder(path).length > 0) return rmdir(osPath(path));
    await remove(call, await recorderOf(call), path);
  });
}

/** Sets the mode of a file or a folder, and says whether it differed. As chmod does, it follows a link. */
export function setMode(call: CallWith, path: string, mode: number): Promise<boolean> {
  return inTurn(call, [path], async () => {
    const before = statSync(osPath(path)).mode & MODE_BITS;
    const recorder = await recorderOf(call);
    if (before === mode) recorder?.note({ kind: "nothing" });
    else await changeMode(recorder, realPath(path), mode);
    return before !== mode;
  });
}

/** Makes a link at `path`. If the call says `overwrite`, it takes the place of a file or another link. */
export function makeLink(call: OverwritingCall, path: string, link: Link): Promise<void> {
  return inTurn(call, link.hard ? [path, link.target] : [path], async () => {
    const source = link.hard ? await checkFile(link.target) : undefined;
    const existing = await lstatOrNothing(path);
    if (existing) {
      const isSameFile = existing.ino === source?.ino && existing.dev === source.dev;
      checkLinkOnto({ path, type: typeOf(existing) }, { isSameFile, overwrite: call.args.overwrite });
    }
    // The target may be named through the very link that is about to be replaced.
    const resolved = link.hard ? { ...link, target: realPath(link.target) } : link;
    const recorder = await recorderOf(call);
    await addFolders(recorder, dirname(path));
    if (existing) {
      // The link is tried under another name first, so that a disk which refuses it costs nothing.
      await withRecordedDraft(call, path, (draft) => addLink(undefined, draft, resolved));
      await remove(call, recorder, path);
    }
    await addLink(recorder, path, resolved);
  });
}

function writeDraft({ signal }: CallWith, draft: string, content: Content, mode: number | undefined): Promise<void> {
  return pipeline(content, createWriteStream(osPath(draft), { flags: "wx", mode, flush: true }), { signal });
}

/**
 * Has `build` make a draft, puts it in place, and gives its size. Only the last part takes the turn, so that a slow
 * download holds up nobody. The draft of a replacement must be private, since the file that it replaces may be.
 */
async function createThroughDraft(
  call: OverwritingCall,
  path: string,
  build: (draft: string, isReplacement: boolean) => Promise<void>,
): Promise<number> {
  const { overwrite = false } = call.args;
  const isReplacement = (await lstatOrNothing(path)) !== undefined;
  if (isReplacement && !overwrite) throw alreadyThere(path);
  if (isReplacement) await checkFile(path);
  const target = isReplacement ? realPath(path) : path;
  const recorder = await recorderOf(call);
  await addFolders(recorder, dirname(target));
  return withRecordedDraft(call, target, async (draft) => {
    await build(draft, isReplacement);
    const built = await lstat(osPath(draft));
    await inTurn(call, [target], async () => {
      const replaces = overwrite && built.isFile() && (await lstatOrNothing(target));
      if (replaces) await replaceContent(recorder, realPath(target), await checkFile(target), draft);
      else await addFrom(call, recorder, draft, target);
    });
    return built.size;
  });
}
