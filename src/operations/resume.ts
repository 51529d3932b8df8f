import { clearAbandonedDrafts } from "../builtins/files/drafts.ts";
import { BehestError } from "../core/errors.ts";
import { currentRow, replay } from "../engine/history.ts";
import type { JobObserver } from "../engine/launch.ts";
import { resolveDecisions, stepsGoneWrong } from "../engine/resume.ts";
import { stepsToRunAgain } from "../engine/run-again.ts";
import { withHandlersAgain } from "../engine/run-handlers-again.ts";
import { hasEnded, type Job, waitingError, waitsForPerson } from "../plan/job.ts";
import { requirePersonToSettle } from "../policy/ownership.ts";
import { rollbacksOf } from "../store/job-rollbacks.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan } from "../store/plans.ts";
import { openRuns, scheduleOfJob } from "../store/schedules.ts";
import type { Context } from "./context.ts";
import { continueWaiting, prepareToContinue } from "./continue-job.ts";
import { startOnEngine } from "./engines.ts";
import { shownJob, stateOf } from "./find-jobs.ts";
import { noteStartedJob } from "./launch.ts";
import type { JobsInputs } from "./table/jobs.ts";

const cannotResume = (message: string, suggestion: string) =>
  new BehestError("invalid_argument", message, { suggestion });

function startAfresh({ plan_id, cwd }: Job, planFolder: string): string {
  const folder = cwd === planFolder ? "" : ` in ${cwd}, with --cwd`;
  return `To start a new job, run \`behest execute ${plan_id}\`${folder}.`;
}

/**
 * A job's stored outputs describe a world that a person's rollback has changed, even one that got only part of the way.
 * What a handler's rollback took back is known, so that is no obstacle. This gives the id of the last such job.
 */
function refuseRolledBack(context: Context, row: JobRow, advice: string): string | undefined {
  let byHandler: string | undefined;
  for (const rollback of rollbacksOf(context.home.db, row)) {
    const { steps } = stateOf(context, rollback).job;
    // The steps that put files back can be repeated, so one that was cut short is not `unknown`.
    const hasActed = steps.some(
      ({ status, use, attempts }) =>
        status === "succeeded" || status === "unknown" || (use?.startsWith("undo.") && attempts.length > 0),
    );
    if (!hasActed && hasEnded(rollback)) continue;
    if (!readPlan(context.home.db, rollback.plan_id).by_handler) {
      throw cannotResume(`Job ${row.id} was rolled back by job ${rollback.id}, so it cannot be resumed.`, advice);
    }
    byHandler = rollback.id;
  }
  return byHandler;
}

/** The runs of a schedule never overlap, and a resume would make an old one run beside the latest. */
function refuseOverlap({ home }: Context, row: JobRow): void {
  const schedule = scheduleOfJob(home.db, row);
  if (schedule === undefined) return;
  const runs = openRuns(home.db, schedule).map(({ id }) => currentRow(home, id));
  const other = runs.find((run) => !hasEnded(run));
  if (!other) return;
  throw cannotResume(
    `Job ${row.id} is a run of the schedule ${schedule}, whose run ${other.id} is still ${other.status}.`,
    `Resume it once that has ended. \`behest schedules pause ${schedule}\` keeps the next from starting.`,
  );
}

/** Goes on with a job that has ended. */
export async function resumeJob(context: Context, row: JobRow, input: JobsInputs["resume"] & JobObserver) {
  const { actor } = context;
  const { id, status } = row;
  const { retry = [], skip = [] } = input;
  if (status === "running") {
    throw cannotResume(
      `Job ${id} is still running, so there is nothing to resume.`,
      `Run \`behest jobs watch ${id}\`.`,
    );
  }
  // A step that was killed while it wrote a file has left a draft beside that file.
  clearAbandonedDrafts(context.home);
  const plan = readPlan(context.home.db, row.plan_id);
  const state = replay(context.home, row, plan);
  const { job } = state;
  if (status === "waiting") {
    // A wait can be sat out, and a question shown afresh. A mere preview is cheaper to start again. An agent must not
    // renew a preview, because the person who has read the old one would then approve files that they never saw.
    const isRenewed = job.questions !== undefined && !actor.agent;
    const mayGoOn = (isRenewed || !waitsForPerson(job)) && retry.length + skip.length === 0;
    if (!mayGoOn) throw waitingError((await shownJob(context, job)).job);
    return (await continueWaiting(context, { row, plan, state }, { cause: "resume" }, input)).done;
  }
  const rollback = refuseRolledBack(context, row, startAfresh(job, plan.cwd));
  if (status === "succeeded" && retry.length === 0) {
    const [handled] = stepsGoneWrong(job.steps);
    const howToRetry = handled ? `To run a failed step again, add --retry '${handled.id}'. ` : "";
    throw cannotResume(
      `Job ${id} has succeeded, so there is nothing to resume.`,
      howToRetry + startAfresh(job, plan.cwd),
    );
  }
  refuseOverlap(context, row);
  if (retry.length + skip.length > 0) requirePersonToSettle(context, id);

  const decisions = resolveDecisions(state, { retry, skip });
  const { again, notices } = withHandlersAgain(state, stepsToRunAgain(state, decisions.retry), rollback);
  // Resuming is no way to approve a preview. A job that began as one goes on as one, and waits again.
  const preview = state.approvals !== undefined;
  const { home, launch, ...restored } = await prepareToContinue(context, { row, plan, state }, { ...input, preview });
  const resumption = { row, state, actor, ...decisions, again, notices: [...notices, ...restored.notices] };
  const { done } = await startOnEngine(home, launch, input, resumption);
  noteStartedJob(context, id);
  return done;
}
