// Whether one change can be taken back, given the files as they are, and what taking it back does to them.
import { PERMISSION_BITS } from "../files/modes.ts";
import { type Entry, type PathChange, pathsOf, wasInterrupted } from "./journal.ts";
import { EMPTY_FILE, HEAD_BYTES, hashOfRange, readRange, type Tree, type TreeNode } from "./tree.ts";

/** `leftover` is a path that a crash left behind, which is to be removed first. */
export type Finding =
  | { status: "ready"; leftover?: string }
  /** The files are as they were before the change. */
  | { status: "undone"; leftover?: string }
  /** Later work at `path` is in the way. `problem` follows the path in a sentence. */
  | { status: "blocked"; path: string; problem: string }
  /** What it deleted or replaced is not there to be given back. */
  | { status: "lost"; reason: string };

type EntryOf<Kind> = Entry<Extract<PathChange, { kind: Kind }>>;

/** The system writes in whole pages, so that is where a kill cuts a write short. */
const PAGE_BYTES = 4096;
const CHUNK_BYTES = 2 ** 20;

const READY: Finding = { status: "ready" };
const UNDONE: Finding = { status: "undone" };
const COPY_GONE: Finding = { status: "lost", reason: "its copy is gone" };

const changedAt = (path: string, node: TreeNode | undefined): Finding => ({
  status: "blocked",
  path,
  problem: node ? "has changed since" : "has been deleted or moved since",
});
const takenAt = (path: string): Finding => ({ status: "blocked", path, problem: "exists again" });

/** The copy that an entry kept, if it is still there. */
export function copyOf({ journal, change }: Entry<PathChange>, tree: Tree): TreeNode | undefined {
  const name = "kept" in change ? change.kept.copy : undefined;
  return name ? tree.load(journal.copyPath(name)) : undefined;
}

export function judge(entry: Entry<PathChange>, tree: Tree): Finding {
  const { change } = entry;
  if ("kept" in change && change.kept.lost !== undefined) return { status: "lost", reason: change.kept.lost };
  for (const path of pathsOf(change)) {
    // A link in a folder's place would lead the restored file somewhere else.
    const obstacle = tree.obstacleAbove(path);
    if (obstacle) return { status: "blocked", path: obstacle, problem: "is no longer a folder" };
  }
  const finding = judgeByKind(entry, tree);
  if (finding.status !== "ready" || !hasCopyChanged(entry, tree)) return finding;
  const problem = "has changed since it was kept, through a hard link or a program that had it open";
  return { status: "blocked", path: change.path, problem };
}

function hasCopyChanged(entry: Entry<PathChange>, tree: Tree): boolean {
  const { change } = entry;
  const stamp = "kept" in change && change.kept.lost === undefined ? change.kept.stamp : undefined;
  const copy = stamp && copyOf(entry, tree);
  return Boolean(copy && tree.stamp(copy) !== stamp);
}

function judgeByKind(entry: Entry<PathChange>, tree: Tree): Finding {
  const { change } = entry;
  switch (change.kind) {
    case "added":
      return judgeAdded({ ...entry, change }, tree);
    case "deleted":
      return judgeDeleted({ ...entry, change }, tree);
    case "replaced":
      return judgeReplaced({ ...entry, change }, tree);
    case "moved":
      return judgeMoved({ ...entry, change }, tree);
    case "unlinked":
      return judgeUnlinked({ ...entry, change }, tree);
    case "mode":
      return judgeMode({ ...entry, change }, tree);
    case "appended":
      return judgeAppended({ ...entry, change }, tree);
    case "truncated":
      return judgeTruncated({ ...entry, change }, tree);
  }
}

/** A rename that cannot use a hard link holds its name with an empty file first. */
const isPlaceholder = (entry: Entry, node: TreeNode, tree: Tree): boolean =>
  wasInterrupted(entry) && node.type === "file" && tree.fingerprint(node) === EMPTY_FILE;

const isSame = (a: TreeNode, b: TreeNode, tree: Tree): boolean => tree.fingerprint(a) === tree.fingerprint(b);

