import type { BuiltinCall } from "../builtin.ts";
import { blockFilters } from "./filters.ts";
import { findRepository, pathArguments, recordsOf } from "./repository.ts";
import { readGit } from "./run.ts";

/** `code` is git's two letters: what the index has against HEAD, and what the working tree has against the index. */
function statusOf(code: string) {
  if (code === "??") return "untracked";
  if (code.includes("U") || code === "AA" || code === "DD") return "conflicted";
  if (code.includes("D")) return "deleted";
  if (code.includes("R")) return "renamed";
  return code.includes("A") || code.includes("C") ? "added" : "modified";
}

export async function status(call: BuiltinCall<"git.status">) {
  const { path, only } = call.args;
  const repository = await findRepository(call, call.args.from_root);
  const filters = await blockFilters(call, repository);
  const command = ["status", "--porcelain", "-z", "--renames", "--untracked-files=all", ...pathArguments(path)];
  const records = recordsOf(await readGit(call, [...filters.settings, "--literal-pathspecs", ...command])).values();

  const rows = [];
  const unstagedPaths: string[] = [];
  for (const record of records) {
    const [code, pathFromRoot] = [record.slice(0, 2), record.slice(3)];
    // A rename or a copy is followed by a record that holds the earlier path.
    const earlierPath = /[RC]/.test(code) ? records.next().value : undefined;
    const row = {
      path: repository.outputPath(pathFromRoot),
      status: statusOf(code),
      staged: !" ?".includes(code.charAt(0)),
      unstaged: !" ?".includes(code.charAt(1)),
      ...(earlierPath && code.includes("R") ? { from: repository.outputPath(earlierPath) } : {}),
    } as const;
    if (code.charAt(1) === "M") unstagedPaths.push(pathFromRoot);
    const isWanted = only === "untracked" ? row.status === "untracked" : !only || row[only];
    if (isWanted) rows.push(row);
  }
  await filters.explain(unstagedPaths);
  return rows;
}
