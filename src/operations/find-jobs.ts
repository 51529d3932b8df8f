import { moment } from "../core/duration.ts";
import { BehestError } from "../core/errors.ts";
import { currentRow, replay, streamEvents } from "../engine/history.ts";
import type { JobState } from "../engine/job-state.ts";
import type { JobObserver } from "../engine/launch.ts";
import { jobForCaller } from "../engine/stored-values.ts";
import { JOB_STATUSES, type Job, type JobSummary } from "../plan/job.ts";
import { listedAgent, readableJobId, readablePlan } from "../policy/ownership.ts";
import type { JobRow } from "../store/jobs.ts";
import { eachJob, type JobQuery } from "../store/jobs-queries.ts";
import { readPlan } from "../store/plans.ts";
import { catchUp, mirrorJob } from "../temporal/index.ts";
import type { Context } from "./context.ts";
import type { JobFilter } from "./table/jobs.ts";

/** The row of the job that a reference stands for, with its true status, if the caller may read it. */
export async function findJobRow(context: Context, reference: string): Promise<JobRow> {
  const { home } = context;
  const row = currentRow(home, readableJobId(context, reference));
  await catchUp(home, [row]);
  return currentRow(home, row.id);
}

/** A stored job, built from its events. */
export const stateOf = ({ home }: Context, row: JobRow): JobState => replay(home, row, readPlan(home.db, row.plan_id));

/** What is needed to read a job's stored values: its secrets and its blobs. */
export async function sessionOf({ home }: Context, { cwd, actor }: JobSummary) {
  const { Session } = await import("../drivers/session.ts");
  return new Session({ home, cwd, actor });
}

/** A job as callers get it, with its result in place of the blob that may hold it. */
export const shownJob = async (context: Context, job: Job) => ({
  job: await jobForCaller(job, () => sessionOf(context, job)),
});

/** Follows a job from its first event until it ends or waits, wherever it runs. The signal ends the watch, not the job. */
export async function watchJob(context: Context, id: string, { signal, onEvent }: JobObserver): Promise<{ job: Job }> {
  const row = await findJobRow(context, id);
  const state = replay(context.home, row, readPlan(context.home.db, row.plan_id), []);
  for await (const event of streamEvents(context.home, row.id, { follow: true, signal }, mirrorJob)) {
    state.apply(event);
    onEvent?.(event, state);
  }
  return shownJob(context, state.job);
}

/** A query that sees true statuses, also for the jobs that run elsewhere. */
export async function freshQuery(context: Context, filter: JobFilter): Promise<JobQuery> {
  await catchUp(context.home, [...eachJob(context.home.db, { status: "running" })]);
  return toQuery(context, filter);
}

/** A filter as the store takes it. It first records the end of each job whose runner has died. */
export function toQuery(context: Context, filter: JobFilter): JobQuery {
  const { home, actor } = context;
  const status = JOB_STATUSES.find((known) => known === filter.status);
  if (status !== filter.status) {
    throw new BehestError("invalid_argument", `There is no job status ${filter.status}.`, {
      suggestion: `Use one of: ${JOB_STATUSES.join(", ")}.`,
    });
  }
  for (const { id } of eachJob(home.db, { status: "running" })) currentRow(home, id);
  return {
    status,
    capability: filter.capability,
    plan: filter.plan && readablePlan(context, filter.plan, { toRun: true }).id,
    since: filter.since && moment(filter.since),
    until: filter.until && moment(filter.until),
    text: filter.text,
    agent: listedAgent(actor),
  };
}
