import { toBehestError } from "../../core/errors.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import type { Job } from "../../plan/job.ts";
import { post } from "../client.ts";
import { go } from "../router.ts";

export async function openPlan(made: Promise<PlanWithVerdict>): Promise<void> {
  go(`plans/${(await made).plan.id}`);
}

/** Starts or resumes a job without waiting for it. One that fails at once is a job to look at all the same. */
export async function startJob(path: string, body: object): Promise<Job> {
  try {
    return (await post<{ job: Job }>(path, { ...body, wait: 0 })).job;
  } catch (thrown) {
    const { type, data } = toBehestError(thrown);
    const job = (data as { job?: Job } | undefined)?.job;
    if (job && type !== "approval_required") return job;
    throw thrown;
  }
}
