// Turns what differs after a script's run into a list of changes, in an order in which they can be made.

import { dirname } from "node:path";
import { defaultMode, PERMISSION_BITS } from "../files/modes.ts";
import type { Differences } from "./differences.ts";
import { contentHash, type Entry, isClosed, linkTargetOf } from "./entries.ts";
import { MoveFinder } from "./moves.ts";

/** Its paths are from the working folder. With `replaces`, something is at the path already. */
export type ScriptChange =
  | { kind: "delete"; path: string }
  | { kind: "folder"; path: string }
  | { kind: "move"; path: string; to: string }
  /** The content is in the upper layer, at the same path. It may be a new folder, with all that it holds. */
  | { kind: "write"; path: string; replaces: boolean }
  | { kind: "link"; path: string; replaces: boolean; target: string; hard?: boolean }
  | { kind: "mode"; path: string; mode: number };

/** What a script did on its overlay. */
export interface OverlayRun {
  /** The working folder, with its links followed. */
  cwd: string;
  /** By the disk's own clock, in milliseconds. */
  startedAt: number;
  changes: ScriptChange[];
  /** One of the paths that it changes under .git/ or .behest/, if there is any. */
  protectedPath?: string;
}

const OWNER_CHANGES_ENTRIES = 0o300;

export const hasOtherNames = ({ type, stats }: Entry): boolean => type === "file" && stats.nlink > 1n;

class ChangeList {
  readonly #signal: AbortSignal;
  readonly #moves: MoveFinder;
  readonly #moved = new Set<Entry>();
  /** For each file of the upper layer that has several names, the one that the others become hard links to. */
  readonly #firstNames = new Map<bigint, string>();
  /** For each file of the upper layer that is an unchanged copy, the inode of the real file. */
  readonly #originals = new Map<bigint, bigint>();
  /** The changes, in groups that are made in this order. */
  readonly #stages = {
    openFolders: [] as ScriptChange[],
    makeWay: [] as ScriptChange[],
    folders: [] as ScriptChange[],
    moves: [] as ScriptChange[],
    deletions: [] as ScriptChange[],
    content: [] as ScriptChange[],
    hardLinks: [] as ScriptChange[],
    modes: [] as ScriptChange[],
  };

  constructor(gone: Entry[], signal: AbortSignal) {
    this.#signal = signal;
    this.#moves = new MoveFinder(gone, signal);
  }

  async build({ gone, displaced, added, kept }: Differences): Promise<ScriptChange[]> {
    const stages = this.#stages;
    const rewritten: Differences["kept"] = [];
    for (const pair of kept) {
      const { before, after } = pair;
      const isKept = !this.#isNewHardLink(before, after) && (await this.#hasSameContent(before, after));
      if (isKept) this.#keep(before, after);
      else rewritten.push(pair);
    }
    stages.makeWay = displaced.map(({ path }) => ({ kind: "delete", path }));
    for (const { before, after } of rewritten) {
      // New content would reach the file's other names too, which the script did not see change and no preview lists.
      if (hasOtherNames(before)) stages.makeWay.push({ kind: "delete", path: before.path });
      this.#put(after, hasOtherNames(before) ? undefined : before);
    }
    for (const entry of added) await this.#add(entry);
    stages.deletions = gone.filter((entry) => !this.#moved.has(entry)).map(({ path }) => ({ kind: "delete", path }));
    // A folder's mode may shut out its own user, so those inside it, which have longer paths, come first.
    stages.modes.sort((a, b) => b.path.length - a.path.length);
    return Object.values(stages).flat();
  }

  /** Whether the script made this name a hard link to another file, which may have had the very same content. */
  #isNewHardLink(before: Entry, after: Entry): boolean {
    const original = this.#originals.get(after.stats.ino);
    return original !== undefined && original !== before.stats.ino;
  }

  /** A file that was only touched counts as changed, since giving it new content is how it gets its new time. */
  async #hasSameContent(before: Entry, after: Entry): Promise<boolean> {
    if (after.type === "folder") return true;
    if (after.type === "link") return linkTargetOf(before) === linkTargetOf(after);
    if (before.stats.size !== after.stats.size || before.stats.mtimeNs !== after.stats.mtimeNs) return false;
    return (await contentHash(before, this.#signal)) === (await contentHash(after, this.#signal));
  }

  #keep(before: Entry, { path, type, mode, stats }: Entry): void {
    if (type === "file" && !this.#firstNames.has(stats.ino)) {
      this.#firstNames.set(stats.ino, path);
      this.#originals.set(stats.ino, before.stats.ino);
    }
    if (before.mode === mode) return;
    const opensFolder = type === "folder" && (mode & ~before.mode & OWNER_CHANGES_ENTRIES) !== 0;
    this.#stages[opensFolder ? "openFolders" : "modes"].push({ kind: "mode", path, mode });
  }

  async #add(entry: Entry): Promise<void> {
    const { path, type, mode, stats, children } = entry;
    const isHardLink = type === "file" && this.#firstNames.has(stats.ino);
    const source = isHardLink ? undefined : await this.#moves.sourceOf(entry);
    if (source) {
      this.#moved.add(source);
      this.#firstNames.set(stats.ino, path);
      this.#stages.moves.push({ kind: "move", path: source.path, to: path });
    } else if (children) {
      this.#stages.folders.push({ kind: "folder", path });
      if (mode !== defaultMode("folder")) this.#stages.modes.push({ kind: "mode", path, mode });
      for (const child of children.values()) await this.#add(child);
    } else if (type !== "whiteout") this.#put(entry);
  }

  /** Gives a path the file or the link that the script left there. */
  #put(entry: Entry, before?: Entry): void {
    const { path, type, mode, stats } = entry;
    const { content, hardLinks, modes } = this.#stages;
    const replaces = before !== undefined;
    const firstName = this.#firstNames.get(stats.ino);
    if (type === "link") content.push({ kind: "link", path, replaces, target: linkTargetOf(entry) });
    else if (firstName) hardLinks.push({ kind: "link", path, replaces, target: firstName, hard: true });
    else {
      this.#firstNames.set(stats.ino, path);
      content.push({ kind: "write", path, replaces });
      // A file that is replaced keeps its mode, and a new one has that of its source. A setuid bit is always shown.
      const hasItsMode = before ? before.mode === mode : !isClosed(entry) && mode === (mode & PERMISSION_BITS);
      if (!hasItsMode) modes.push({ kind: "mode", path, mode });
    }
  }
}

export const changesOf = (differences: Differences, signal: AbortSignal): Promise<ScriptChange[]> =>
  new ChangeList(differences.gone, signal).build(differences);

/** The paths that a change gives something to or takes something from. */
export const pathsOf = (change: ScriptChange): string[] =>
  change.kind === "move" ? [change.path, change.to] : [change.path];

/** Whether the changes leave all that was there before as it is. */
export function onlyAdd(changes: ScriptChange[]): boolean {
  const isAddition = (change: ScriptChange) => change.kind === "folder" || ("replaces" in change && !change.replaces);
  const added = new Set(changes.filter(isAddition).map(({ path }) => path));
  return changes.every((change) => isAddition(change) || (change.kind === "mode" && added.has(change.path)));
}

export const withFoldersAround = (path: string): string[] =>
  path === "." ? [] : [path, ...withFoldersAround(dirname(path))];
