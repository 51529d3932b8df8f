// Makes one edit. A ref moves only from the value that it is expected to have, which git checks under its own lock.
import { type GitCaller, readGit } from "../run.ts";
import {
  type Edit,
  type IndexEdit,
  isBranch,
  type Location,
  type RefEdit,
  type StashEdit,
  type SwitchEdit,
  shortName,
} from "./change.ts";
import { readBranchSettings, readStashes } from "./state.ts";
import { writeIndex } from "./write-index.ts";

const REFLOG = ["-m", "behest: undo"];

export async function makeEdit(call: GitCaller, location: Location, edit: Edit): Promise<void> {
  if (edit.kind === "index") return writeIndex(call, location, edit);
  const command = edit.kind === "stash" ? await stashCommand(call, location, edit) : commandFor(edit);
  await readGit(call, command, { cwd: location.root });
}

/** A stash that is put back becomes the newest. */
async function stashCommand(call: GitCaller, location: Location, { from, to, message }: StashEdit): Promise<string[]> {
  if (to) return ["stash", "store", `--message=${message}`, to];
  const position = (await readStashes(call, location)).findIndex(({ commit }) => commit === from);
  return ["stash", "drop", "--quiet", `stash@{${position}}`];
}

function commandFor(edit: Exclude<Edit, IndexEdit | StashEdit>): string[] {
  switch (edit.kind) {
    case "commit":
      return moveRef(edit.branch ?? "HEAD", edit.from, edit.to);
    case "ref":
      return moveRef(edit.name, edit.from, edit.to);
    case "switch":
      return switchCommand(edit);
  }
}

/** To git, an empty old value means that the ref must not exist. */
const moveRef = (name: string, from: string | null, to: string | null): string[] => [
  ...["update-ref", ...REFLOG, "--no-deref"],
  ...(to ? [name, to] : ["-d", name]),
  from ?? "",
];

function switchCommand({ to: { branch, commit } }: SwitchEdit): string[] {
  if (!commit) return ["symbolic-ref", "HEAD", branch ?? ""];
  const target = branch ? ["--no-guess", "--", shortName(branch)] : ["--detach", commit];
  return ["switch", "--quiet", "--no-overwrite-ignore", ...target];
}

/** A branch's settings go with it, as they do with `git branch -d`, and come back with it. */
export async function settleBranchSettings(call: GitCaller, location: Location, edit: RefEdit): Promise<void> {
  if (!isBranch(edit.name)) return;
  const configure = (...words: string[]) => readGit(call, ["config", "--local", ...words], { cwd: location.root });
  const branch = shortName(edit.name);
  const present = await readBranchSettings(call, location, branch);
  if (!edit.to && present.length > 0) await configure("--remove-section", `branch.${branch}`);
  const wanted = (edit.to && edit.settings) || [];
  for (const [key, value] of wanted) {
    if (!present.some(([presentKey]) => presentKey === key)) await configure("--add", "--", key, value);
  }
}
