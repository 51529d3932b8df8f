import type { JobObserver, StartedJob } from "../../engine/launch.ts";
import type { Job } from "../../plan/job.ts";
import type { StoredPlan } from "../../store/plans.ts";
import { findPlan } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { launchJob } from "../launch.ts";
import type { ExecutorInputs } from "../table/executor.ts";

/** A stored plan runs as it is. Anything else is checked and stored first. */
async function planToRun(context: Context, { plan: source, inputs }: ExecutorInputs["resolve"]): Promise<StoredPlan> {
  const isStoredId = typeof source === "string" && !/[./]/.test(source);
  if (isStoredId) return findPlan(context, source, { toRun: true });
  const { create } = await import("./plans.ts");
  return (await create(context, { plan: source, inputs })).plan;
}

export async function resolve(context: Context, input: ExecutorInputs["resolve"]): Promise<string> {
  return (await planToRun(context, input)).id;
}

export async function start(context: Context, input: ExecutorInputs["start"] & JobObserver): Promise<StartedJob> {
  return launchJob(context, await planToRun(context, input), input);
}

/** A job that fails is returned, not thrown. */
export async function execute(context: Context, input: ExecutorInputs["execute"] & JobObserver): Promise<{ job: Job }> {
  return (await start(context, input)).done;
}
