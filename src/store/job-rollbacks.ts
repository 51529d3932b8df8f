import type { Plan } from "../plan/plan.ts";
import { ROLLBACK } from "../plan/step.ts";
import type { Database } from "./database.ts";
import type { JobRow } from "./jobs.ts";

/** The description of a plan that undoes a job, and so the title of its jobs. They are found by it. */
export const rollbackTitle = (jobId: string): string => `Roll back job ${jobId}`;

/** Version 0.1 stored no `undoes_job`, and named that job only in a reverse plan's description. */
export function withUndoneJob(plan: Plan): Plan {
  if (plan.planner !== "rollback" || plan.undoes_job) return plan;
  return { ...plan, undoes_job: plan.description?.slice(rollbackTitle("").length) };
}

/** The later jobs that set out to undo this one. */
export const rollbacksOf = (db: Database, row: JobRow): JobRow[] =>
  db.all<JobRow>("SELECT * FROM jobs WHERE seq > ? AND title = ?", row.seq, rollbackTitle(row.id));

/** Whether a handler of the job is waiting for the job's rollback at this moment. */
export const isRollingBack = (db: Database, row: JobRow): boolean =>
  db.get("SELECT 1 FROM job_calls WHERE job = ? AND capability = ? AND failed IS NULL", row.seq, ROLLBACK) !==
  undefined;

/** The steps of a job that have made a call since a time, which is in milliseconds since 1970. */
export function stepsCalledSince(db: Database, row: JobRow, time: number): string[] {
  const calls = db.all<{ step: string }>("SELECT step FROM job_calls WHERE job = ? AND started_ms > ?", row.seq, time);
  return calls.map(({ step }) => step);
}
