// A file is kept by a hard link just before it is replaced. A kill between the two leaves the working file linked into
// the store, where its later edits would show too.
import { lstatSync, rmSync } from "node:fs";
import { osPath } from "../../home/file-names.ts";
import type { Entry, Journal } from "./journal.ts";

/** Removes the links that a dead process made for changes that it never made. `names` are what it left in its folder. */
export function dropStrayLinks(journal: Journal, names: string[]): void {
  const entriesByCopy = new Map<string | undefined, Entry>();
  for (const entry of journal.entries) if ("kept" in entry.change) entriesByCopy.set(entry.change.kept.copy, entry);

  for (const name of names) {
    const entry = entriesByCopy.get(name);
    const copy = lstatSync(journal.copyPath(name), { throwIfNoEntry: false });
    if (!copy?.isFile() || copy.nlink === 1) continue;
    if (entry && !entry.outcome && !entry.reversal && "path" in entry.change && isAt(entry.change.path, copy)) {
      journal.update(entry, { outcome: "failed" });
    }
    if (!entry || entry.outcome === "failed") rmSync(journal.copyPath(name), { force: true });
  }
}

function isAt(path: string, file: { dev: number; ino: number }): boolean {
  try {
    const { dev, ino } = lstatSync(osPath(path));
    return dev === file.dev && ino === file.ino;
  } catch {
    return false;
  }
}
