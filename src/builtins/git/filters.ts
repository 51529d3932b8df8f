// To compare a file with the index, git first passes it through any "clean" filter that the file's attributes choose.
// A filter is a command, and git has no switch for all of them, so each one that a repository defines is blanked by
// name. The filters of the user's own settings, such as Git LFS, still run.
import { CallFailure } from "../../core/call-failure.ts";
import { osPath } from "../../home/file-names.ts";
import { listPaths, type Repository, recordsOf, submodulesOf, toRecords } from "./repository.ts";
import { type GitCaller, readGit } from "./run.ts";

const USER_SCOPES = ["system", "global", "command"];

export interface BlockedFilters {
  /** Arguments for git that switch them off. */
  settings: string[];
  /** Arguments that put git's own way of merging in the place of each merge driver that the repository defines. */
  withoutMergeDrivers(): string[];
  /** Those of these paths, from the root, that may only seem changed because their filter did not run. */
  doubtful(changedPaths: string[]): Promise<string[]>;
  /** Gives a notice that names the doubtful ones. */
  explain(changedPaths: string[]): Promise<void>;
}

/** The keys of a repository's own settings. */
async function keysSetIn(call: GitCaller, root: string): Promise<string[]> {
  const records = recordsOf(
    await readGit(call, ["config", "-z", "--list", "--show-scope", "--name-only"], { cwd: root }),
  );
  // Each key follows its scope.
  return records.filter((_, index) => index % 2 === 1 && !USER_SCOPES.includes(records[index - 1] ?? ""));
}

/** The names of the filters that these settings define or extend. */
function filtersAmong(keys: string[]): string[] {
  const names: string[] = [];
  for (const key of keys) {
    const name = /^filter\.(.*)\.(clean|smudge|process)$/s.exec(key)?.[1];
    if (name !== undefined) names.push(name);
    // Git LFS has filters of its own, which it takes from the repository's settings.
    if (key.startsWith("lfs.extension.")) names.push("lfs");
  }
  return names;
}

function override(kind: "filter" | "merge", name: string, settings: string[]): string[] {
  if (name.includes("=") || typeof osPath(name) !== "string") {
    const what = kind === "filter" ? "filter" : "merge driver";
    throw new CallFailure(`This repository defines a ${what}, ${name}, that cannot be switched off for a read.`, {
      suggestion: `Rename the ${what} in .git/config, or run git yourself.`,
    });
  }
  return settings.flatMap((setting) => ["-c", `${kind}.${name}.${setting}`]);
}

const settingsThatBlank = (name: string) =>
  override("filter", name, ["clean=", "smudge=", "process=", "required=false"]);

function withPlainMerges(keys: string[]): string[] {
  const drivers = keys.flatMap((key) => /^merge\.(.*)\.driver$/s.exec(key)?.[1] ?? []);
  return drivers.flatMap((name) => override("merge", name, ["driver=git merge-file %A %O %B"]));
}

export async function blockFilters(
  call: GitCaller,
  { root, outputPath = (path) => path }: Pick<Repository, "root"> & Partial<Repository>,
): Promise<BlockedFilters> {
  // git looks into each submodule too, under that submodule's settings.
  const [own, submodules] = await Promise.all([keysSetIn(call, root), submodulesOf(call, root)]);
  const names = new Set(filtersAmong(own));
  const filteredSubmodules: string[] = [];
  for (const submodule of submodules) {
    const defined = filtersAmong(await keysSetIn(call, submodule));
    for (const name of defined) names.add(name);
    if (defined.length > 0) filteredSubmodules.push(`${submodule}/`);
  }

  async function doubtful(changedPaths: string[]): Promise<string[]> {
    if (names.size === 0 || changedPaths.length === 0) return [];
    const input = toRecords(changedPaths);
    const answer = await readGit(call, ["check-attr", "-z", "--stdin", "filter"], { cwd: root, input });
    // The answer has three fields for each path, and the third is the filter's name.
    const fields = answer.toString().split("\0");
    const holdsFilters = (path: string) => filteredSubmodules.some((folder) => folder.startsWith(`${root}/${path}/`));
    return changedPaths.filter((path, index) => names.has(fields[3 * index + 2] ?? "") || holdsFilters(path));
  }

  async function explain(changedPaths: string[]): Promise<void> {
    const paths = await doubtful(changedPaths);
    if (paths.length === 0) return;
    const reason = `A read does not run the repository's own filters (${[...names].join(", ")})`;
    call.log("notice", `${reason}, so these may show changes that git would not: ${listPaths(paths.map(outputPath))}.`);
  }

  return {
    settings: [...names].flatMap(settingsThatBlank),
    withoutMergeDrivers: () => withPlainMerges(own),
    doubtful,
    explain,
  };
}
