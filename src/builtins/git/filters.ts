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
  /** Those of these paths, from the root, that may only seem changed because their filter did not run. */
  doubtful(changedPaths: string[]): Promise<string[]>;
  /** Gives a notice that names the doubtful ones. */
  explain(changedPaths: string[]): Promise<void>;
}

/** The names of the filters that a repository's own settings define or extend. */
async function filtersDefinedIn(call: GitCaller, root: string): Promise<string[]> {
  const records = recordsOf(
    await readGit(call, ["config", "-z", "--list", "--show-scope", "--name-only"], { cwd: root }),
  );
  const names: string[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [scope = "", key = ""] = records.slice(index, index + 2);
    if (USER_SCOPES.includes(scope)) continue;
    const name = /^filter\.(.*)\.(clean|smudge|process)$/s.exec(key)?.[1];
    if (name !== undefined) names.push(name);
    // Git LFS has filters of its own, which it takes from the repository's settings.
    if (key.startsWith("lfs.extension.")) names.push("lfs");
  }
  return names;
}

function settingsThatBlank(name: string): string[] {
  if (name.includes("=") || typeof osPath(name) !== "string") {
    throw new CallFailure(`This repository defines a filter, ${name}, that cannot be switched off for a read.`, {
      suggestion: "Rename the filter in .git/config, or run git yourself.",
    });
  }
  return ["clean=", "smudge=", "process=", "required=false"].flatMap((setting) => ["-c", `filter.${name}.${setting}`]);
}

export async function blockFilters(
  call: GitCaller,
  { root, outputPath = (path) => path }: Pick<Repository, "root"> & Partial<Repository>,
): Promise<BlockedFilters> {
  // git looks into each submodule too, under that submodule's settings.
  const [own, submodules] = await Promise.all([filtersDefinedIn(call, root), submodulesOf(call, root)]);
  const names = new Set(own);
  const filteredSubmodules: string[] = [];
  for (const submodule of submodules) {
    const defined = await filtersDefinedIn(call, submodule);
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

  return { settings: [...names].flatMap(settingsThatBlank), doubtful, explain };
}
