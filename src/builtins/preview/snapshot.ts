// A preview looks at the real disk only through `DiskWatch`, which notes how each path stood. Approval looks at the same
// paths in the same way, and compares. So whatever could alter the outcome is covered, and nothing else is.
import { hash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { decodeName, osPath } from "../../home/file-names.ts";
import { type FileType, readFolder, typeOf } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";

/**
 * How much of a path matters, from the least:
 * - `route`: other paths lead through it, so only a link or a file in its place would alter them;
 * - `entry`: what it is, and all of a file;
 * - `listing`: that, and for a folder each of the entries directly in it.
 */
const DEPTHS = ["route", "entry", "listing"] as const;
export type Depth = (typeof DEPTHS)[number];

export type DiskSnapshot = {
  takenAt: number;
  /** By folder, so that a long path is stored once. A depth is its place in `DEPTHS`. */
  folders: { path: string; entries: [name: string, depth: number, digest: string][] }[];
};

/** What is at a path on the real disk. */
export interface RealEntry {
  type: FileType | "missing";
  size: number;
  mode: number;
  uid?: number;
  /** The same for all the names of one file. */
  inode?: string;
  linkTarget?: string;
  /** It differs after any change to the entry itself. */
  state: string;
}

const MISSING: RealEntry = { type: "missing", size: 0, mode: 0, state: "missing" };
const DIGEST_LENGTH = 12;
/** How long a file system's clock may stand still: a few milliseconds on most, and two seconds on FAT. */
const CLOCK_TICK_MS = { fine: 50, coarse: 2000 };
const MAX_HASHED_BYTES = 4e6;

export class DiskWatch {
  readonly #takenAt: number;
  readonly #entries = new Map<string, RealEntry>();
  readonly #listings = new Map<string, string[]>();
  readonly #depths = new Map<string, number>();

  constructor(takenAt = Date.now()) {
    this.#takenAt = takenAt;
  }

  /** The path has no link among its folders. Each is looked at once, so the whole preview sees one state of it. */
  entry(path: string): RealEntry {
    let entry = this.#entries.get(path);
    if (!entry) {
      entry = this.#look(path);
      this.#entries.set(path, entry);
    }
    return entry;
  }

  /** The names in a folder. There are none if it is missing. */
  names(folder: string): string[] {
    let names = this.#listings.get(folder);
    if (!names) {
      names = this.entry(folder).type === "folder" ? readFolder(folder).map(({ name }) => name) : [];
      this.#listings.set(folder, names);
    }
    return names;
  }

  /** Puts a path in the snapshot. */
  watch(path: string, depth: Depth): void {
    this.#depths.set(path, Math.max(DEPTHS.indexOf(depth), this.#depths.get(path) ?? 0));
  }

  async snapshot(signal: AbortSignal): Promise<DiskSnapshot> {
    const listing = DEPTHS.indexOf("listing");
    const folders = new Map<string, DiskSnapshot["folders"][number]>();
    for (const [path, depth] of this.#depths) {
      const parent = dirname(path);
      const isCoveredByParent = depth < listing && this.#depths.get(parent) === listing;
      if (isCoveredByParent) continue;
      await pace(signal);
      const folder = folders.get(parent) ?? { path: parent, entries: [] };
      folder.entries.push([basename(path), depth, this.digest(path, DEPTHS[depth])]);
      folders.set(parent, folder);
    }
    return { takenAt: this.#takenAt, folders: [...folders.values()] };
  }

  digest(path: string, depth: Depth | undefined): string {
    return hash("sha256", this.#describe(path, depth), "base64url").slice(0, DIGEST_LENGTH);
  }

  #describe(path: string, depth: Depth | undefined): string {
    try {
      const { type, state } = this.entry(path);
      // A write makes the folders that it lacks, so it does not matter whether they are there yet.
      if (depth === "route" && type !== "link") return type === "folder" || type === "missing" ? "open" : "blocked";
      if (depth !== "listing") return state;
      return JSON.stringify([state, this.names(path).map((name) => [name, this.entry(join(path, name)).state])]);
    } catch (error) {
      return `unreadable: ${(error as NodeJS.ErrnoException).code}`;
    }
  }

  #look(path: string): RealEntry {
    const stats = lstatSync(osPath(path), { throwIfNoEntry: false });
    if (!stats) return MISSING;
    const { ino, dev, mode, uid, size, mtimeMs, ctimeMs } = stats;
    const type = typeOf(stats);
    const inode = `${dev}:${ino}`;
    const facts = { type, size, mode, uid, inode };
    // A folder's times change with every sibling that appears in it.
    if (type === "folder") return { ...facts, state: `folder ${mode}` };
    if (type === "link") {
      const linkTarget = decodeName(readlinkSync(osPath(path), "buffer"));
      return { ...facts, linkTarget, state: `link to ${linkTarget}` };
    }
    // A program can put a file's size and mtime back as they were, but not its ctime.
    const state = `${ino} ${mode} ${size} ${mtimeMs} ${ctimeMs} ${this.#hashIfRecent(path, stats)}`;
    return { ...facts, state };
  }

  /** Two writes within one tick of the clock leave the same ctime, so the content of a file that new counts too. */
  #hashIfRecent(path: string, stats: Stats): string {
    const tick = stats.ctimeMs % 1000 === 0 ? CLOCK_TICK_MS.coarse : CLOCK_TICK_MS.fine;
    const isRecent = stats.ctimeMs > this.#takenAt - tick;
    if (!isRecent || !stats.isFile() || stats.size > MAX_HASHED_BYTES) return "";
    try {
      return hash("sha256", readFileSync(osPath(path)));
    } catch {
      // A file that cannot be read can still be moved or deleted.
      return "";
    }
  }
}

/** The absolute paths that are no longer as they were at the preview. A folder stands for the entries directly in it. */
export async function changedOnDisk(snapshot: DiskSnapshot): Promise<string[]> {
  const { signal } = new AbortController();
  const now = new DiskWatch(snapshot.takenAt);
  const changed: string[] = [];
  for (const folder of snapshot.folders) {
    for (const [name, depth, digest] of folder.entries) {
      await pace(signal);
      const path = join(folder.path, name);
      if (now.digest(path, DEPTHS[depth]) !== digest) changed.push(path);
    }
  }
  return changed;
}
