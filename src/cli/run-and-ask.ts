import type { Job } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import { concludeJob, followJob, type RunFlags } from "./run-job.ts";

/** As `runJob`, but a person at a terminal is asked when the job reaches an `approve` step. */
export async function runAndAsk(
  cli: Cli,
  flags: RunFlags,
  start: Parameters<typeof followJob>[2],
): Promise<{ job: Job }> {
  const job = await followJob(cli, flags, start);
  const isAsked = job.questions !== undefined && cli.interactive && !flags.events;
  return isAsked ? (await import("./review.ts")).seeThrough(cli, job) : concludeJob(cli, job);
}
