// Where an agent may not write, because a project's plans are loaded from there with no new trust.

import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { foldersAbove, isInside, realPath } from "../home/paths.ts";

export const PROJECT_FOLDER = ".behest";

export const isProjectRoot = (folder: string): boolean => existsSync(join(folder, PROJECT_FOLDER));

/** Whether a real path is in a `.behest/`, or in the folder that a `.behest` link above it leads to. */
export function isInProjectFolder(path: string): boolean {
  if (path.toLowerCase().split(sep).includes(PROJECT_FOLDER)) return true;
  return foldersAbove(path).some((root) => isProjectRoot(root) && isInside(realPath(join(root, PROJECT_FOLDER)), path));
}
