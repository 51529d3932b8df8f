// A view of the disk that can be changed in memory. An undo is rehearsed on it, because each reversal must be judged
// against the files as the reversals before it will have left them.
import { hash } from "node:crypto";
import { type BigIntStats, closeSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import { microseconds } from "../files/copy-tree.ts";
import { type FileType, readFolder } from "../files/inspect.ts";
import { MODE_BITS, PERMISSION_BITS } from "../files/modes.ts";

/** A file up to this size is known by its content, and a larger one by its size and time. */
const HASHED_BYTES = 4e6;
/** A move reads nothing itself, so less is read for its fingerprint. */
const HASHED_BYTES_FOR_MOVE = 256e3;

/** So many of the added bytes are enough to recognise an addition that a crash cut short. */
export const HEAD_BYTES = 64;

export const EMPTY_FILE = "empty file";
export const EMPTY_FOLDER = "empty folder";

export interface TreeNode {
  type: FileType;
  /** Where it really is. */
  source: string;
  inode: string;
  mode: number;
  size: number;
  /** In microseconds, which is as exactly as Node can set it. */
  mtime: number;
  /** Other files whose content follows the source's, each from the offset `at`. */
  tails?: { source: string; at: number }[];
  /** The entries that have been looked at or changed. A removed one is undefined. */
  children?: Map<string, TreeNode | undefined>;
}

export const digest = (data: string | Buffer): string => hash("sha1", data, "base64url");

export const fingerprintOfLink = (target: string | Buffer): string => `link ${digest(target)}`;

function typeOf(stats: BigIntStats): FileType {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "link" : "other";
}

export class Tree {
  /** The names of a file with hard links share one node, so that a change through one shows through all. */
  readonly #linkedFiles = new Map<string, TreeNode>();
  #root: TreeNode | undefined;

  /** What is really at a path, apart from the tree. */
  load(source: string): TreeNode | undefined {
    const stats = lstatSync(osPath(source), { bigint: true, throwIfNoEntry: false });
    if (!stats) return undefined;
    const inode = `${stats.dev}:${stats.ino}`;
    const node = this.#linkedFiles.get(inode) ?? {
      type: typeOf(stats),
      source,
      inode,
      mode: Number(stats.mode) & MODE_BITS,
      size: Number(stats.size),
      mtime: microseconds(stats.mtimeNs),
    };
    if (node.type === "file" && stats.nlink > 1) this.#linkedFiles.set(inode, node);
    return node;
  }

  /** No link is followed, so there is nothing below one. */
  get(path: string): TreeNode | undefined {
    this.#root ??= this.load("/");
    let node = this.#root;
    for (const name of path.split("/")) if (name && node) node = this.#child(node, name);
    return node;
  }

  /** Puts a node at a path, with any folders that are missing on the way, or removes what is there. */
  set(path: string, node: TreeNode | undefined): void {
    let parent = this.get(dirname(path));
    if (!parent) {
      parent = { type: "folder", source: "", inode: "", mode: 0, size: 0, mtime: 0 };
      this.set(dirname(path), parent);
    }
    parent.children ??= new Map();
    parent.children.set(basename(path), node);
  }

  /** The file or link that stands where one of the path's folders should be. */
  obstacleAbove(path: string): string | undefined {
    const folder = dirname(path);
    const node = this.get(folder);
    if (!node) return this.obstacleAbove(folder);
    return node.type === "folder" ? undefined : folder;
  }

  /** A folder's entries, in name order. */
  entriesOf(folder: TreeNode): [name: string, node: TreeNode][] {
    const onDisk = folder.source ? readFolder(folder.source).map(({ name }) => name) : [];
    const names = [...new Set([...onDisk, ...(folder.children?.keys() ?? [])])].sort();
    return names.flatMap((name) => {
      const child = this.#child(folder, name);
      return child ? [[name, child]] : [];
    });
  }

  /** Text that is the same for as long as the content and the permissions are. A folder's covers all that it holds. */
  fingerprint(node: TreeNode, hashedBytes = HASHED_BYTES): string {
    const { type, source, mode, size, mtime } = node;
    if (type === "other") return type;
    if (type === "link") return fingerprintOfLink(readlinkSync(osPath(source), "buffer"));
    if (type === "folder") {
      const entries = this.entriesOf(node).map(([name, child]) => [name, this.fingerprint(child, hashedBytes)]);
      return entries.length === 0 ? EMPTY_FOLDER : `folder ${digest(JSON.stringify(entries))}`;
    }
    if (size === 0) return EMPTY_FILE;
    const content = size <= hashedBytes ? hashOfRange(node, 0, size) : undefined;
    return `file ${(mode & PERMISSION_BITS).toString(8)} ${size} ${content ?? mtime}`;
  }

  /** A folder that is moved back takes later work in it along, so it need only be a folder. */
  fingerprintForMove(node: TreeNode): string {
    return node.type === "folder" ? node.type : this.fingerprint(node, HASHED_BYTES_FOR_MOVE);
  }

  /** A fingerprint that reads no file, and goes by sizes and times alone. */
  stamp(node: TreeNode): string {
    return this.fingerprint(node, 0);
  }

  /** The bytes and the number of files, in a file or a whole folder. */
  measure(node: TreeNode): { bytes: number; files: number } {
    if (node.type !== "folder") return { bytes: node.type === "file" ? node.size : 0, files: 1 };
    const total = { bytes: 0, files: 0 };
    for (const [, child] of this.entriesOf(node)) {
      const { bytes, files } = this.measure(child);
      total.bytes += bytes;
      total.files += files;
    }
    return total;
  }

  #child(folder: TreeNode, name: string): TreeNode | undefined {
    if (folder.type !== "folder") return undefined;
    folder.children ??= new Map();
    if (!folder.children.has(name) && folder.source) folder.children.set(name, this.load(join(folder.source, name)));
    return folder.children.get(name);
  }
}

/** A part of a file's content. */
export function readRange({ source, tails = [] }: TreeNode, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(end - start);
  const parts = [{ source, at: 0 }, ...tails];
  for (const [index, part] of parts.entries()) {
    const from = Math.max(start, part.at);
    const to = Math.min(end, parts[index + 1]?.at ?? end);
    if (from >= to) continue;
    const file = openSync(osPath(part.source), "r");
    try {
      readSync(file, bytes, from - start, to - from, from - part.at);
    } finally {
      closeSync(file);
    }
  }
  return bytes;
}

/** Nothing, if this user may not read the file. */
export function hashOfRange(node: TreeNode, start: number, end: number): string | undefined {
  try {
    return digest(readRange(node, start, end));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") return undefined;
    throw error;
  }
}

export function stampOf(path: string): string | undefined {
  const tree = new Tree();
  const node = tree.load(path);
  return node && tree.stamp(node);
}

/** The fingerprint of what is at a path now. `mode` is the one that it will have, if that is not yet its own. */
export function fingerprintOf(path: string, { forMove, mode }: { forMove?: boolean; mode?: number } = {}): string {
  const tree = new Tree();
  const node = tree.load(path);
  if (!node) return "";
  if (mode !== undefined) node.mode = mode;
  return forMove ? tree.fingerprintForMove(node) : tree.fingerprint(node);
}
