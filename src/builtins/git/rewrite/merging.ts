// Works a merge out beforehand, so that one which would conflict or overwrite uncommitted work is never begun.
import { CallFailure } from "../../../core/call-failure.ts";
import { listPaths, recordsOf } from "../repository.ts";
import { filesInTheWayOf } from "./in-the-way.ts";
import type { Scratch, Targets } from "./scratch.ts";

/** How a refusal names what was to be done, and the git command with which a person can do it. */
export interface Purpose {
  subject: string;
  byHand: string;
}

/** The tree that merging two commits gives. */
export async function mergeCommits(scratch: Scratch, ours: string, theirs: string, { subject, byHand }: Purpose) {
  const merged = await scratch.try(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs]);
  const [tree, ...conflicts] = recordsOf(merged.stdout);
  if (!tree) {
    throw new CallFailure(`${subject} cannot be worked out: ${merged.complaint}`, {
      suggestion: `It takes git 2.38 or later, and commits with a common history. Or run \`${byHand}\` yourself.`,
    });
  }
  if (merged.succeeded) return tree;
  throw new CallFailure(`${subject} would conflict in ${listPaths(conflicts) || "a renamed folder"}.`, {
    suggestion: `Nothing was changed. To settle the conflict by hand, run \`${byHand}\`.`,
  });
}

/** The tree that `onto` has after the change from `before` to `after` is made to it. */
export async function applyChange(
  scratch: Scratch,
  { before, after, onto }: Record<"before" | "after" | "onto", string>,
  purpose: Purpose,
) {
  // Before git 2.40 a merge cannot be told its base, so both sides are given that base as their only parent.
  const base = await scratch.commit(before);
  const [ours, theirs] = await Promise.all([scratch.commit(onto, base), scratch.commit(after, base)]);
  return mergeCommits(scratch, ours, theirs, purpose);
}

/** Refuses if a file that would be rewritten has changes, or if a file that git does not track is in its place. */
export async function refuseUncommitted(scratch: Scratch, head: string, targets: Targets, { subject }: Purpose) {
  const [edited, staged, tracked] = await Promise.all([
    scratch.compare("diff-files"),
    scratch.compare("diff-index", "--cached", head),
    scratch.list("ls-files", "-z").then((paths) => new Set(paths)),
  ]);
  const present = new Set(filesInTheWayOf(scratch.root, [...targets.keys()]));
  const atRisk = [...present].filter((path) => edited.has(path) || staged.has(path) || !tracked.has(path));
  const removed = [...targets.keys()].filter((path) => !present.has(path) && staged.has(path));
  if (atRisk.length + removed.length === 0) return;
  const names = listPaths([...atRisk, ...removed]);
  throw new CallFailure(`${subject} would overwrite the uncommitted work in ${names}.`, {
    suggestion: "Nothing was changed. Commit or stash that work first, or move it aside.",
  });
}

/** git refuses a step that would mix its work with what is staged. `clash` says how it would, as in "It makes a commit". */
export async function refuseStaged(scratch: Scratch, head: string, clash: string): Promise<void> {
  const staged = [...(await scratch.compare("diff-index", "--cached", head)).keys()];
  if (staged.length === 0) return;
  throw new CallFailure(`${clash}, and there are staged changes to ${listPaths(staged)}.`, {
    suggestion: "Nothing was changed. Commit, stash or unstage them first.",
  });
}
