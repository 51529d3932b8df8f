import { isBlob } from "../../core/blob.ts";
import { BehestError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Value } from "../../core/value.ts";
import { streamEvents } from "../../engine/history.ts";
import { holdsBlob, isOuterBlob, joinBlobs } from "../../engine/inner-blobs.ts";
import type { JobState } from "../../engine/job-state.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { sizeOf } from "../../engine/output-size.ts";
import { isWithinStep } from "../../engine/step-paths.ts";
import { withContent } from "../../engine/stored-values.ts";
import type { Job, JobEvent, JobStep, JobSummary } from "../../plan/job.ts";
import { eachEvent } from "../../store/job-events.ts";
import { type JobOutline, outlineOf } from "../../store/job-outlines.ts";
import { summaryOf } from "../../store/jobs.ts";
import { findJobs } from "../../store/jobs-queries.ts";
import { mirrorJob } from "../../temporal/index.ts";
import type { Context } from "../context.ts";
import { findJobRow, freshQuery, sessionOf, shownJob, stateOf, watchJob } from "../find-jobs.ts";
import type { JobsInputs } from "../table/jobs.ts";

export * from "./jobs-audit.ts";
export * from "./jobs-control.ts";

const LOG_CHARACTERS = 96 * 1024 * 1024;

function stepOf({ job, steps }: JobState, path: string): JobStep {
  const step = steps.get(path);
  if (step) return step;
  throw new BehestError("resource_not_found", `Job ${job.id} has no step ${path}.`, {
    suggestion: `See \`behest jobs show ${job.id}\`.`,
  });
}

/** Newest first. */
export async function list(
  context: Context,
  { limit, outline, ...filter }: JobsInputs["list"],
): Promise<(JobSummary & JobOutline)[]> {
  const { db } = context.home;
  const rows = findJobs(db, await freshQuery(context, filter), limit);
  return rows.map((row) => ({ ...summaryOf(row), ...(outline && outlineOf(db, row)) }));
}

export async function show(context: Context, { id }: JobsInputs["show"]): Promise<{ job: Job }> {
  return shownJob(context, stateOf(context, await findJobRow(context, id)).job);
}

/** The output of a job or of one step. A large or binary one is in `file`, with secrets masked. */
export async function output(context: Context, { id, step }: JobsInputs["output"]) {
  const state = stateOf(context, await findJobRow(context, id));
  const { output } = step === undefined ? state.job : stepOf(state, step);
  if (!holdsBlob(output)) return { output, file: undefined };
  const session = await sessionOf(context, state.job);
  const { blobs } = session;
  if (isBlob(output) && !isOuterBlob(output)) return { output, file: blobs.path(output) };

  // The output has blobs inside it, as that of a `for_each` with a large item has.
  const content = withContent(session, output);
  if (!holdsBlob(content)) return { output: content, file: undefined };
  let left = 0;
  const joined = joinBlobs(blobs, output, () => left++);
  if (left > 0) {
    context.home.notify(
      `${plural(left, "part")} of the output, binary or too large for JSON, can be read only with --step.`,
    );
  }
  return { output: joined, file: blobs.path(joined) };
}

export async function events(context: Context, { id, ...options }: JobsInputs["events"] & { signal?: AbortSignal }) {
  return streamEvents(context.home, (await findJobRow(context, id)).id, options, mirrorJob);
}

export const watch = (context: Context, input: JobsInputs["watch"] & JobObserver) => watchJob(context, input.id, input);

/** A job's events, with what its steps printed. */
export async function logs(context: Context, { id, step }: JobsInputs["logs"]): Promise<JobEvent[]> {
  const row = await findJobRow(context, id);
  if (step !== undefined) stepOf(stateOf(context, row), step);
  const found: JobEvent[] = [];
  let room = LOG_CHARACTERS;
  for (const event of eachEvent(context.home.db, row)) {
    if (step !== undefined && !("step" in event && isWithinStep(event.step, step))) continue;
    found.push(event);
    room -= sizeOf(event as Value);
    if (room >= 0) continue;
    throw new BehestError("invalid_argument", `That part of job ${row.id}'s log is too large to give at once.`, {
      suggestion: `Name one step or item with --step, or stream it with \`behest jobs watch ${row.id} --events\`.`,
    });
  }
  return found;
}

export async function diff(context: Context, { a, b }: JobsInputs["diff"]) {
  const { diffJobs } = await import("../diff-jobs.ts");
  return diffJobs(context, a, b);
}

export const summary = async (context: Context, { id }: JobsInputs["summary"]) =>
  summaryOf(await findJobRow(context, id));
