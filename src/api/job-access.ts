import { catchUp, currentRow } from "../engine/history.ts";
import { BehestError } from "../errors.ts";
import { DURATION, milliseconds } from "../plan/duration.ts";
import type { JobStatus } from "../plan/job.ts";
import { resolveId } from "../store/ids.ts";
import { type JobRow, summaryOf } from "../store/jobs.ts";
import { eachJob, type JobQuery } from "../store/jobs-queries.ts";
import type { Context } from "./context.ts";

export const JOB_STATUSES: JobStatus[] = ["running", "succeeded", "failed", "cancelled", "interrupted"];

export interface JobFilter {
  status?: string;
  /** The jobs whose plan uses it. `*` stands for any text. */
  capability?: string;
  plan?: string;
  /** A date, or a span back from now such as `2h`. */
  since?: string;
  until?: string;
  /** Found in the title, the inputs, a command or an error. */
  text?: string;
}

/** An agent is not told which jobs share a prefix, as they may be other people's. */
function idOf({ home, cwd, actor }: Context, reference: string): string {
  try {
    return resolveId(home.db, "job", reference, cwd);
  } catch (error) {
    if (!actor.agent || !(error instanceof BehestError)) throw error;
    throw new BehestError("resource_not_found", `You have no job ${reference}.`, { suggestion: "Give its whole id." });
  }
}

/** The job that an id, a prefix or `last` stands for. An agent sees only its own: others may hold what it must not read. */
export async function findRow(context: Context, reference: string): Promise<JobRow> {
  const { home, actor } = context;
  const row = currentRow(home, idOf(context, reference));
  const starter = summaryOf(row).actor;
  if (actor.agent && !(starter.agent && starter.name === actor.name)) {
    throw new BehestError("denied", `Job ${reference} was started by someone else.`, {
      suggestion: "An agent can use only its own jobs.",
    });
  }
  await catchUp(home, [row]);
  return currentRow(home, row.id);
}

/** A query that sees true statuses, also for the jobs that run elsewhere. */
export async function freshQuery(context: Context, filter: JobFilter): Promise<JobQuery> {
  await catchUp(context.home, [...eachJob(context.home.db, { status: "running" })]);
  return toQuery(context, filter);
}

/** Records the end of each job whose runner has died. */
export function toQuery({ home, cwd, actor }: Context, filter: JobFilter): JobQuery {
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
    plan: filter.plan && resolveId(home.db, "plan", filter.plan, cwd),
    since: filter.since && moment(filter.since),
    until: filter.until && moment(filter.until),
    text: filter.text,
    agent: actor.agent ? actor.name : undefined,
  };
}

/** A day with no time is the user's own day, not UTC's. A month is its first day. */
export function moment(text: string): string {
  const day = /^\d{4}-\d\d$/.test(text) ? `${text}-01` : text;
  const date = /^\d{4}-\d\d-\d\d/.test(day) ? Date.parse(day.length === 10 ? `${day}T00:00` : day) : Number.NaN;
  const time = new Date(DURATION.test(text) ? Math.max(0, Date.now() - milliseconds(text)) : date);
  if (!Number.isNaN(time.getTime())) return time.toISOString();
  throw new BehestError("invalid_argument", `Cannot read ${text} as a time.`, {
    suggestion: "Give a span such as 30m, 2h or 7d, or a date such as 2026-03-01 or 2026-03-01T09:00.",
  });
}
