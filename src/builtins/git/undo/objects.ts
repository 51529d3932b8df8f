// git prunes an object once nothing points to it, such as the version of a file that was staged before `git add`.
// behest leaves nothing in the repository to hold on to it, and keeps a copy with the step's record instead.
import { type GitCaller, readGit } from "../run.ts";
import { type Edit, type GitChange, isBranch } from "./change.ts";
import { linesOf, parseEntry } from "./state.ts";

/** Past this size nothing is copied, and an undo works for as long as git keeps the objects. */
const MAX_PACK_BYTES = 8 * 2 ** 20;

const asLines = (lines: string[]) => Buffer.from(lines.map((line) => `${line}\n`).join(""));

/** The objects that one side of an edit names and the other does not. */
function objectsOf(edit: Edit, side: "from" | "to"): string[] {
  if (edit.kind === "switch") return [edit[side].commit ?? []].flat();
  if (edit.kind !== "index") return [edit[side] ?? []].flat();
  const stages = edit.entries.flatMap((entry) => (entry.from === entry.to ? [] : parseEntry(entry[side])));
  // A submodule's commit is in another repository.
  return stages.filter(({ mode, isIntent }) => mode !== "160000" && !isIntent).map(({ object }) => object);
}

/** Commits are left out, since git's reflog holds on to them. */
const isCopied = (edit: Edit) =>
  edit.kind === "index" || edit.kind === "stash" || (edit.kind === "ref" && !isBranch(edit.name));

/** What a commit holds on to of an edit's objects, and so needs no copy. */
function committedPartOf(edit: Edit): string | null {
  if (edit.kind === "index") return edit.base && `${edit.base}^{tree}`;
  return edit.kind === "stash" ? `${edit.from}^1` : `${edit.from}^{}`;
}

/** The change, with a copy of the staged files, stashes and tag messages that it leaves nothing pointing to. */
export async function withPack(call: GitCaller, change: GitChange): Promise<GitChange> {
  const revisions = change.edits.filter(isCopied).flatMap((edit) => {
    const objects = objectsOf(edit, "from");
    const committed = committedPartOf(edit);
    return objects.length > 0 && committed ? [...objects, `^${committed}`] : objects;
  });
  if (revisions.length === 0) return change;
  const options = { cwd: change.location.root, input: asLines(revisions), maxBytes: MAX_PACK_BYTES };
  const command = ["pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--no-sparse"];
  const pack = await readGit(call, command, options).catch(() => undefined);
  return pack ? { ...change, pack: pack.toString("base64") } : change;
}

export async function unpack(call: GitCaller, { location, pack }: GitChange): Promise<void> {
  if (pack) await readGit(call, ["unpack-objects", "-q"], { cwd: location.root, input: Buffer.from(pack, "base64") });
}

/** Whether an edit needs an object that neither git nor the record of the step has. */
export async function lacksObjects(call: GitCaller, { location, pack }: GitChange, edit: Edit): Promise<boolean> {
  const objects = pack && isCopied(edit) ? [] : objectsOf(edit, "to");
  if (objects.length === 0) return false;
  const answers = await readGit(call, ["cat-file", "--batch-check"], { cwd: location.root, input: asLines(objects) });
  return linesOf(answers).some((answer) => answer.endsWith(" missing"));
}
