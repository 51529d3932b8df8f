import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall } from "../builtin.ts";
import { listPaths } from "./repository.ts";
import { emptyFolders, type Folder, putFoldersBack } from "./rewrite/empty-folders.ts";
import { filesInTheWayOf } from "./rewrite/in-the-way.ts";
import { rewrite } from "./rewrite/index.ts";
import { applyChange, refuseStaged, refuseUncommitted } from "./rewrite/merging.ts";
import type { Scratch, Targets } from "./rewrite/scratch.ts";

export async function stash(call: BuiltinCall<"git.stash">) {
  const { message, include_untracked, allow_none } = call.args;
  let folders: Folder[] = [];
  const files = await rewrite(call, async (scratch) => {
    const head = await scratch.commitOf("HEAD");
    const [onDisk, staged, others] = await Promise.all([
      scratch.compare("diff-index", head),
      scratch.compare("diff-index", "--cached", head),
      scratch.list("ls-files", "-z", "--others", "--exclude-standard"),
    ]);
    await refuseIntentsToAdd(scratch);
    const changed = new Map([...staged, ...onDisk]);
    // A repository inside this one is listed as a folder, and git leaves it alone.
    const untracked = others.filter((path) => !path.endsWith("/") && !changed.has(path));
    if (include_untracked) for (const path of untracked) changed.set(path, "");
    else if (untracked.length > 0) {
      const names = listPaths(untracked.map((path) => scratch.outputPath(path)));
      call.log("notice", `Untracked files stay where they are, unless \`include_untracked\` is true: ${names}.`);
    }
    if (changed.size === 0 && allow_none) return { targets: changed };
    // git would succeed, and a later step would then bring back some older stash.
    if (changed.size === 0) {
      throw new CallFailure(
        `There are no changes to stash${untracked.length > 0 ? ", apart from untracked files" : ""}.`,
        {
          suggestion:
            untracked.length > 0 ? "Set `include_untracked` to stash those." : "Set `allow_none` if that is no fault.",
        },
      );
    }
    refuseUnstashed(scratch, changed);
    const overlooked = await overlookedChanges(scratch);
    if (include_untracked) folders = await emptyFolders(scratch);
    const options = [
      ...(include_untracked ? ["--include-untracked"] : []),
      ...(message ? [`--message=${message}`] : []),
    ];
    return { targets: new Map([...overlooked, ...changed]), command: ["stash", "push", ...options] };
  });
  putFoldersBack(folders);
  return { files };
}

/** git removes whatever stands where a committed file belongs, such as a new folder of that name, stashed or not. */
function refuseUnstashed(scratch: Scratch, stashed: Targets): void {
  const restored = [...stashed].flatMap(([path, entry]) => (entry ? path : []));
  const lost = filesInTheWayOf(scratch.root, restored).filter((path) => !stashed.has(path));
  if (lost.length === 0) return;
  const names = listPaths(lost.map((path) => scratch.outputPath(path)));
  throw new CallFailure(`git would delete ${names} to put a committed file back, and would not stash that.`, {
    suggestion: "Nothing was changed. Move it aside, or stage it with `git.add` first.",
  });
}

async function refuseIntentsToAdd(scratch: Scratch): Promise<void> {
  const intents = [...(await scratch.compare("diff-files", "--diff-filter=A")).keys()];
  if (intents.length === 0) return;
  const names = listPaths(intents.map((path) => scratch.outputPath(path)));
  throw new CallFailure(`git cannot stash a file that is only marked as to be added: ${names}.`, {
    suggestion: "Nothing was changed. Stage it with `git.add` first.",
  });
}

/**
 * git resets a file that it was told to assume unchanged, and does not stash it. This refuses if that would lose an edit,
 * and gives the missing ones, which will come back.
 */
async function overlookedChanges(scratch: Scratch): Promise<Targets> {
  const assumed = await scratch.stopAssumingUnchanged();
  if (assumed.size === 0) return new Map();
  const onDisk = await scratch.compare("diff-files");
  const changed = new Map([...onDisk].filter(([path]) => assumed.has(path)));
  const edited = filesInTheWayOf(scratch.root, [...changed.keys()]);
  if (edited.length === 0) return changed;
  const names = listPaths(edited.map((path) => scratch.outputPath(path)));
  throw new CallFailure(`git would discard the edits to ${names}, as it was told to assume no change there.`, {
    suggestion:
      "Nothing was changed. Run `git update-index --no-assume-unchanged` on each, or use `--skip-worktree` to keep them.",
  });
}

export async function unstash(call: BuiltinCall<"git.unstash">) {
  const name = `stash@{${call.args.index}}`;
  const purpose = { subject: "Bringing the stash back", byHand: `git stash pop ${call.args.index}` };
  const files = await rewrite(call, async (scratch) => {
    const stashed = await scratch.find(name);
    if (!stashed)
      throw new CallFailure(`There is no ${name}.`, { suggestion: "`behest git stashes` lists the stashes." });
    const head = await scratch.commitOf("HEAD");
    const tree = await applyChange(scratch, { before: `${stashed}^1`, after: stashed, onto: head }, purpose);
    // A stash keeps its untracked files in a third parent.
    const untracked = await scratch.find(`${stashed}^3`);
    const added = untracked ? await scratch.compare("diff-tree", untracked, await scratch.emptyTree()) : new Map();
    const committed = new Set(added.size > 0 ? await scratch.list("ls-files", "-z") : []);
    const taken = [...added.keys()].filter((path) => committed.has(path));
    if (taken.length > 0) {
      throw new CallFailure(`The stash has new files that git now tracks: ${listPaths(taken)}.`, {
        suggestion: `Nothing was changed. \`git show ${name}^3\` has the stashed ones.`,
      });
    }
    const targets: Targets = new Map([...(await scratch.compare("diff-tree", tree, head)), ...added]);
    await refuseUncommitted(scratch, head, targets, purpose);
    const keepsIndex = await hasVersionOnlyStaged(scratch, stashed);
    if (keepsIndex) await refuseStaged(scratch, head, `${purpose.subject} stages files`);
    return { targets, command: ["stash", "pop", ...(keepsIndex ? ["--index"] : []), name] };
  });
  return { files };
}

/** Whether a file was staged and then edited again. A plain pop brings back the edit, and drops the staged version. */
async function hasVersionOnlyStaged(scratch: Scratch, stashed: string): Promise<boolean> {
  // A stash keeps the commit that it was made on as its first parent, and the index as its second.
  const [staged, editedAfter] = await Promise.all([
    scratch.compare("diff-tree", `${stashed}^2`, `${stashed}^1`),
    scratch.compare("diff-tree", stashed, `${stashed}^2`),
  ]);
  return [...staged].some(([path, entry]) => entry && editedAfter.has(path));
}
