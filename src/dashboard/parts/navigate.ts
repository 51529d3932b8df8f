import { toBehestError } from "../../core/errors.ts";
import type { PlanWithVerdict } from "../../operations/shown-plan.ts";
import type { Job } from "../../plan/job.ts";
import { post } from "../client.ts";
import { go } from "../router.ts";

export async function openPlan(made: Promise<PlanWithVerdict>): Promise<void> {
  go(`plans/${(await made).plan.id}`);
}

/** Starts or resumes a job without waiting for it. A job that fails at once is returned too, so that its page opens. */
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
