import { toBehestError } from "../../core/errors.ts";
import type { Job } from "../../plan/job.ts";
import type { Plan } from "../../plan/plan.ts";
import { post } from "../client.ts";
import { go, place } from "../router.ts";

/** Opens the page that a request leads to, unless the user has gone to another page while it was under way. */
export async function openWhenReady(path: Promise<string>): Promise<void> {
  const from = place.get();
  const to = await path;
  const now = place.get();
  if (now.section === from.section && now.id === from.id) go(to);
}

export const openPlan = (made: Promise<{ plan: Plan }>): Promise<void> =>
  openWhenReady(made.then(({ plan }) => `plans/${plan.id}`));

/**
 * Starts or continues a job without waiting for its end. The server answers with an error if the job fails or waits at
 * once, and also if it refuses the request. `hasRun` tells the two apart by the job that comes with the error.
 */
export async function startJob(path: string, body: object, hasRun = (_job: Job) => true): Promise<Job> {
  try {
    return (await post<{ job: Job }>(path, { ...body, wait: 0 })).job;
  } catch (thrown) {
    const { type, data } = toBehestError(thrown);
    const job = (data as { job?: Job } | undefined)?.job;
    const lacksApproval = type === "approval_required" && job?.status !== "waiting";
    if (job && !lacksApproval && hasRun(job)) return job;
    throw thrown;
  }
}

export const openJob = (path: string, body: object): Promise<void> =>
  openWhenReady(startJob(path, body).then(({ id }) => `jobs/${id}`));
