import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { decodeName, osPath } from "./file-names.ts";

const MAX_LINKS = 40;

/** Where the system would end up, also for a target that does not exist yet or a link that points at nothing. */
export function realPath(path: string, links = 0): string {
  try {
    return decodeName(realpathSync.native(osPath(path), "buffer"));
  } catch {
    const parent = realPath(dirname(path), links);
    const entry = join(parent, basename(path));
    const target = links < MAX_LINKS && linkTarget(entry);
    return target ? realPath(isAbsolute(target) ? target : parent + sep + target, links + 1) : entry;
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return decodeName(readlinkSync(osPath(path), "buffer"));
  } catch {
    return undefined;
  }
}

/** An absolute path, with a leading `~` as the user's folder. */
export const expandPath = (path: string, cwd: string): string => resolve(cwd, expandTilde(path));

/** Where the entry itself is: the links among its folders are followed, but it is not followed if it is a link. */
export const realLocation = (path: string): string => join(realPath(dirname(path)), basename(path));

/** Whether a path is the folder or lies under it. Both are absolute, and are compared as text. */
export const isInside = (folder: string, path: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** A path with a leading `~` as the user's folder. */
export const expandTilde = (path: string): string => path.replace(/^~(?=$|\/)/, homedir());
