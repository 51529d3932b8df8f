// What undo shares with git's steps, which know for themselves what they changed and how to take it back.
import type { Value } from "../../core/value.ts";
import type { CallWith } from "../builtin.ts";
import type { Change } from "./journal.ts";
import { recorderOf } from "./recorder.ts";

export type GitOutcome =
  /** `change` is plain JSON, and `description` words the step that takes it back. */
  | { change: Value; description: string }
  /** Why it cannot be taken back, as a clause. */
  | { irreversible: string }
  | { unchanged: true };

/** One undo, as it is checked before it starts. Its steps see this same object, in the order in which they will run. */
export interface UndoAhead {
  /** Whether an earlier step of the undo changes this real path, or a folder above it. */
  willChange(path: string): boolean;
  /** Says that this step rewrites these files, so that the later steps can check them only when they run. */
  rewrites(paths: string[]): void;
}

export function changeOf(outcome: GitOutcome): Change {
  if ("unchanged" in outcome) return { kind: "nothing" };
  return "irreversible" in outcome
    ? { kind: "irreversible", reason: outcome.irreversible }
    : { kind: "git", change: outcome.change, description: outcome.description };
}

export async function recordGitChange(call: CallWith, outcome: GitOutcome): Promise<void> {
  (await recorderOf(call))?.note(changeOf(outcome));
}
