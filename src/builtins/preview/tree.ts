// The file system as it will be once the calls so far have been made. It starts as the real one, which is read only as
// far as it is needed, and changes are made to the nodes alone.
import { accessSync, constants } from "node:fs";
import { isAbsolute, join, sep } from "node:path";
import { osPath } from "../../home/file-names.ts";
import { isInside } from "../../home/paths.ts";
import type { FileType } from "../files/inspect.ts";
import { defaultMode, MODE_BITS } from "../files/modes.ts";
import { pace } from "../files/pace.ts";
import { Bytes } from "./bytes.ts";
import type { Depth, DiskWatch, RealEntry } from "./snapshot.ts";

const MAX_LINKS = 40;

/** What all the hard links to one file share. */
export interface FileData {
  bytes: Bytes;
  /** Its mode, if the job has given it one. */
  mode?: number;
  /** The real file that its first content came from. */
  source?: string;
  /** Why its content must not be shown, wherever it is moved or copied to. */
  hidden?: "credentials" | "altered secret";
}

export interface Node {
  type: FileType | "missing";
  /** Where it is on the real disk, which it remembers when it is moved. What the job makes anew has none. */
  origin?: string;
  /** The entries of a folder that have been looked at or changed. The rest are as they are under `origin`. */
  children?: Map<string, Node>;
  /** The mode that the job has given it, unless it is a file. */
  mode?: number;
  linkTarget?: string;
  file?: FileData;
}

/** Where a path leads. */
export interface Place {
  /** With its links followed. */
  path: string;
  node: Node;
  /** The nodes that lead to it, from the root. */
  parents: Node[];
  name: string;
  followedLink: boolean;
  /** Why the system would not get there. */
  failure?: "ENOENT" | "ENOTDIR" | "ELOOP";
}

/** An error as `node:fs` gives it, so that it is explained in the same words. */
export const systemError = (code: string, path: string) => Object.assign(new Error(`${code}: ${path}`), { code, path });

const isRoot = () => process.getuid?.() === 0;

const canHoldEntries = ({ type }: Node) => type === "folder" || type === "missing";

/** The names in a path, as a stack with the first on top. */
function partsOf(path: string, isFromLink: boolean) {
  const names = path.split(sep).filter(Boolean);
  return names.reverse().map((name) => ({ name, isFromLink }));
}

export class Tree {
  readonly #home: string;
  readonly #watch: DiskWatch;
  readonly #root: Node = { type: "folder", origin: sep };
  readonly #filesByInode = new Map<string | undefined, FileData>();
  readonly #writable = new Set<Node>();

  constructor(watch: DiskWatch, home: string) {
    this.#home = home;
    this.#watch = watch;
  }