function judgeAdded(entry: EntryOf<"added">, tree: Tree): Finding {
  const { path, after } = entry.change;
  const node = tree.get(path);
  if (!node) return UNDONE;
  if (tree.fingerprint(node) === after || (!entry.outcome && isPlaceholder(entry, node, tree))) return READY;
  if (node.type !== "folder") return changedAt(path, node);
  return { status: "blocked", path, problem: "holds files that are new or changed since" };
}

function judgeDeleted(entry: EntryOf<"deleted">, tree: Tree): Finding {
  const { path } = entry.change;
  const [node, copy] = [tree.get(path), copyOf(entry, tree)];
  // The rename into the store never happened, or the one out of it did.
  if (!copy) return node && wasInterrupted(entry) ? UNDONE : COPY_GONE;
  if (!node) return READY;
  if (isSame(node, copy, tree)) return UNDONE;
  return entry.reversal && isPlaceholder(entry, node, tree) ? { status: "ready", leftover: path } : takenAt(path);
}

function judgeReplaced(entry: EntryOf<"replaced">, tree: Tree): Finding {
  const { path, after } = entry.change;
  const [node, copy] = [tree.get(path), copyOf(entry, tree)];
  if (!copy) return entry.reversal ? UNDONE : COPY_GONE;
  if (node?.type !== "file") return changedAt(path, node);
  if (tree.fingerprint(node) === after) return READY;
  if (isSame(node, copy, tree)) return wasInterrupted(entry) ? READY : UNDONE;
  const isHalfRewritten = [entry, entry.journal.reversalOf(entry)].some((one) => isHalfWritten(one, node, tree));
  return isHalfRewritten ? READY : changedAt(path, node);
}

/** Whether a crash stopped this entry's rewriting in place: each byte of the file is then the old one or the new. */
function isHalfWritten(entry: Entry | undefined, node: TreeNode, tree: Tree): boolean {
  const change = entry?.change;
  if (!entry || entry.outcome || change?.kind !== "replaced" || !change.spare) return false;
  const [old, spare] = [copyOf({ ...entry, change }, tree), tree.load(change.spare)];
  if (!old || !spare) return false;
  if (node.size < Math.min(old.size, spare.size) || node.size > Math.max(old.size, spare.size)) return false;
  for (let start = 0; start < node.size; start += CHUNK_BYTES) {
    const end = Math.min(start + CHUNK_BYTES, node.size);
    const [now, before, wanted] = [node, old, spare].map((one) => readRange(one, start, end)) as [
      Buffer,
      Buffer,
      Buffer,
    ];
    if (now.equals(before) || now.equals(wanted)) continue;
    if (!now.every((byte, index) => byte === before[index] || byte === wanted[index])) return false;
  }
  return true;
}

function judgeMoved(entry: EntryOf<"moved">, tree: Tree): Finding {
  const { path, to, after } = entry.change;
  const [source, target] = [tree.get(path), tree.get(to)];
  const isWhatMoved = (node: TreeNode) => tree.fingerprintForMove(node) === after;
  if (!target) return source && (wasInterrupted(entry) || isWhatMoved(source)) ? UNDONE : changedAt(to, target);
  // On a disk that ignores letter case, both names may be the one file.
  const onlyChangedCase = source?.inode === target.inode && path.toLowerCase() === to.toLowerCase();
  if (!source || onlyChangedCase) return isWhatMoved(target) ? READY : changedAt(to, target);

  // A move gives the new name before it takes the old one away, so a crash can leave both.
  if (wasInterrupted(entry) && isSame(source, target, tree)) return { status: "undone", leftover: to };
  if (entry.reversal && isPlaceholder(entry, source, tree) && isWhatMoved(target)) {
    return { status: "ready", leftover: path };
  }
  if (entry.outcome || entry.reversal || !isWhatMoved(source)) return takenAt(path);
  return isPlaceholder(entry, target, tree) ? { status: "undone", leftover: to } : UNDONE;
}

