// Taking back what git's steps did to a repository. A step is recorded as the edits that it made (undo/change.ts,
// undo/note.ts). Each is checked against later work (undo/blockers.ts), and then reversed (undo/make-edit.ts).
import { join } from "node:path";
import { BehestError } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import type { Call } from "../../drivers/driver.ts";
import type { Session } from "../../drivers/session.ts";
import type { GitOutcome, UndoAhead } from "../undo/git-change.ts";
import { callerFor, type GitCaller } from "./run.ts";
import { blockerOf, isMade, writtenBlocker } from "./undo/blockers.ts";
import { type Edit, type GitChange, isBranch, reverseOf, shortName } from "./undo/change.ts";
import type { WillChange } from "./undo/edits-in-the-way.ts";
import { makeEdit, settleBranchSettings } from "./undo/make-edit.ts";
import { lacksObjects, unpack } from "./undo/objects.ts";
import { outcomeOf, unstoppable } from "./undo/record.ts";
import { locate, readBranchSettings } from "./undo/state.ts";
import { RepositoryView } from "./undo/view.ts";

/** For each undo that is being checked, its repositories as the steps checked so far will leave them. */
const viewsOfUndos = new WeakMap<UndoAhead, Map<string, RepositoryView>>();

/** The edits that are still to be made to take a change back, or why they must not be. */
async function editsDue(view: RepositoryView, change: GitChange, willChange: WillChange): Promise<Edit[] | string> {
  const { root, gitDir, indexFile } = change.location;
  const found = await locate(view.call, root).catch(() => undefined);
  if (found?.gitDir !== gitDir || found.indexFile !== indexFile) return `the repository is no longer at ${root}`;

  const due: Edit[] = [];
  for (const edit of reverseOf(change).edits) {
    if (await isMade(view, edit)) continue;
    if (await lacksObjects(view.call, change, edit)) return "git has since pruned what it would put back";
    const blocker = await blockerOf(view, edit, willChange);
    if (blocker) return blocker;
    await view.assume(edit);
    due.push(edit);
  }
  return (due.length > 0 && writtenBlocker(view, change.written ?? [], willChange)) || due;
}

/** Why later work blocks taking a change back, if it does. Call it for an undo's steps in the order that they will run. */
export async function checkGitChange(session: Session, recorded: Value, ahead: UndoAhead): Promise<string | undefined> {
  const change = recorded as unknown as GitChange;
  const { location } = change;
  const caller = callerFor(session, "undo.git");
  const views = viewsOfUndos.get(ahead) ?? new Map<string, RepositoryView>();
  const known = views.get(location.gitDir) ?? new RepositoryView(caller, location);
  // If its second edit is blocked, a change is left whole, so its first must not be taken as made.
  const view = change.edits.length > 1 || change.written ? known.copy() : known;
  const due = await editsDue(view, change, (path) => ahead.willChange(path));
  if (typeof due === "string") return due;

  viewsOfUndos.set(ahead, views.set(location.gitDir, view));
  if (due.some(({ kind }) => kind === "switch")) {
    ahead.rewrites([...view.rewritten].map((path) => join(location.root, path)));
  }
  return undefined;
}

/** It passes over what is already taken back, so it can be run again after a crash. */
export async function takeBackGitChange(call: Call, recorded: Value, keepReverse: (outcome: GitOutcome) => unknown) {
  const change = recorded as unknown as GitChange;
  const { location } = change;
  const due = await editsDue(new RepositoryView(call, location), change, () => false);
  if (typeof due === "string") {
    throw new BehestError("validation_error", `The git step cannot be taken back, because ${due}.`, {
      suggestion: "Nothing was changed by this step. Use git itself to sort it out.",
    });
  }
  const reverse = await withBranchSettings(call, reverseOf(change));
  await keepReverse(await outcomeOf(call, reverse));

  // A git that is stopped half way through a switch leaves files of both branches.
  const caller = unstoppable(call);
  await unpack(caller, change);
  for (const edit of due) await makeEdit(caller, location, edit);
  for (const edit of reverse.edits) if (edit.kind === "ref") await settleBranchSettings(caller, location, edit);
}

/** Notes the settings of each branch that is about to be deleted. */
async function withBranchSettings(call: GitCaller, change: GitChange): Promise<GitChange> {
  const edits = change.edits.map(async (edit) => {
    if (edit.kind !== "ref" || edit.to || !isBranch(edit.name)) return edit;
    return { ...edit, settings: await readBranchSettings(call, change.location, shortName(edit.name)) };
  });
  return { ...change, edits: await Promise.all(edits) };
}
