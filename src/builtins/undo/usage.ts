// How much each job has in the store. It is kept in the name of an empty file, `undo/usage/JOB.TIME.BYTES`, so that one
// listing gives it for all jobs. That needs no lock, and no room on a full disk.
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../home/file-names.ts";
import type { Home } from "../../home/home.ts";
import { readFolder } from "../files/inspect.ts";

type HomeFolder = Pick<Home, "file">;

export interface Usage {
  job: string;
  /** When the job last kept something. */
  time: number;
  bytes: number;
}

const usageFile = (home: HomeFolder, { job, time, bytes }: Usage) =>
  home.file("undo", "usage", `${job}.${time}.${bytes}`);

export function readUsage(home: HomeFolder): Map<string, Usage> {
  const folder = home.file("undo", "usage");
  const usage = new Map<string, Usage>();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const [, job, time, bytes] = /^(\w+)\.(\d+)\.(\d+)$/.exec(name) ?? [];
    if (job) usage.set(job, { job, time: Number(time), bytes: Number(bytes) });
  }
  return usage;
}

/** Makes a job's folder. Copies keep their own modes, so it is the folders that close them to other users. */
export function createJobFolder(home: HomeFolder, usage: Usage): void {
  const isFirst = mkdirSync(home.file("undo", "usage"), { recursive: true, mode: 0o700 });
  // The home may lie in a repository, such as one of dotfiles.
  if (isFirst) writeFileSync(home.file("undo", ".gitignore"), "*\n", { mode: 0o600 });
  writeFileSync(usageFile(home, usage), "", { mode: 0o600 });
  mkdirSync(home.file("undo", usage.job), { recursive: true, mode: 0o700 });
}

export function changeUsage(home: HomeFolder, before: Usage, after: Usage): void {
  renameSync(usageFile(home, before), usageFile(home, after));
}

/** Erases a job's journal and copies. */
export function eraseJobFolder(home: HomeFolder, usage: Usage): void {
  // The journal goes first, so that a crash cannot leave it naming a folder of which only a part is left.
  rmSync(home.file("undo", usage.job, "journal"), { force: true });
  eraseCopy(home.file("undo", usage.job));
  rmSync(usageFile(home, usage), { force: true });
}

export function eraseCopy(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // A folder that was read-only for its user is so here too.
    openFolders(path);
    rmSync(path, { recursive: true, force: true });
  }
}

function openFolders(folder: string): void {
  chmodSync(osPath(folder), 0o700);
  for (const { name, type } of readFolder(folder)) if (type === "folder") openFolders(join(folder, name));
}
