// Makes one edit. A ref moves only from the value that it is expected to have, which git checks under its own lock.
import { type GitCaller, readGit } from "../run.ts";
import { type Edit, isBranch, type Location, type RefEdit, type SwitchEdit, shortName } from "./change.ts";
import { readBranchSettings } from "./state.ts";
import { writeIndex } from "./write-index.ts";

const REFLOG = ["-m", "behest: undo"];

export async function makeEdit(call: GitCaller, location: Location, edit: Edit): Promise<void> {
  const git = (command: string[]) => readGit(call, command, { cwd: location.root });
  switch (edit.kind) {
    case "index":
      return writeIndex(call, location, edit);
    case "commit":
      return void (await git(moveRef(edit.branch ?? "HEAD", edit.from, edit.to)));
    case "ref":
      return void (await git(moveRef(edit.name, edit.from, edit.to)));
    case "switch":
      return void (await git(switchCommand(edit)));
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
  if (!edit.to) return void (present.length > 0 && (await configure("--remove-section", `branch.${branch}`)));
  for (const [key, value] of edit.settings ?? []) {
    if (!present.some(([presentKey]) => presentKey === key)) await configure("--add", "--", key, value);
  }
}