  /** Follows a path as the system does. With `follows`, that includes a link at its end. */
  find(path: string, { follows, depth = "entry" }: { follows: boolean; depth?: Depth }): Place {
    const remaining = partsOf(path, false);
    let nodes = [this.#root];
    let names: string[] = [];
    let links = 0;
    let failure: Place["failure"];
    for (let part = remaining.pop(); part; part = remaining.pop()) {
      const { name, isFromLink } = part;
      const parent = nodes.at(-1) as Node;
      if (!canHoldEntries(parent)) failure ??= "ENOTDIR";
      if (name === ".." && names.pop() !== undefined) nodes.pop();
      if (name === "." || name === "..") continue;

      const node = this.#child(parent, name);
      const isLast = remaining.length === 0;
      if (node.origin) this.#watch.watch(node.origin, isLast ? depth : "route");
      // Missing folders are made on the way to a new file, but not those that a broken link names.
      if (isFromLink && node.type === "missing") failure ??= "ENOENT";
      const target = follows || !isLast ? node.linkTarget : undefined;
      if (target !== undefined && ++links > MAX_LINKS) failure ??= "ELOOP";
      if (target === undefined || links > MAX_LINKS) {
        nodes.push(node);
        names.push(name);
      } else {
        remaining.push(...partsOf(target, true));
        if (isAbsolute(target)) [nodes, names] = [[this.#root], []];
      }
    }
    const node = nodes.pop() as Node;
    const name = names.at(-1) ?? "";
    return { path: sep + names.join(sep), node, parents: nodes, name, followedLink: links > 0, failure };
  }

  /** A folder's entries in name order. From now on, any change to them stops the approval. */
  list(folder: Node): [string, Node][] {
    const { origin } = folder;
    if (origin) {
      // behest's home changes with the waiting job itself.
      if (!isInside(this.#home, origin)) this.#watch.watch(origin, "listing");
      for (const name of this.#watch.names(origin)) this.#child(folder, name);
    }
    const present = [...(folder.children ?? [])].filter(([, node]) => node.type !== "missing");
    return present.sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** True for two hard links, and for two spellings of a name on a disk that ignores letter case. */
  isSameFile(a: Node, b: Node): boolean {
    if (a.file && a.file === b.file) return true;
    if (!a.origin || !b.origin || b.type === "missing") return false;
    const { inode } = this.#watch.entry(a.origin);
    return inode !== undefined && inode === this.#watch.entry(b.origin).inode;
  }

  /** Puts a node at a place, and makes the folders that lead to it. */
  put(place: Place, node: Node): void {
    this.checkWritable(place);
    for (const parent of place.parents) parent.type = "folder";
    place.parents.at(-1)?.children?.set(place.name, node);
  }

  /** Throws if this user may not add or remove an entry at a place. */
  checkWritable({ parents, path }: Place): void {
    const folder = parents.findLast(({ type }) => type === "folder");
    if (!folder || this.#writable.has(folder)) return;
    this.checkAccess(folder, constants.W_OK, path);
    this.#writable.add(folder);
  }

  modeOf(node: Node): number {
    const mode = (node.file ?? node).mode ?? this.#realEntryOf(node)?.mode ?? defaultMode(node.type);
    return mode & MODE_BITS;
  }

  /** Throws unless this user owns the node. */
  setMode(node: Node, mode: number, path: string): void {
    const owner = this.#realEntryOf(node)?.uid;
    if (!isRoot() && owner !== undefined && owner !== process.getuid?.()) throw systemError("EPERM", path);
    (node.file ?? node).mode = mode;
    this.#writable.delete(node);
  }

  checkAccess(node: Node, access: number, path: string): void {
    // What the job has given a mode is this user's own, so the owner's permissions decide.
    const { mode } = node.file ?? node;
    if (mode !== undefined) {
      const ownersAccess = mode >> 6;
      if (isRoot() || ownersAccess & access) return;
      throw systemError("EACCES", path);
    }
    if (!node.origin || !this.#realEntryOf(node)) return;
    try {
      accessSync(osPath(node.origin), access);
    } catch (error) {
      throw Object.assign(error as Error, { path });
    }
  }

  /** How many files a folder holds at any depth, and their size. That is NaN if one of them is still to be made. */
  async measure(folder: Node, signal: AbortSignal): Promise<{ files: number; bytes: number }> {
    const total = { files: 0, bytes: 0 };
    const folders = [folder];
    for (let next = folders.pop(); next; next = folders.pop()) {
      await pace(signal);
      for (const [, node] of this.#listIfReadable(next)) {
        if (node.type === "folder") folders.push(node);
        else total.files++;
        if (node.file) total.bytes += node.file.bytes.size ?? Number.NaN;
      }
    }
    return total;
  }

  #realEntryOf(node: Node): RealEntry | undefined {
    const origin = node.origin ?? node.file?.source;
    const entry = origin === undefined ? undefined : this.#watch.entry(origin);
    return entry?.type === "missing" ? undefined : entry;
  }

  /** A folder can be moved even if one inside it cannot be read. */
  #listIfReadable(folder: Node): [string, Node][] {
    try {
      return this.list(folder);
    } catch {
      return [];
    }
  }

  #child(parent: Node, name: string): Node {
    parent.children ??= new Map();
    let node = parent.children.get(name);
    if (!node) {
      node = parent.origin && canHoldEntries(parent) ? this.#load(join(parent.origin, name)) : { type: "missing" };
      parent.children.set(name, node);
    }
    return node;
  }

  #load(origin: string): Node {
    const { type, size, inode, linkTarget } = this.#watch.entry(origin);
    if (type !== "file") return { type, origin, linkTarget };
    const file = this.#filesByInode.get(inode) ?? { bytes: Bytes.onDisk(origin, size), source: origin };
    this.#filesByInode.set(inode, file);
    return { type, origin, file };
  }
}
