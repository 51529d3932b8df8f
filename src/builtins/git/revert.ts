import { CallFailure } from "../../core/call-failure.ts";
import type { BuiltinCall } from "../builtin.ts";
import { rewrite } from "./rewrite/index.ts";
import { applyChange, refuseStaged, refuseUncommitted } from "./rewrite/merging.ts";
import { shortId } from "./undo/change.ts";
import { linesOf, readHead } from "./undo/state.ts";

export async function revert(call: BuiltinCall<"git.revert">) {
  const { ref, mainline } = call.args;
  const files = await rewrite(call, async (scratch) => {
    const [head, commit] = await Promise.all([scratch.commitOf("HEAD"), scratch.commitOf(ref)]);
    const parents = linesOf(await scratch.git(["rev-parse", `${commit}^@`]));
    const parent = parents.length === 0 ? await scratch.emptyTree() : parentToKeep(commit, parents, mainline);
    const options = parents.length > 1 ? [`--mainline=${mainline}`] : [];
    const purpose = {
      subject: `Reverting ${shortId(commit)}`,
      byHand: ["git revert", ...options, shortId(commit)].join(" "),
    };

    const tree = await applyChange(scratch, { before: commit, after: parent, onto: head }, purpose);
    const targets = await scratch.compare("diff-tree", tree, head);
    // A commit that only moved a submodule has no files among the targets.
    if (targets.size === 0 && (await scratch.try(["diff-tree", "--quiet", "-r", tree, head])).succeeded) {
      throw new CallFailure(
        `This branch has none of the changes of ${shortId(commit)}, so there is nothing to revert.`,
      );
    }
    await refuseStaged(scratch, head, `${purpose.subject} makes a commit`);
    await refuseUncommitted(scratch, head, targets, purpose);
    return { targets, command: ["revert", "--no-edit", ...options, commit] };
  });
  return { hash: shortId((await readHead(call, { root: call.session.cwd })).commit), files };
}

function parentToKeep(commit: string, parents: string[], mainline: number | undefined): string {
  const parent = parents.length === 1 ? parents[0] : parents[(mainline ?? 0) - 1];
  if (parent) return parent;
  const sides = parents.map((one, index) => `${index + 1} (${shortId(one)})`).join(" or ");
  throw new CallFailure(`${shortId(commit)} is a merge, and could be reverted to its parent ${sides}.`, {
    suggestion: "Set `mainline` to the one to keep. 1 is the branch that was merged into.",
  });
}