function judgeUnlinked(entry: EntryOf<"unlinked">, tree: Tree): Finding {
  const { path, original, after } = entry.change;
  const [node, file] = [tree.get(path), tree.get(original)];
  if (node) return node.inode === file?.inode ? UNDONE : takenAt(path);
  return file && tree.fingerprint(file) === after ? READY : changedAt(original, file);
}

function judgeMode(entry: EntryOf<"mode">, tree: Tree): Finding {
  const { path, before, mode } = entry.change;
  const node = tree.get(path);
  if (!node || node.type === "link") return changedAt(path, node);
  if (node.mode === before) return UNDONE;
  // The system may drop a setuid or setgid bit by itself, so only the permissions tell of later work.
  if ((node.mode & PERMISSION_BITS) === (mode & PERMISSION_BITS)) return READY;
  return { status: "blocked", path, problem: "has been given other permissions since" };
}

function judgeAppended(entry: EntryOf<"appended">, tree: Tree): Finding {
  const { path, size, length, hash, head } = entry.change;
  const node = tree.get(path);
  if (node?.type !== "file") return !node && !entry.outcome ? UNDONE : changedAt(path, node);
  // An undo that was stopped may have cut the file without giving it back its time.
  if (node.size === size) return entry.reversal || length === 0 ? READY : UNDONE;
  if (node.size === size + length && hashOfRange(node, size, node.size) === hash) return READY;
  const mayBeCutShort = !entry.outcome && node.size > size && node.size < size + length && node.size % PAGE_BYTES === 0;
  return mayBeCutShort && hashOfRange(node, size, size + HEAD_BYTES) === head ? READY : changedAt(path, node);
}

function judgeTruncated(entry: EntryOf<"truncated">, tree: Tree): Finding {
  const { path, size } = entry.change;
  const [node, tail] = [tree.get(path), copyOf(entry, tree)];
  if (!tail) return COPY_GONE;
  if (node?.type !== "file") return changedAt(path, node);
  if (node.size === size) return READY;
  const regained = node.size - size;
  const hasStartOfTail =
    regained > 0 && regained <= tail.size && hashOfRange(node, size, node.size) === hashOfRange(tail, 0, regained);
  if (hasStartOfTail && wasInterrupted(entry)) return READY;
  return hasStartOfTail && regained === tail.size ? UNDONE : changedAt(path, node);
}

/** What a crash may have left beside a file that this change, or an undo of it, was rewriting in place. */
export const sparesOf = (entry: Entry): string[] =>
  [entry.change, entry.journal.reversalOf(entry)?.change].flatMap((change) =>
    change?.kind === "replaced" && change.spare ? change.spare : [],
  );

/** Does to the tree what restore.ts will do to the files. */
export function rehearseReversal(entry: Entry<PathChange>, finding: Finding, tree: Tree): void {
  if ("leftover" in finding && finding.leftover) tree.set(finding.leftover, undefined);
  const { change } = entry;
  for (const spare of sparesOf(entry)) tree.set(spare, undefined);
  if (finding.status !== "ready") return;
  const node = tree.get(change.path) as TreeNode;
  const copy = copyOf(entry, tree) as TreeNode;
  switch (change.kind) {
    case "added":
      tree.set(change.path, undefined);
      break;
    case "deleted":
      tree.set(change.path, copy);
      break;
    case "moved": {
      const moved = tree.get(change.to);
      tree.set(change.to, undefined);
      tree.set(change.path, moved);
      break;
    }
    // These change the node itself, which the file's other names share.
    case "unlinked":
      tree.set(change.path, tree.get(change.original));
      break;
    case "mode":
      node.mode = change.before;
      break;
    case "replaced":
      Object.assign(node, { ...copy, inode: node.inode, tails: undefined });
      break;
    case "appended":
      while ((node.tails?.at(-1)?.at ?? -1) >= change.size) node.tails?.pop();
      Object.assign(node, { size: change.size, mtime: change.mtime });
      break;
    case "truncated":
      node.tails ??= [];
      node.tails.push({ source: copy.source, at: change.size });
      Object.assign(node, { size: change.size + copy.size, mtime: change.mtime });
      break;
  }
}
