import { isBlob } from "../../core/blob.ts";
import { BehestError } from "../../core/errors.ts";
import { replay, streamEvents } from "../../engine/history.ts";
import type { JobState } from "../../engine/job-state.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { isWithinStep } from "../../engine/step-paths.ts";
import type { Job, JobEvent, JobStep, JobSummary } from "../../plan/job.ts";
import { readEvents, summaryOf } from "../../store/jobs.ts";
import { findJobs } from "../../store/jobs-queries.ts";
import { readPlan } from "../../store/plans.ts";
import { mirrorJob } from "../../temporal/index.ts";
import type { Context } from "../context.ts";
import { findJobRow, freshQuery, sessionOf, shownJob, stateOf } from "../find-jobs.ts";
import type { JobsInputs } from "../table/jobs.ts";

export * from "./jobs-audit.ts";
export * from "./jobs-control.ts";

function stepOf({ job, steps }: JobState, path: string): JobStep {
  const step = steps.get(path);
  if (step) return step;
  throw new BehestError("resource_not_found", `Job ${job.id} has no step ${path}.`, {
    suggestion: `See \`behest jobs show ${job.id}\`.`,
  });
}

/** Newest first. */
export async function list(context: Context, { limit, ...filter }: JobsInputs["list"]): Promise<JobSummary[]> {
  return findJobs(context.home.db, await freshQuery(context, filter), limit).map(summaryOf);
}

export async function show(context: Context, { id }: JobsInputs["show"]): Promise<{ job: Job }> {
  return shownJob(context, stateOf(context, await findJobRow(context, id)).job);
}

/** The output of a job or of one step. A large or binary one is in `file`, with secrets masked. */
export async function output(context: Context, { id, step }: JobsInputs["output"]) {
  const state = stateOf(context, await findJobRow(context, id));
  const { output } = step === undefined ? state.job : stepOf(state, step);
  return { output, file: isBlob(output) ? (await sessionOf(context, state.job)).blobs.path(output) : undefined };
}

export async function events(context: Context, { id, ...options }: JobsInputs["events"] & { signal?: AbortSignal }) {
  return streamEvents(context.home, (await findJobRow(context, id)).id, options, mirrorJob);
}

/** Follows a job from its first event to its last, wherever it runs. The signal ends the watch, not the job. */
export async function watch(
  context: Context,
  { id, signal, onEvent }: JobsInputs["watch"] & JobObserver,
): Promise<{ job: Job }> {
  const row = await findJobRow(context, id);
  const state = replay(context.home, row, readPlan(context.home.db, row.plan_id), []);
  for await (const event of streamEvents(context.home, row.id, { follow: true, signal }, mirrorJob)) {
    state.apply(event);
    onEvent?.(event, state);
  }
  return shownJob(context, state.job);
}

/** A job's events, with what its steps printed. */
export async function logs(context: Context, { id, step }: JobsInputs["logs"]): Promise<JobEvent[]> {
  const row = await findJobRow(context, id);
  if (step !== undefined) stepOf(stateOf(context, row), step);
  const all = readEvents(context.home.db, row);
  return step === undefined ? all : all.filter((event) => "step" in event && isWithinStep(event.step, step));
}

export const summary = async (context: Context, { id }: JobsInputs["summary"]) =>
  summaryOf(await findJobRow(context, id));
