import { streamEvents } from "../../engine/history.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { hasEnded, type Job } from "../../plan/job.ts";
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

/** The job fails, once its handlers have run. It is returned, not thrown. */
export async function reject(context: Context, input: JobsInputs["reject"] & JobObserver): Promise<{ job: Job }> {
  const { rejectJob } = await import("../approve.ts");
  return rejectJob(context, await findJobRow(context, input.id), input);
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

/** Asks a job to stop, in this process or any other, and waits until it has. A waiting job's handlers run here. */
export async function cancel(
  context: Context,
  { id, onEvent }: JobsInputs["cancel"] & JobObserver,
): Promise<{ job: Job }> {
  const { home } = context;
  let row = await findJobRow(context, id);
  const signal = AbortSignal.timeout(CANCEL_WAIT_MS);
  // A running job may begin to wait before it hears of the request, and a waiting one may be taken up meanwhile.
  for (let isHeard = false; !isHeard && !hasEnded(row) && !signal.aborted; row = await findJobRow(context, row.id)) {
    if (row.status === "waiting") {
      const { cancelWaiting, storedJob } = await import("../continue-job.ts");
      isHeard = await cancelWaiting(context, storedJob(context, row), { onEvent });
      continue;
    }
    requestCancel(home.db, row.id);
    for await (const event of streamEvents(home, row.id, { after: row.events, follow: true, signal }, mirrorJob)) {
      isHeard ||= event.type === "job.stopping" && !event.failure;
    }
  }
  return shownJob(context, stateOf(context, row).job);
}

export async function rollback(context: Context, input: JobsInputs["rollback"]) {
  return (await import("./undo.ts")).plan(context, input);
}
