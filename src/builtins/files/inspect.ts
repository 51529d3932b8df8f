// Small questions about a user's files, which change nothing.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { lstat, readFile, stat } from "node:fs/promises";
import { isAbsolute, relative, sep } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { decodeName, osPath } from "../../home/file-names.ts";
import type { CallWith } from "../builtin.ts";

export type FileType = "file" | "folder" | "link" | "other";

const MAX_LOADED_BYTES = 256e6;
/** A path with an empty part, a `.` or a `..`. */
const IS_UNTIDY = /\/\.{0,2}(\/|$)/;

export function typeOf(entry: Dirent | Stats): FileType {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "folder";
  return entry.isSymbolicLink() ? "link" : "other";
}

/** Keeps a later step from reading the `~` at the start of a relative path as the user's folder. */
export const protectTilde = (path: string): string => (path.startsWith("~") ? `./${path}` : path);

/** A path as outputs give it: relative to the working folder if it is inside, and otherwise absolute. */
export const displayPath = ({ session }: CallWith, path: string): string => pathFrom(session.cwd, path);

export function pathFrom(folder: string, path: string): string {
  // `relative` is too slow for each row of a long list.
  if (path.startsWith(folder + sep) && !IS_UNTIDY.test(path)) return protectTilde(path.slice(folder.length + 1));
  const inside = relative(folder, path);
  if (inside.split(sep, 1)[0] === ".." || isAbsolute(inside)) return path;
  return protectTilde(inside) || ".";
}

export const lstatOrNothing = (path: string): Promise<Stats | undefined> => lstat(osPath(path)).catch(() => undefined);

export const lstatIfThere = (path: string) => lstatSync(osPath(path), { throwIfNoEntry: false });

/** A folder's entries in name order. */
export function readFolder(folder: string): { name: string; type: FileType }[] {
  let entries: Dirent[] = readdirSync(osPath(folder), { withFileTypes: true });
  // Node puts U+FFFD in place of bytes that are not UTF-8, so such a folder is read again as bytes.
  if (entries.some(({ name }) => name.includes("\ufffd"))) {
    entries = readdirSync(osPath(folder), { withFileTypes: true, encoding: "buffer" as BufferEncoding });
  }
  const nameOf = (name: string | Buffer) => (typeof name === "string" ? name : decodeName(name));
  const named = entries.map((entry) => ({ name: nameOf(entry.name), type: typeOf(entry) }));
  return named.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Refuses a folder, and also a device or a pipe, which might never end. */
export function requireFile(path: string, type: FileType): void {
  if (type === "file") return;
  throw new CallFailure(`${path} is ${type === "folder" ? "a folder" : "not a plain file"}.`, {
    suggestion: "Name a file. `fs.list` shows what a folder holds.",
  });
}

export async function checkFile(path: string): Promise<Stats> {
  const stats = await stat(osPath(path));
  requireFile(path, typeOf(stats));
  return stats;
}

export async function loadBytes(path: string): Promise<Buffer> {
  requireLoadable(path, (await checkFile(path)).size);
  return readFile(osPath(path));
}

export function requireLoadable(path: string, size: number): void {
  if (size <= MAX_LOADED_BYTES) return;
  throw new CallFailure(`${path} is larger than the ${MAX_LOADED_BYTES / 1e6} MB that a step can load.`, {
    suggestion: "Take a part of it with `fs.head`, `fs.tail` or `text.search`.",
  });
}
