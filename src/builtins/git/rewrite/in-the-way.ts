import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../../home/file-names.ts";
import { readFolder } from "../../files/inspect.ts";

const statsOf = (path: string): Stats | undefined => lstatSync(osPath(path), { throwIfNoEntry: false });

/** The first part of a path that is no folder, or else the whole path. No link is followed. */
export function endOfFolders(root: string, path: string): { path: string; stats: Stats | undefined } {
  let reached = "";
  let stats: Stats | undefined;
  for (const name of path.split("/")) {
    reached = join(reached, name);
    stats = statsOf(join(root, reached));
    if (!stats?.isDirectory()) break;
  }
  return { path: reached, stats };
}

function filesUnder(root: string, folder: string): string[] {
  return readFolder(join(root, folder)).flatMap(({ name, type }) =>
    type === "folder" ? filesUnder(root, join(folder, name)) : join(folder, name),
  );
}

/**
 * The files and links that writing these paths would replace: each path's own, a file in the place of one of its
 * folders, or all that is in a folder in its own place. All paths are from the root.
 */
export function filesInTheWayOf(root: string, paths: string[]): string[] {
  const found = paths.flatMap((wanted) => {
    const { path, stats } = endOfFolders(root, wanted);
    if (!stats) return [];
    return stats.isDirectory() ? filesUnder(root, path) : path;
  });
  return [...new Set(found)];
}
