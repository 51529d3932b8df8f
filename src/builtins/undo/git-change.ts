// What undo shares with git's steps, which know for themselves what they changed and how to take it back.
import type { Value } from "../../core/value.ts";
import type { CallWith } from "../builtin.ts";
import { type Recorder, recorderOf } from "./recorder.ts";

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

/** A record larger than this holds file content, and so counts towards the bound on copies. */
const SMALL_RECORD_BYTES = 100_000;

export function noteGitOutcome(recorder: Recorder | undefined, outcome: GitOutcome): void {
  if (!recorder) return;
  if ("unchanged" in outcome) return void recorder.note({ kind: "nothing" });
  if ("irreversible" in outcome) return void recorder.note({ kind: "irreversible", reason: outcome.irreversible });
  const { change, description } = outcome;
  const bytes = JSON.stringify(change).length;
  const { lost } = recorder.reserve(bytes > SMALL_RECORD_BYTES ? bytes : 0);
  recorder.note(lost === undefined ? { kind: "git", change, description } : { kind: "irreversible", reason: lost });
}

export async function recordGitChange(call: CallWith, outcome: GitOutcome): Promise<void> {
  noteGitOutcome(await recorderOf(call), outcome);
}
