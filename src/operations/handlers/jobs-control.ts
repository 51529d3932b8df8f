import { cancelWaitingJob, streamEvents } from "../../engine/history.ts";
import type { JobObserver } from "../../engine/launch.ts";
import type { Job } from "../../plan/job.ts";
import { requestCancel } from "../../store/jobs.ts";
import { mirrorJob } from "../../temporal/index.ts";
import type { Context } from "../context.ts";
import { findJobRow, shownJob, stateOf } from "../find-jobs.ts";
import type { JobsInputs } from "../table/jobs.ts";

const CANCEL_WAIT_MS = 20_000;

export async function approve(context: Context, input: JobsInputs["approve"] & JobObserver): Promise<{ job: Job }> {
  const { approveJob } = await import("../approve.ts");
  return approveJob(context, await findJobRow(context, input.id), input);
}

export async function resume(context: Context, input: JobsInputs["resume"] & JobObserver): Promise<{ job: Job }> {
  // Loaded here, so that the commands which only read jobs are spared the gate.
  const { resumeJob } = await import("../resume.ts");
  return resumeJob(context, await findJobRow(context, input.id), input);
}

/** The plan that runs a job again: its own, or a new one where the job's folder or the inputs differ from that. */
export async function replay(context: Context, { id, inputs }: JobsInputs["replay"]) {
  const { job } = stateOf(context, await findJobRow(context, id));
  const { planToReplay } = await import("../replay.ts");
  return planToReplay(context, job, inputs);
}

/** Asks a job to stop, in this process or any other, and waits until it has. */
export async function cancel(context: Context, { id }: JobsInputs["cancel"]): Promise<{ job: Job }> {
  const row = await findJobRow(context, id);
  requestCancel(context.home.db, row.id);
  const untilItEnds = { after: row.events, follow: true, signal: AbortSignal.timeout(CANCEL_WAIT_MS) };
  for await (const _ of streamEvents(context.home, row.id, untilItEnds, mirrorJob));
  // This comes last, as a running job may begin to wait before it hears of the request.
  cancelWaitingJob(context.home, row.id);
  return shownJob(context, stateOf(context, await findJobRow(context, row.id)).job);
}

export async function rollback(context: Context, input: JobsInputs["rollback"]) {
  return (await import("./undo.ts")).plan(context, input);
}
