// This folder is the file access that all built-ins share. The capabilities called `fs.…` are in ../fs/.
// Start here. A built-in that changes files does so, and reads them, only through its call's `Disk`. A preview can
// therefore run the very same built-in on a disk that keeps its changes in memory: see ../preview/.
import { lstatSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import { realPath } from "../../home/paths.ts";
import type { CallWith } from "../builtin.ts";
import {
  appendToFile,
  copyPath,
  deletePath,
  editFile,
  makeFolder,
  makeLink,
  movePath,
  setMode,
  writeFile,
} from "./changes.ts";
import { checkFile, type FileType, loadBytes, readFolder, typeOf } from "./inspect.ts";
import { MODE_BITS } from "./modes.ts";
import { addTree } from "./new-tree.ts";
import { chunksOf, readRange } from "./read-text.ts";

export interface FileFacts {
  type: FileType;
  size: number;
  /** Without the bits that give the type. */
  mode: number;
}

/** The paths are absolute, and the guard has allowed them. */
export interface Disk {
  stat(path: string): FileFacts;
  lstat(path: string): FileFacts;
  realPath(path: string): string;
  readFolder: typeof readFolder;
  checkFile(path: string): Promise<{ size: number }>;
  /** False only in a preview, for a file whose content will be known only when the job runs, such as a download. */
  canRead(path: string): boolean;
  loadBytes: typeof loadBytes;
  readRange: typeof readRange;
  chunksOf: typeof chunksOf;

  writeFile: typeof writeFile;
  /** As `writeFile`, for content that takes a request or long work to make. A preview never asks for that content. */
  produceFile: typeof writeFile;
  editFile: typeof editFile;
  appendToFile: typeof appendToFile;
  makeFolder: typeof makeFolder;
  copyPath: typeof copyPath;
  movePath: typeof movePath;
  deletePath: typeof deletePath;
  setMode: typeof setMode;
  makeLink: typeof makeLink;
  addTree: typeof addTree;
}

const factsOf = (stats: Stats): FileFacts => ({ type: typeOf(stats), size: stats.size, mode: stats.mode & MODE_BITS });

const REAL_DISK: Disk = {
  stat: (path) => factsOf(statSync(osPath(path))),
  lstat: (path) => factsOf(lstatSync(osPath(path))),
  realPath,
  readFolder,
  checkFile,
  canRead: () => true,
  loadBytes,
  readRange,
  chunksOf,
  writeFile,
  produceFile: writeFile,
  editFile,
  appendToFile,
  makeFolder,
  copyPath,
  movePath,
  deletePath,
  setMode,
  makeLink,
  addTree,
};

export const diskOf = (call: CallWith & { disk?: Disk }): Disk => call.disk ?? REAL_DISK;

/** What a path leads to, or nothing if it leads nowhere. */
export function typeAt(disk: Disk, path: string): FileType | undefined {
  try {
    return disk.stat(path).type;
  } catch {
    return undefined;
  }
}

/** Where the entry itself is: the links among its folders are followed, but it is not followed if it is a link. */
export const locationOf = (disk: Disk, path: string): string => join(disk.realPath(dirname(path)), basename(path));
