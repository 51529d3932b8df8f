// How a stored job goes on in a new process: after an answer, a cancel, a long wait, or a resume.

import { eraseAbandonedRuns } from "../builtins/script/run-folder.ts";
import { BehestError, type ErrorInfo, toBehestError } from "../core/errors.ts";
import { currentRow, endWaitingJob, replay } from "../engine/history.ts";
import { restoreEnvironment } from "../engine/job-environment.ts";
import type { JobState } from "../engine/job-state.ts";
import type { JobObserver, Launch, Resumption, StartedJob } from "../engine/launch.ts";
import { redactError } from "../engine/stored-values.ts";
import { type Question, resumeAdvice } from "../plan/job.ts";
import { allSteps } from "../plan/step.ts";
import { Secrets } from "../secrets/secrets.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan, type StoredPlan } from "../store/plans.ts";
import { capabilitiesOf } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { startOnEngine } from "./engines.ts";
import { shownJob, stateOf } from "./find-jobs.ts";
import { planForHandlers } from "./handlers-only.ts";
import { prepareLaunch } from "./launch.ts";
import { contextOfPlan } from "./plan-context.ts";
import { refuseRepeatedUndo } from "./undo-launch.ts";

export interface StoredJob {
  row: JobRow;
  plan: StoredPlan;
  state: JobState;
}

export function storedJob({ home }: Context, row: JobRow): StoredJob {
  const plan = readPlan(home.db, row.plan_id);
  return { row, plan, state: replay(home, row, plan) };
}

/**
 * Takes a stored job through the gate again, with the actor, concurrency, time zone and environment that it had.
 * With `preview` the gate only looks for a denial, because the job has been approved or will ask for itself.
 * With `isEnding` only its handlers are left to run.
 */
export async function prepareToContinue(
  caller: Context,
  { row, plan: approved, state: { job, approvals } }: StoredJob,
  { concurrency = job.concurrency, preview, isEnding }: { concurrency?: number; preview: boolean; isEnding?: boolean },
) {
  const context = await contextOfPlan(caller, approved);
  const plan = isEnding ? planForHandlers(context, approved) : approved;
  if (plan.planner === "rollback") refuseRepeatedUndo(context, plan, row.id);
  const capabilities = capabilitiesOf(context, plan);
  const { home, notices } = restoreEnvironment(context.home, row, job, { plan, capabilities });
  const { id, cwd, engine, actor, zone = "UTC" } = job;
  const inputs = Object.keys(job.inputs).length > 0 ? new Secrets(home).unmask(job.inputs) : {};

  // Whoever continues an agent's job, it stays within the folder that it ran in.
  const root = approvals?.root ?? (actor.agent && !context.actor.agent ? cwd : context.root);
  const options = { inputs, cwd, concurrency, preview, yes: true };
  const prepared = prepareLaunch({ ...context, home, root }, plan, options);
  const launch: Launch = { ...prepared, id, actor, root, zone, engine, preview: approvals?.mode };
  return { home, launch, notices };
}

type Continuation = Pick<Resumption, "approval" | "cause" | "answers"> & { concurrency?: number };

export const hasExpired = ({ expires_at }: Question): boolean =>
  expires_at !== undefined && Date.parse(expires_at) <= Date.now();

/** Continues a waiting job from its stored outputs. If this throws, the job waits as it did. */
export async function continueWaiting(
  context: Context,
  stored: StoredJob,
  { concurrency, ...continuation }: Continuation,
  observer: JobObserver,
): Promise<StartedJob> {
  const { row, state } = stored;
  const { actor } = context;
  const { cause } = continuation;
  const isEnding = cause === "reject" || cause === "cancel" || state.job.questions?.some(hasExpired);
  const { home, launch, notices } = await prepareToContinue(context, stored, { concurrency, preview: true, isEnding });
  const resumption = { row, state, actor, ...continuation, retry: [], skip: [], again: [], notices };
  // Only a preview is approved by an answer. Any other job was approved, if at all, before it began.
  const approved_by = state.approvals && continuation.approval ? actor.name : state.job.approved_by;
  return startOnEngine(home, { ...launch, approved_by }, observer, resumption);
}

interface Ending {
  status: "failed" | "cancelled";
  /** The job's error, given why it cannot go on. */
  errorFor(obstacle: ErrorInfo): ErrorInfo;
}

/**
 * Continues a waiting job that must not be left waiting. One that cannot go on, because it is stale or denied, is ended.
 * It gives nothing if another process has taken the job up first.
 */
export async function continueOrEnd(
  context: Context,
  stored: StoredJob,
  continuation: Continuation,
  { status, errorFor, ...observer }: Ending & JobObserver,
): Promise<StartedJob | undefined> {
  const { home } = context;
  const { id } = stored.row;
  try {
    const { done } = await continueWaiting(context, stored, continuation, observer);
    // Nobody has approved the scripts that its preview ran, so their files are of no more use once it ends.
    return { id, done: done.finally(() => eraseAbandonedRuns(home, home.db)) };
  } catch (thrown) {
    const { info } = toBehestError(thrown);
    // A locked database will be free again, and is no reason to end a job.
    if (info.retryable) throw thrown;
    if (!endWaitingJob(home, stored.row, status, redactError(new Secrets(home), errorFor(info)))) return undefined;
    return { id, done: shownJob(context, stateOf(context, currentRow(home, id)).job) };
  }
}

export const hasHandlers = (plan: StoredPlan): boolean => allSteps(plan).some(({ handler }) => handler);

/** A job's error, with why its handlers did not run. */
export const withoutHandlers = (error: ErrorInfo, obstacle: ErrorInfo): ErrorInfo => ({
  ...error,
  message: `${error.message} Its handlers could not run. ${obstacle.message}`,
});

/** Continues a job whose wait is over or whose approval has expired. `dueJobs` lists those. */
export async function continueDueJob(context: Context, row: JobRow, observer: JobObserver = {}) {
  const stored = storedJob(context, row);
  const aboutHandlers = hasHandlers(stored.plan) ? ", and its handlers did not run" : "";
  const errorFor = (obstacle: ErrorInfo) => ({
    ...obstacle,
    message: `The job could not go on after its wait${aboutHandlers}. ${obstacle.message}`,
    suggestion: `${obstacle.suggestion}\n${resumeAdvice(row.id)}`.trim(),
  });
  return continueOrEnd(context, stored, { cause: "time" }, { ...observer, status: "failed", errorFor });
}

/** Cancels a waiting job, and runs its handlers here. Says whether it did, as another process may have been quicker. */
export async function cancelWaiting(context: Context, stored: StoredJob, observer: JobObserver): Promise<boolean> {
  const { row, plan, state } = stored;
  const error = new BehestError("cancelled", "The job was cancelled while it waited.").info;
  // A preview that waits before its handlers' own calls would only wait for them again.
  const waitsForHandlers = state.flow.stops.size > 0 && state.job.pending && !state.job.questions;
  if (!hasHandlers(plan) || state.isUnapprovedPreview || waitsForHandlers) {
    const hasEnded = endWaitingJob(context.home, row, "cancelled", error);
    eraseAbandonedRuns(context.home, context.home.db);
    return hasEnded;
  }
  const ending = { status: "cancelled", errorFor: (obstacle: ErrorInfo) => withoutHandlers(error, obstacle) } as const;
  const started = await continueOrEnd(context, stored, { cause: "cancel" }, { ...observer, ...ending });
  await started?.done;
  return started !== undefined;
}
