import { relative } from "node:path";
import { CallFailure } from "../../core/call-failure.ts";
import { isInside, realLocation } from "../../home/paths.ts";
import type { BuiltinCall } from "../builtin.ts";
import { listPaths, toRecords } from "./repository.ts";
import { type Rewrite, rewrite } from "./rewrite/index.ts";
import type { Scratch, Targets } from "./rewrite/scratch.ts";
import { pathAndFolders } from "./uncommitted.ts";

type RestoreCall = BuiltinCall<"git.restore">;

export async function restore(call: RestoreCall) {
  let unstaged: string[] = [];
  const files = await rewrite(call, async (scratch) => {
    const prepared = await prepare(call, scratch);
    unstaged = prepared.unstaged;
    return prepared;
  });
  return { files, unstaged };
}

async function prepare(call: RestoreCall, scratch: Scratch): Promise<Rewrite & { unstaged: string[] }> {
  const { staged, worktree = !staged } = call.args;
  if (!staged && !worktree) throw new CallFailure("With neither `staged` nor `worktree`, there is nothing to restore.");
  const source = await sourceOf(call, scratch);
  const paths = await knownPaths(call, scratch, source);

  if (worktree) await scratch.stopAssumingUnchanged();
  let targets: Targets = new Map();
  if (worktree && source) targets = await scratch.compare("diff-index", source, "--", ...paths);
  else if (worktree) targets = await changesSinceStaging(call, scratch, paths);
  const inIndex = staged && source ? await scratch.compare("diff-index", "--cached", source, "--", ...paths) : [];
  const unstaged = [...new Map(inIndex).keys()];
  if (worktree) targets = new Map([...inIndex, ...targets]);

  // git is given the very files that were found, so it cannot touch one that was neither shown nor kept.
  const named = [...new Set([...targets.keys(), ...unstaged])];
  const places = [...(staged ? ["--staged"] : []), ...(worktree ? ["--worktree"] : [])];
  const options = [
    ...places,
    ...(source ? [`--source=${source}`] : []),
    "--pathspec-from-file=-",
    "--pathspec-file-nul",
  ];
  return {
    targets,
    command: named.length > 0 ? ["restore", ...options] : undefined,
    stdin: toRecords(named.map((path) => `:(top,literal)${path}`)),
    unstaged: unstaged.map((path) => scratch.outputPath(path)),
  };
}

/** The commit or tree to take the files from. Without one, they come from the index. */
async function sourceOf({ args }: RestoreCall, scratch: Scratch): Promise<string | undefined> {
  if (args.source) return scratch.commitOf(args.source);
  return args.staged ? ((await scratch.find("HEAD")) ?? scratch.emptyTree()) : undefined;
}

/** The call's paths from the root. Each must have something that git can restore. */
async function knownPaths({ args, session }: RestoreCall, scratch: Scratch, source?: string): Promise<string[]> {
  const paths = args.paths.map((given) => {
    const path = realLocation(session.guard.path(given));
    if (!isInside(scratch.root, path)) throw new CallFailure(`${given} is outside the repository.`);
    return relative(scratch.root, path) || ".";
  });
  const listing = ["--literal-pathspecs", "ls-files", "-z", ...(source ? [`--with-tree=${source}`] : []), "--"];
  const known = new Set((await scratch.list(...listing, ...paths)).flatMap(pathAndFolders));
  const unknown = args.paths.filter((_, index) => paths[index] !== "." && !known.has(paths[index] ?? ""));
  if (unknown.length === 0) return paths;
  throw new CallFailure(`git has no version of ${listPaths(unknown)} to restore.`, {
    suggestion:
      "Check the path. If its removal is staged, set `source` to HEAD. To remove a new file, use `fs.delete`.",
  });
}

async function changesSinceStaging(call: RestoreCall, scratch: Scratch, paths: string[]): Promise<Targets> {
  const head = await scratch.find("HEAD");
  const staying = head ? [...(await scratch.compare("diff-index", "--cached", head, "--", ...paths)).keys()] : [];
  if (staying.length > 0) {
    const advice = "set `staged` and `worktree` to discard them too";
    call.log(
      "notice",
      `The staged changes to ${listPaths(staying.map((path) => scratch.outputPath(path)))} stay; ${advice}.`,
    );
  }
  // A file that is only marked as to be added has no version to go back to, and git would empty it.
  const changed = await scratch.compare("diff-files", "--", ...paths);
  return new Map([...changed].filter(([, entry]) => entry));
}
