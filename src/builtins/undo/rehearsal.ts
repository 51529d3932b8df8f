// Goes through an undo in memory, so that it can be refused before anything is changed, and shown.
import { accessSync, constants } from "node:fs";
import type { Value } from "../../core/value.ts";
import type { Session } from "../../drivers/session.ts";
import { osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import type { FileChange } from "../../plan/preview.ts";
import { pathFrom } from "../files/inspect.ts";
import { showMode } from "../files/modes.ts";
import { checkPaths, checkRepository } from "./access.ts";
import type { UndoAhead } from "./git-change.ts";
import { type Entry, isPathEntry, type PathChange, pathsOf } from "./journal.ts";
import { copyOf, type Finding, judge, rehearseReversal } from "./judge.ts";
import { PathSet } from "./path-set.ts";
import { Tree, type TreeNode } from "./tree.ts";

/** Why a change will not be taken back: later work is in the way, or nothing is kept for it. */
export interface Obstacle {
  status: "blocked" | "lost";
  reason: string;
}

/** Give it the changes in the order in which they will be taken back. */
export class Rehearsal implements UndoAhead {
  readonly #session: Session;
  /** The job's folder with its links followed, as recorded paths have theirs. */
  readonly #folder: string;
  readonly #tree = new Tree();
  readonly #changed = new PathSet();
  /** What is changed by steps that cannot be rehearsed. */
  readonly #rewritten = new PathSet();
  readonly #staying = { lost: new PathSet(), blocked: new PathSet() };
  #changes: FileChange[] = [];
  /** The bytes that the undo deletes or replaces, and so will keep in its turn. */
  displacedBytes = 0;

  constructor(session: Session) {
    this.#session = session;
    this.#folder = realPath(session.cwd);
  }

  willChange(path: string): boolean {
    return this.#changed.covers(path);
  }

  rewrites(paths: string[]): void {
    this.#rewritten.add(paths);
  }

  /** Takes a change back in memory, or says what is in the way. It throws if the policy forbids a path. */
  async reverse(entry: Entry): Promise<Obstacle | undefined> {
    const { change } = entry;
    if (isPathEntry(entry)) return this.#reverseFiles(entry);
    if (change.kind === "git") return this.#reverseGit(change.change);
    return change.kind === "irreversible" ? { status: "lost", reason: change.reason } : undefined;
  }

  #reverseFiles(entry: Entry<PathChange>): Obstacle | undefined {
    const paths = pathsOf(entry.change);
    checkPaths(this.#session, paths);
    const judged = judge(entry, this.#tree);
    const isForLater = judged.status !== "lost" && this.#rewritten.overlaps(paths);
    const obstacle = isForLater ? undefined : this.#obstacleOf(judged, paths);
    if (obstacle) {
      this.#staying[obstacle.status].add(paths);
      return obstacle;
    }
    if (isForLater || judged.status === "ready") this.#changes.push(this.#describe(entry));
    if (isForLater) this.#rewritten.add(paths);
    else rehearseReversal(entry, judged, this.#tree);
    if (entry.change.kind === "mode") this.#leaveIfClosed(entry.change.path);
    this.#changed.add(paths);
    return undefined;
  }

  /** What a job has closed to this user can be looked into only once the undo has really opened it again. */
  #leaveIfClosed(path: string): void {
    const node = this.#tree.get(path);
    if (!node?.source || canLookInto(node)) return;
    this.#rewritten.add([path]);
    if (node.type === "folder") node.source = "";
  }

  /** Ask after `reverse`. A file that was deleted and comes back from another disk has lost its hard links. */
  whatStaysOf({ change }: Entry): string | undefined {
    if (!("inode" in change) || !change.inode || this.#tree.get(change.path)?.inode === change.inode) return undefined;
    return `the hard links that ${this.nameOf(change.path)} had keep the change`;
  }

  /** For a change whose step has an `undo` of its own, which is trusted to do the same. */
  assumeReversed(entry: Entry<PathChange>): void {
    const judged = judge(entry, this.#tree);
    if (judged.status === "ready" || judged.status === "undone") rehearseReversal(entry, judged, this.#tree);
    else this.#rewritten.add(pathsOf(entry.change));
    this.#changed.add(pathsOf(entry.change));
  }

  async #reverseGit(change: Value): Promise<Obstacle | undefined> {
    checkRepository(this.#session);
    const { checkGitChange } = await import("../git/undo.ts");
    const reason = await checkGitChange(this.#session, change, this);
    return reason === undefined ? undefined : { status: "blocked", reason };
  }

  /** What the reversals since the last call do to files, with one entry for a file that several of them change. */
  takeChanges(): FileChange[] {
    const merged: (FileChange | undefined)[] = [];
    const lastIndex = new Map<string, number>();
    for (const change of this.#changes) {
      const index = lastIndex.get(change.path);
      const earlier = index === undefined ? undefined : merged[index];
      const isSameFile = earlier && [earlier, change].every(isOfContent);
      if (isSameFile && index !== undefined) merged[index] = combine(earlier, change);
      else lastIndex.set(change.path, merged.push(change) - 1);
      if (change.to) lastIndex.delete(change.to);
    }
    this.#changes = [];
    return merged.filter((change) => change !== undefined);
  }

  /** A path from the job's folder, if it is inside. */
  nameOf(path: string): string {
    return pathFrom(this.#folder, path);
  }

  #obstacleOf(finding: Finding, paths: string[]): Obstacle | undefined {
    if (finding.status === "ready") return undefined;
    const name = this.nameOf(paths[0] as string);
    if (finding.status === "lost") return { status: "lost", reason: `${name} was not kept: ${finding.reason}` };
    // What the job itself did afterwards, and stays, is not later work.
    if (finding.status === "blocked" && this.#staying.lost.overlaps(paths)) {
      return { status: "lost", reason: `the job changed ${name} again, and that cannot be undone` };
    }
    if (finding.status === "blocked") {
      return { status: "blocked", reason: `${this.nameOf(finding.path)} ${finding.problem}` };
    }
    const waitsForBlocked = this.#staying.blocked.overlaps(paths);
    return waitsForBlocked ? { status: "blocked", reason: `a later change to ${name} is blocked` } : undefined;
  }

  /** What taking a change back does, told before the tree has changed. */
  #describe(entry: Entry<PathChange>): FileChange {
    const { change } = entry;
    const path = this.nameOf(change.path);
    const present = this.#tree.get(change.kind === "moved" ? change.to : change.path);
    const copy = copyOf(entry, this.#tree);
    const sizeOf = (node: typeof present) => {
      const { bytes = 0, files = 0 } = node ? this.#tree.measure(node) : {};
      return node?.type === "folder" ? { bytes, files } : { bytes };
    };
    switch (change.kind) {
      case "added": {
        const size = sizeOf(present);
        this.displacedBytes += size.bytes;
        return { path, change: "deleted", ...size };
      }
      case "deleted":
        return { path, change: "added", ...sizeOf(copy) };
      case "moved":
        return { path: this.nameOf(change.to), change: "moved", to: path, ...sizeOf(present) };
      case "unlinked":
        return {
          path,
          change: "added",
          link: this.nameOf(change.original),
          ...sizeOf(this.#tree.get(change.original)),
        };
      case "mode": {
        const mode = { from: showMode(change.mode), to: showMode(change.before) };
        return { path, change: "modified", mode, ...(present?.type === "folder" && { files: 0 }) };
      }
      case "replaced":
        this.displacedBytes += present?.size ?? 0;
        return { path, change: "modified", ...sizeOf(copy) };
      case "appended":
        this.displacedBytes += change.length;
        return { path, change: "modified", bytes: change.size };
      case "truncated":
        return { path, change: "modified", bytes: change.size + (copy?.size ?? 0) };
    }
  }
}

const isOfContent = ({ change, files, mode }: FileChange) => change !== "moved" && files === undefined && !mode;

function canLookInto({ source, type }: TreeNode): boolean {
  try {
    accessSync(osPath(source), type === "folder" ? constants.R_OK | constants.X_OK : constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Two changes to one file as one, or as none if the file comes and goes again. */
function combine(earlier: FileChange, later: FileChange): FileChange | undefined {
  if (earlier.change === "added") return later.change === "deleted" ? undefined : { ...later, change: "added" };
  if (later.change === "deleted") return { ...later, bytes: Math.max(later.bytes ?? 0, earlier.bytes ?? 0) };
  return { ...later, change: "modified" };
}
