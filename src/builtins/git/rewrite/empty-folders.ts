// A stash of untracked files also sweeps away the empty folders, which it cannot hold. They are made again afterwards.
import { chmodSync, existsSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../../home/file-names.ts";
import { readFolder } from "../../files/inspect.ts";
import type { Scratch } from "./scratch.ts";

export interface Folder {
  /** Absolute. */
  path: string;
  mode: number;
}

/** The empty folders at or under a folder, each after the folders that lead to it. */
function leadingToEmpty(path: string): Folder[] {
  const entries = readFolder(path);
  // git leaves another repository alone.
  if (entries.some(({ name }) => name === ".git")) return [];
  const inner = entries.flatMap(({ name, type }) => (type === "folder" ? leadingToEmpty(join(path, name)) : []));
  if (entries.length > 0 && inner.length === 0) return [];
  return [{ path, mode: lstatSync(osPath(path)).mode }, ...inner];
}

export async function emptyFolders(scratch: Scratch): Promise<Folder[]> {
  const untracked = await scratch.list("ls-files", "-z", "--others", "--exclude-standard", "--directory");
  return untracked.filter((path) => path.endsWith("/")).flatMap((path) => leadingToEmpty(join(scratch.root, path)));
}

export function putFoldersBack(folders: Folder[]): void {
  const missing = folders.filter(({ path }) => !existsSync(osPath(path)));
  for (const { path } of missing) mkdirSync(osPath(path), { recursive: true });
  for (const { path, mode } of missing) chmodSync(osPath(path), mode);
}
