import { createWriteStream, type Stats } from "node:fs";
import { chmod, link, lstat, mkdir, open, readFile, realpath, rename, rm, rmdir, stat } from "node:fs/promises";
import { isAbsolute, relative, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { isBlob } from "../core/blob.ts";
import { CallFailure } from "../core/call-failure.ts";
import { toJson, type Value } from "../core/value.ts";
import { withDraft } from "../home/atomic-write.ts";
import type { CallWith } from "./builtin.ts";

export type Content = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

const MAX_LOADED_BYTES = 256e6;

/** A path as outputs give it: from the working folder if it is inside. */
export function displayPath({ session }: CallWith, path: string): string {
  const inside = relative(session.cwd, path);
  if (inside.split(sep, 1)[0] === ".." || isAbsolute(inside)) return path;
  // A later step would read a leading ~ as the user's folder.
  return inside.startsWith("~") ? `./${inside}` : inside || ".";
}

export const lstatOrNothing = (path: string): Promise<Stats | undefined> => lstat(path).catch(() => undefined);

/** Refuses a device or a pipe, which might never end. */
export async function checkFile(path: string): Promise<Stats> {
  const stats = await stat(path);
  if (stats.isFile()) return stats;
  throw new CallFailure(`${path} is ${stats.isDirectory() ? "a folder" : "not a plain file"}.`, {
    suggestion: "Name a file; `fs.list` shows a folder's.",
  });
}

export async function loadBytes(path: string): Promise<Buffer> {
  if ((await checkFile(path)).size <= MAX_LOADED_BYTES) return readFile(path);
  throw new CallFailure(`${path} is larger than the ${MAX_LOADED_BYTES / 1e6} MB that a step can load.`, {
    suggestion: "Take a part of it with `fs.head`, `fs.tail` or `text.search`.",
  });
}

export function decode(bytes: Uint8Array, path: string, keepMark = false): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepMark }).decode(bytes);
  } catch {
    throw new CallFailure(`${path} is not UTF-8 text.`, { suggestion: "Save it as UTF-8." });
  }
}

export const usesCrlf = (text: string): boolean => text.includes("\r\n") && !/[^\r]\n/.test(text);
export const toCrlf = (text: string): string => text.replace(/\r?\n/g, "\r\n");

/** Text as it is, a stored output as its bytes, a list of texts as lines, and any other value as JSON. */
export function contentOf({ session }: CallWith, value: Value): Content {
  if (isBlob(value)) return session.blobs.read(value);
  if (typeof value === "string") return [value];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.map((line) => `${line}\n`);
  return [`${toJson(value, 2)}\n`];
}

export const alreadyThere = (path: string) =>
  new CallFailure(`${path} already exists.`, { suggestion: "Choose another name, or set `overwrite` to replace it." });

/** Takes a name that is free, or fails: unlike a look followed by a rename, this cannot lose a race. */
export async function renameIfFree(source: string, target: string): Promise<void> {
  const stats = await lstat(source);
  try {
    if (stats.isFile() && (await link(source, target).then(() => true, keepTaken))) return await rm(source);
    // Folders, and disks without hard links, get an empty placeholder that the rename then replaces.
    if (stats.isDirectory()) await mkdir(target);
    else await (await open(target, "wx")).close();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "EEXIST" ? alreadyThere(target) : error;
  }
  await rename(source, target).catch(async (error) => {
    await (stats.isDirectory() ? rmdir(target) : rm(target));
    throw error;
  });
}

function keepTaken(error: NodeJS.ErrnoException): false {
  if (error.code === "EEXIST") throw error;
  return false;
}

/** Has `make` build a draft beside the target, and puts it in place whole or not at all. */
export async function writeThroughDraft(
  path: string,
  overwrite: boolean,
  make: (draft: string) => Promise<void>,
): Promise<void> {
  const existing = await lstatOrNothing(path);
  if (existing && !overwrite) throw alreadyThere(path);
  const target = existing ? await realpath(path) : path;
  const replaced = existing && (await checkFile(target));
  await withDraft(target, async (draft) => {
    // The draft of a private file is private from its first byte.
    if (replaced) await (await open(draft.path, "wx", 0o600)).close();
    await make(draft.path);
    if (replaced) await chmod(draft.path, replaced.mode);
    if (overwrite) draft.commit();
    else await renameIfFree(draft.path, target);
  });
}

export async function writeFile(call: CallWith<{ overwrite?: boolean }>, path: string, content: () => Content) {
  await writeThroughDraft(path, call.args.overwrite ?? false, (draft) =>
    pipeline(content(), createWriteStream(draft, { flush: true }), { signal: call.signal }),
  );
  return { path: displayPath(call, path), size: (await stat(path)).size };
}
