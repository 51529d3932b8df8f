// Runs one of git's writing commands, and records what takes it back.
import { existsSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { messageOf } from "../../../core/errors.ts";
import type { Value } from "../../../core/value.ts";
import type { Call } from "../../../drivers/driver.ts";
import { type GitOutcome, recordGitChange } from "../../undo/git-change.ts";
import { recorderOf } from "../../undo/recorder.ts";
import type { GitCaller } from "../run.ts";
import { describeChange, type GitChange, reverseOf, type WrittenFile } from "./change.ts";
import { NOTERS, PUSH_IS_FINAL } from "./note.ts";
import { withPack } from "./objects.ts";
import { locate } from "./state.ts";

/** The same call, for work that must be finished even if its step is cancelled. */
export const unstoppable = (call: Call): Call => ({
  ...call,
  signal: new AbortController().signal,
});

export async function outcomeOf(call: GitCaller, change: GitChange): Promise<GitOutcome> {
  if (change.edits.length === 0) return { unchanged: true };
  const kept = await withPack(call, change);
  return { change: kept as unknown as Value, description: describeChange(reverseOf(change)) };
}

/** Reads the repository before a step, and gives the function that tells the outcome after it. */
async function beginNoting(call: Call, written: WrittenFile[]): Promise<(succeeded: boolean) => Promise<GitOutcome>> {
  const noter = NOTERS[call.capability.id];
  // Of git's writes, only a push has nothing to note.
  if (!noter) return async (succeeded) => (succeeded ? { irreversible: PUSH_IS_FINAL } : { unchanged: true });
  const { session } = call;
  // A step of the job may have run `git init` here since the repository was last looked for.
  const key = `git location ${existsSync(join(session.cwd, ".git"))}`;
  const location = await session.shared(key, () => locate(call, session.cwd));
  const finish = await noter(call, location);
  return async (succeeded) => {
    const noted = await finish(succeeded);
    return Array.isArray(noted)
      ? outcomeOf(call, { location, edits: noted, ...(written.length > 0 && { written }) })
      : noted;
  };
}

/** A repository that cannot be read does not stop the step, whose own error says more. */
const unreadable = (error: unknown, succeeded: boolean): GitOutcome =>
  succeeded ? { irreversible: `its repository could not be read (${messageOf(error)})` } : { unchanged: true };

/** Starts one of git's bundled writes. If it rewrites working files, it adds them to the list that it is given. */
type Run<Result> = (written: WrittenFile[]) => Promise<Result>;

async function runAndRecord<Result>(call: Call, run: Run<Result>): Promise<Result> {
  call.signal.throwIfAborted();
  const written: WrittenFile[] = [];
  if (!(await recorderOf(call))) return run(written);
  const finish = await beginNoting(unstoppable(call), written).catch((error) => () => Promise.reject(error));
  let succeeded = false;
  try {
    const result = await run(written);
    succeeded = true;
    return result;
  } finally {
    await recordGitChange(call, await finish(succeeded).catch((error) => unreadable(error, succeeded)));
  }
}

export async function keepingUndo<Result>(call: Call, run: Run<Result>): Promise<Result> {
  // A job's git writes take turns, or each would be recorded with a part of another's work.
  const turns = await call.session.shared("git writes", () => new PQueue({ concurrency: 1 }));
  return turns.add(() => runAndRecord(call, run));
}
