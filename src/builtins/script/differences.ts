// Compares an overlay's upper layer with the folder under it. The layer has all that a script opened for writing,
// changed or not, and of a folder that was deleted and made again it does not list what is gone.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import { countOf, showSize } from "../../plan/preview-wording.ts";
import { readFolder } from "../files/inspect.ts";
import { type Entry, entryAt, openToOwner, readTree } from "./entries.ts";
import { LIMITS, tooMuchChanged } from "./limits.ts";

export interface Differences {
  /** What is no more, each with all that was under it. */
  gone: Entry[];
  /** The same, for what has given way to something of another type. */
  displaced: Entry[];
  /** What is new, each with all that is under it. */
  added: Entry[];
  /** What is in both, with the same type. */
  kept: { before: Entry; after: Entry }[];
}

/** Says, for each of these paths from the working folder, whether the script could still see it when it ended. */
export type StillThere = (paths: string[]) => Promise<boolean[]>;

function readUpperLayer(upper: string, signal: AbortSignal): Promise<Entry> {
  const total = { files: 0, bytes: 0 };
  return readTree(upper, entryAt(upper, ".") as Entry, signal, (entry) => {
    total.bytes += entry.type === "file" ? Number(entry.stats.size) : 0;
    if (++total.files > LIMITS.changedFiles) throw tooMuchChanged(countOf(LIMITS.changedFiles, "file"));
    if (total.bytes > LIMITS.changedBytes) throw tooMuchChanged(showSize(LIMITS.changedBytes));
    if (entry.stats.isSocket()) {
      // A script cannot open a socket, so this is a copy of what stands in for a hidden file.
      rmSync(osPath(entry.location));
      entry.type = "whiteout";
    } else if (entry.type === "other") {
      throw new CallFailure(`Nothing was changed, as the script left a named pipe or a device at ${entry.path}.`, {
        suggestion: "Have it make that in $TMPDIR, or remove it before it ends.",
      });
    }
    openToOwner(entry);
  });
}

export async function differencesOf(
  { cwd, upper }: { cwd: string; upper: string },
  stillThere: StillThere,
  signal: AbortSignal,
): Promise<Differences> {
  const found: Differences = { gone: [], displaced: [], added: [], kept: [] };
  /** For each folder that is in both, its entries of which the upper layer says nothing. All are gone, or none. */
  const unmentioned: string[][] = [];

  async function compare(after: Entry): Promise<void> {
    const before = entryAt(cwd, after.path);
    if (before?.type !== after.type) {
      const isDeleted = after.type === "whiteout";
      if (before) found[isDeleted ? "gone" : "displaced"].push(await readTree(cwd, before, signal));
      if (!isDeleted) found.added.push(after);
      return;
    }
    found.kept.push({ before, after });
    const { children } = after;
    if (!children) return;
    const others = readFolder(before.location).filter(({ name }) => !children.has(name));
    // The working folder itself is a mount point, which cannot be deleted.
    if (others.length > 0 && after.path !== ".") unmentioned.push(others.map(({ name }) => join(after.path, name)));
    for (const child of children.values()) await compare(child);
  }
  await compare(await readUpperLayer(upper, signal));

  // The kernel marks a folder that was made again with an extended attribute, which Node cannot read. So it is asked.
  const answers = unmentioned.length > 0 ? await stillThere(unmentioned.map(([first]) => first as string)) : [];
  for (const path of unmentioned.filter((_, index) => answers[index] === false).flat()) {
    const entry = entryAt(cwd, path);
    if (entry) found.gone.push(await readTree(cwd, entry, signal));
  }
  return found;
}
