import type { Database } from "./database.ts";
import type { JobRow } from "./jobs.ts";

/** The description of a plan that undoes a job, and so the title of its jobs. It is all that links them to that job. */
export const rollbackTitle = (jobId: string): string => `Roll back job ${jobId}`;

/** The later jobs that set out to undo this one. */
export const rollbacksOf = (db: Database, row: JobRow): JobRow[] =>
  db.all<JobRow>("SELECT * FROM jobs WHERE seq > ? AND title = ?", row.seq, rollbackTitle(row.id));
