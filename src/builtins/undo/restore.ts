// Takes one change to files back. Each reversal is an ordinary recorded change, so that an undo can be undone.
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, lstat, readFile, rm, rmdir, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";
import { copyTree, microseconds, setTime } from "../files/copy-tree.ts";
import { withRecordedDraft } from "../files/drafts.ts";
import * as recorded from "../files/recorded.ts";
import { inTurn } from "../files/turns.ts";
import { type Entry, type PathChange, pathsOf } from "./journal.ts";
import { type Finding, judge, sparesOf } from "./judge.ts";
import type { Recorder } from "./recorder.ts";
import type { UndoStore } from "./store.ts";
import { EMPTY_FOLDER, Tree } from "./tree.ts";
import { eraseCopy } from "./usage.ts";

/** What the reversals of one step share. */
export interface Restorer {
  call: CallWith;
  store: UndoStore;
  recorder: Recorder | undefined;
}

/** Judges a change once more, during its files' turn, and takes it back unless something is in the way. */
export function restore(restorer: Restorer, entry: Entry<PathChange>): Promise<Finding> {
  const { call, store } = restorer;
  const { journal, change } = entry;
  return inTurn(call, pathsOf(change), async () => {
    const finding = judge(entry, new Tree());
    if (finding.status === "blocked" || finding.status === "lost") return finding;
    if (finding.leftover) await recorded.removeAtOnce(call, finding.leftover);

    const kept = "kept" in change ? change.kept : undefined;
    const copy = kept?.copy ? journal.copyPath(kept.copy) : "";
    // The room of the copy that is given back is free for the copy of what it displaces.
    if (kept && !entry.reversal) store.release(journal, kept);
    const spares = sparesOf(entry);
    if (finding.status === "ready") await reverse(restorer, entry, copy);
    for (const spare of spares) await rm(osPath(spare), { force: true });
    journal.update(entry, { undone: true });
    // Only now, since a part of a copy must never be taken for the whole.
    if (copy) eraseCopy(copy);
    return finding;
  });
}

async function reverse(restorer: Restorer, entry: Entry<PathChange>, copy: string): Promise<void> {
  const { call } = restorer;
  const { journal, change } = entry;
  const { path } = change;
  // Its folder may have been deleted since, and making that again harms nobody's work.
  if (["deleted", "moved", "unlinked"].includes(change.kind))
    await recorded.addFolders(restorer.recorder, dirname(path));
  const recorder = restorer.recorder?.reversing(entry);
  // Even with keeping switched off, the next undo must be able to tell that this one was under way.
  if (!recorder) journal.update(entry, { reversal: [journal.job, 0] });

  switch (change.kind) {
    case "unlinked":
      return recorded.addLink(recorder, path, { target: change.original, hard: true });
    case "added":
      if (change.original && (await recorded.removeHardLink(recorder, path, change.original))) return;
      if (recorder) return recorded.remove(call, recorder, path);
      return change.after === EMPTY_FOLDER ? rmdir(osPath(path)) : recorded.removeAtOnce(call, path);
    case "deleted":
      return recorded.addFrom(call, recorder, copy, path);
    case "moved":
      return recorded.move(call, recorder, change.to, path);
    case "replaced":
      return restoreContent(call, recorder, path, copy);
    case "mode":
      return recorded.changeMode(recorder, path, change.before);
    case "appended":
      return cutAddition(recorder, path, change);
    case "truncated":
      return addAgain(recorder, path, copy, change);
  }
}

async function restoreContent(call: CallWith, recorder: Recorder | undefined, path: string, copy: string) {
  const [present, old] = await Promise.all([lstat(osPath(path)), lstat(copy)]);
  // A crash came between the hard link that kept the file and the rename that would have replaced it.
  const isOwnCopy = present.ino === old.ino && present.dev === old.dev;
  if (isOwnCopy) return;
  const canRename = present.nlink === 1 && present.uid === old.uid && present.gid === old.gid;
  if (canRename) return recorded.replaceWithCopy(call, recorder, path, copy);
  await withRecordedDraft(call, path, async (draft) => {
    await copyTree(copy, draft, { preserve: true, signal: call.signal });
    await recorded.replaceContent(recorder, path, present, draft);
  });
}

/** Only a file's owner may set its time, and the content is what matters. */
const tryToSetTime = (path: string, mtime: number) => setTime(path, mtime).catch(() => {});

async function cutAddition(recorder: Recorder | undefined, path: string, before: { size: number; mtime: number }) {
  const { size } = before;
  const cut = async () => {
    await truncate(osPath(path), size);
    await tryToSetTime(path, before.mtime);
  };
  const present = await lstat(osPath(path), { bigint: true });
  const addedBytes = Number(present.size) - size;
  // An undo that was stopped has cut it already, and has the copy.
  const isFinishing = addedBytes === 0 && recorder?.reverses?.reversal;
  if (!recorder || isFinishing) return cut();
  const kept = recorder.reserve(addedBytes);
  if (kept.copy) {
    const tail = createWriteStream(recorder.copyPath(kept.copy), { mode: 0o600 });
    await pipeline(createReadStream(osPath(path), { start: size }), tail);
  }
  await recorder.record({ kind: "truncated", path, size, mtime: microseconds(present.mtimeNs), kept }, cut);
}

async function addAgain(
  recorder: Recorder | undefined,
  path: string,
  copy: string,
  before: { size: number; mtime: number },
) {
  const bytes = await readFile(copy);
  // A redo that was stopped may have added a part already.
  if ((await lstat(osPath(path))).size > before.size) await truncate(osPath(path), before.size);
  await recorded.append(recorder, path, bytes, async () => {
    await appendFile(osPath(path), bytes);
    await tryToSetTime(path, before.mtime);
  });
}
