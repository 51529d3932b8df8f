import { decodeName } from "../../home/file-names.ts";
import type { BuiltinCall, CallWith } from "../builtin.ts";
import { lineConverter } from "../files/read-text.ts";
import { blockFilters } from "./filters.ts";
import { checkRevision, findRepository, pathArguments, type Repository } from "./repository.ts";
import { readGit } from "./run.ts";

/** These keep git from starting a diff program, a text converter, or another git inside a submodule. */
const NO_DIFF_PROGRAMS = ["--no-ext-diff", "--no-textconv", "--submodule=short"];
const COUNTS_AND_PATCH = [...NO_DIFF_PROGRAMS, "--no-color", "--find-renames", "--numstat", "--patch", "-z"];
const WHOLE_REPOSITORY = ["-c", "diff.relative=false"];

/** Reads what `COUNTS_AND_PATCH` prints: a record for each file, an empty record, and then the patch. */
async function parseChanges(call: CallWith, output: Buffer, { outputPath }: Repository) {
  const divide = output.indexOf("\0\0");
  const counts = divide < 0 ? output : output.subarray(0, divide);
  const records = decodeName(counts).split("\0").values();
  const lineCount = (digits: string | undefined) => (digits === "-" ? null : Number(digits));
  const files = [];
  const pathsFromRoot: string[] = [];
  for (const record of records) {
    const [, added, removed, named] = /^\n?(\d+|-)\t(\d+|-)\t(.*)$/s.exec(record) ?? [];
    if (named === undefined) continue;
    // A rename has no path in its record. Its earlier and its new path are the next two.
    const from = named ? undefined : records.next().value;
    const path = named || (records.next().value ?? "");
    pathsFromRoot.push(path);
    const row = { path: outputPath(path), added: lineCount(added), removed: lineCount(removed) };
    files.push(from ? { ...row, from: outputPath(from) } : row);
  }
  const patch = divide < 0 ? "" : await toText(call, output.subarray(divide + 2));
  return { changes: { files, patch }, pathsFromRoot };
}

/** git prints each file's lines in that file's own encoding. */
export async function toText(call: CallWith, output: Buffer): Promise<string> {
  const convert = lineConverter(call, "git's output", { needsOnlyAscii: true });
  return (await convert(output)).toString();
}

export async function diff(call: BuiltinCall<"git.diff">) {
  const { path, staged, ref, other } = call.args;
  const revisions = [ref || "HEAD", ...(other ? [other] : [])].map(checkRevision);
  const repository = await findRepository(call, call.args.from_root);
  const filters = await blockFilters(call, repository);
  const output = await readGit(call, [
    ...[...filters.settings, ...WHOLE_REPOSITORY, "--literal-pathspecs", "diff", ...COUNTS_AND_PATCH],
    ...(staged ? ["--cached"] : []),
    // A repository with no commits has no HEAD yet.
    ...(ref || other ? [] : ["--ignore-missing"]),
    ...revisions,
    ...pathArguments(path),
  ]);
  const { changes, pathsFromRoot } = await parseChanges(call, output, repository);
  const readsWorkingTree = !staged && !other && !ref?.includes("..");
  if (readsWorkingTree) await filters.explain(pathsFromRoot);
  return changes;
}

export async function show(call: BuiltinCall<"git.show">) {
  const commit = `${checkRevision(call.args.ref)}^{commit}`;
  const repository = await findRepository(call, call.args.from_root);
  const output = await readGit(call, [
    ...[...WHOLE_REPOSITORY, "show", "--no-show-signature", "--format=%H%x00%aN%x00%aI%x00%B", ...COUNTS_AND_PATCH],
    // A merge is shown against its first parent.
    ...["-m", "--first-parent", "--max-count=1", commit, "--"],
  ]);
  let position = 0;
  const nextField = () => {
    const start = position;
    position = output.indexOf(0, start) + 1 || output.length + 1;
    return output.toString("utf8", start, position - 1);
  };
  const header = { hash: nextField(), author: nextField(), date: nextField(), message: nextField().trim() };
  const { changes } = await parseChanges(call, output.subarray(position), repository);
  return { ...header, ...changes };
}
