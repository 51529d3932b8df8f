// git itself refuses a switch that would lose an edit. This foresees that, so that an undo is not stopped half way.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { osPath } from "../../../home/file-names.ts";
import { blockFilters } from "../filters.ts";
import { recordsOf } from "../repository.ts";
import { readGit } from "../run.ts";
import type { IndexEntry, SwitchEdit } from "./change.ts";
import { differences, parseEntry } from "./state.ts";
import type { RepositoryView } from "./view.ts";

/** Whether an earlier step of the same undo changes this working file, so that it cannot be judged yet. */
export type WillChange = (absolutePath: string) => boolean;

const contentOf = (entry: IndexEntry = "") =>
  parseEntry(entry)
    .map(({ mode, object }) => `${mode} ${object}`)
    .join();

/** The files that a switch must rewrite, and that will have uncommitted changes by then. */
export async function editsInTheWay(view: RepositoryView, { from, to }: SwitchEdit, willChange: WillChange) {
  const { call, location } = view;
  const rewritten = (await differences(call, location, from.commit, to.commit)).filter((row) => !row.isSubmodule);
  if (rewritten.length === 0) return [];
  const [index, entryOf, unstaged] = await Promise.all([view.index(), view.entries(), unstagedPaths(view)]);
  // On a disk that ignores letter case, a tracked file also answers to the name that it has on the other branch.
  const trackedNames = new Set(rewritten.filter((row) => row.from).map(({ path }) => path.toLowerCase()));

  function isInTheWay(path: string, committed: string): boolean {
    const willBeStaged = contentOf(entryOf(path)) !== committed;
    if (willBeStaged) return true;
    const file = join(location.root, path);
    if (view.rewritten.has(path) || willChange(file)) return false;

    const matchesIndex = index.has(path) ? !unstaged.has(path) : !isFile(file);
    // An earlier edit replaces the entry, so a file that matches it now will differ then. Any other is left to git.
    const isEntryReplaced = contentOf(index.get(path)) !== committed;
    if (isEntryReplaced) return matchesIndex;
    const isOtherSpelling = !index.has(path) && trackedNames.has(path.toLowerCase());
    return !matchesIndex && !isOtherSpelling;
  }

  return rewritten.filter((row) => isInTheWay(row.path, row.from)).map(({ path }) => path);
}

function isFile(path: string): boolean {
  try {
    return !lstatSync(osPath(path)).isDirectory();
  } catch {
    return false;
  }
}

/** The tracked files that differ from the index, apart from those that only a filter could judge. */
async function unstagedPaths({ call, location }: RepositoryView): Promise<Set<string>> {
  const filters = await blockFilters(call, location);
  const command = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"];
  const records = recordsOf(await readGit(call, [...filters.settings, ...command], { cwd: location.root }));
  const paths = records.filter((record) => record.charAt(1) !== " ").map((record) => record.slice(3));
  const doubtful = new Set(await filters.doubtful(paths));
  return new Set(paths.filter((path) => !doubtful.has(path)));
}
