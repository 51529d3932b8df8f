import { statSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The variables of a process. */
export type WithPath = Record<string, string | undefined>;

function isProgram(file: string): boolean {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return Boolean(stats?.isFile() && stats.mode & 0o111);
  } catch {
    // An entry of PATH may be a file, or a folder that we cannot enter.
    return false;
  }
}

/** Where a program is installed, if it is. */
export function findProgram(name: string, env: WithPath): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return (name.includes("/") ? [name] : folders.map((folder) => join(folder, name))).find(isProgram);
}
