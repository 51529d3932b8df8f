import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { decodeName, osPath } from "./file-names.ts";

const MAX_LINKS = 40;

/** The path with every link followed. Unlike `realpath`, it also works for a path that does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return decodeName(realpathSync.native(osPath(path), "buffer"));
  } catch {
    const parent = realPath(dirname(path), links);
    const entry = join(parent, basename(path));
    const target = links < MAX_LINKS && linkTarget(entry);
    if (!target) return entry;
    // `join` would drop a `..` before the link in front of it had been followed.
    return realPath(isAbsolute(target) ? target : parent + sep + target, links + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return decodeName(readlinkSync(osPath(path), "buffer"));
  } catch {
    return undefined;
  }
}

/** An absolute path, with a leading `~` as the user's folder. As for the system, `link/..` is above the link's target. */
export function expandPath(path: string, cwd: string): string {
  const expanded = expandTilde(path);
  if (!expanded.includes(`${sep}..`)) return resolve(cwd, expanded);
  return expanded.split(sep).reduce(
    (folder, name) => {
      const leavesLink = name === ".." && linkTarget(folder) !== undefined;
      return resolve(leavesLink ? realPath(folder) : folder, name);
    },
    isAbsolute(expanded) ? sep : cwd,
  );
}

/** Where the entry itself is: the links among its folders are followed, but it is not followed if it is a link. */
export const realLocation = (path: string): string => join(realPath(dirname(path)), basename(path));

/** Whether a path is the folder or lies under it. Both are absolute, and are compared as text. */
export const isInside = (folder: string, path: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** A path with a leading `~` as the user's folder. */
export const expandTilde = (path: string): string => path.replace(/^~(?=$|\/)/, homedir);

/** A folder and those around it, nearest first. */
export const foldersAbove = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...foldersAbove(dirname(folder))];
