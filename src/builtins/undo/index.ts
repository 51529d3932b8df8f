// The built-ins that a reverse plan calls. Both pass over what is already undone, so both are safe to repeat.
import { BehestError } from "../../core/errors.ts";
import { readJobRow } from "../../store/jobs.ts";
import type { CallWith } from "../builtin.ts";
import { clearAbandonedDrafts } from "../files/drafts.ts";
import { pace } from "../files/pace.ts";
import { checkPaths, checkRepository, jobToUndo } from "./access.ts";
import { noteGitOutcome } from "./git-change.ts";
import { isPathEntry, pathsOf } from "./journal.ts";
import { recorderOf } from "./recorder.ts";
import { Rehearsal } from "./rehearsal.ts";
import { restore } from "./restore.ts";
import { blockedError, type Remainder, selectChanges } from "./selection.ts";
import { storeOf } from "./store.ts";

export { job } from "./own-job.ts";

type UndoCall = CallWith<{ job: string; changes: string }>;

async function begin(call: UndoCall) {
  const { session, args } = call;
  if (!call.job || readJobRow(session.home.db, call.job.id)?.engine !== "local") {
    throw new BehestError("validation_error", "Undo is for the local engine, and Temporal cannot run it.", {
      suggestion: "Run the plan without --engine, on the machine that has the copies.",
    });
  }
  const { id } = jobToUndo(session, args.job);
  const store = await storeOf(session);
  store.lock(id);
  const selected = selectChanges(store, id, args.changes);
  const recorder = await recorderOf(call);
  recorder?.note({ kind: "nothing" });
  return { store, selected, recorder };
}

export async function files(call: UndoCall) {
  const { session, args, signal } = call;
  const { store, selected, recorder } = await begin(call);
  const changes = selected.flatMap(({ step, entry }) => (isPathEntry(entry) ? { step, entry } : []));
  // A draft that a killed process left would pass for later work.
  clearAbandonedDrafts(session.home);

  const rehearsal = new Rehearsal(session);
  const blocked: Remainder[] = [];
  for (const { step, entry } of changes) {
    await pace(signal);
    const obstacle = await rehearsal.reverse(entry);
    if (obstacle) blocked.push({ step, reason: obstacle.reason });
  }
  if (blocked.length > 0) throw blockedError(args.job, blocked);

  for (const { step, entry } of changes) {
    signal.throwIfAborted();
    checkPaths(session, pathsOf(entry.change));
    const finding = await restore({ call, store, recorder }, entry);
    if (finding.status === "lost") throw blockedError(args.job, [{ step, reason: finding.reason }]);
    if (finding.status === "blocked") {
      throw blockedError(args.job, [{ step, reason: `${rehearsal.nameOf(finding.path)} ${finding.problem}` }]);
    }
  }
  return { undone: rehearsal.takeChanges().length };
}

export async function git(call: UndoCall) {
  const { selected, recorder } = await begin(call);
  checkRepository(call.session);
  const { takeBackGitChange } = await import("../git/undo.ts");
  let undone = 0;
  for (const { entry } of selected) {
    if (entry.change.kind !== "git") continue;
    await takeBackGitChange(call, entry.change.change, (outcome) =>
      noteGitOutcome(recorder?.reversing(entry), outcome),
    );
    entry.journal.update(entry, { undone: true });
    undone++;
  }
  return { undone };
}
