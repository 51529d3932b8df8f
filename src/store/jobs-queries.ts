import type { JobStatus } from "../plan/job.ts";
import type { Database } from "./database.ts";
import { textCondition } from "./job-texts.ts";
import type { JobRow } from "./jobs.ts";

export interface JobQuery {
  status?: JobStatus;
  /** An id, in which `*` stands for any text. */
  capability?: string;
  plan?: string;
  since?: string;
  until?: string;
  /** Words that must all be found in the job. */
  text?: string;
  /** Only the jobs of the agent with this name. */
  agent?: string;
}

const CONDITIONS: Record<Exclude<keyof JobQuery, "text">, string> = {
  status: "status = @status",
  capability: "seq IN (SELECT job FROM job_capabilities WHERE capability GLOB @capability)",
  plan: "plan_id = @plan",
  since: "started_at >= @since",
  until: "started_at < @until",
  agent: "actor ->> 'agent' AND actor ->> 'name' = @agent",
};

/** A query as an SQL condition on `jobs`, with its parameters. */
function toFilter(query: JobQuery): { where: string; parameters: object } {
  const given = Object.entries(CONDITIONS).filter(([name]) => query[name as keyof JobQuery] !== undefined);
  const text = textCondition(query.text ?? "");
  const where = [...given.map(([, condition]) => condition), text.sql].join(" AND ");
  return { where, parameters: { ...query, ...text.parameters } };
}

/** Newest first. */
export function findJobs(db: Database, query: JobQuery, limit: number, before = Number.MAX_SAFE_INTEGER): JobRow[] {
  const { where, parameters } = toFilter(query);
  const sql = `SELECT * FROM jobs WHERE seq < @before AND ${where} ORDER BY seq DESC LIMIT @limit`;
  return db.all(sql, { ...parameters, limit, before });
}

/** Every job that fits, newest first, read a page at a time. */
export function* eachJob(db: Database, query: JobQuery): Generator<JobRow> {
  for (let page = findJobs(db, query, 500); page.length > 0; page = findJobs(db, query, 500, page.at(-1)?.seq)) {
    yield* page;
  }
}

/** `times` is a JSON array of the durations that are known, in milliseconds. */
const TIMES = "json_group_array(duration_ms) FILTER (WHERE duration_ms IS NOT NULL) AS times";

export function jobsByStatus(db: Database, query: JobQuery) {
  const { where, parameters } = toFilter(query);
  return db.all<{ status: JobStatus; jobs: number; times: string }>(
    `SELECT status, count(*) AS jobs, ${TIMES} FROM jobs WHERE ${where} GROUP BY status`,
    parameters,
  );
}

/** The attempts of these jobs that have ended. An `unknown` one was cut short, and may have taken effect. */
export function callsByCapability(db: Database, query: JobQuery) {
  const { where, parameters } = toFilter(query);
  return db.all<{ id: string; calls: number; failed: number; unknown: number; times: string }>(
    `SELECT capability AS id, count(*) AS calls, sum(failed) AS failed, sum(unknown) AS unknown, ${TIMES} FROM job_calls
     WHERE failed IS NOT NULL AND job IN (SELECT seq FROM jobs WHERE ${where}) GROUP BY capability`,
    parameters,
  );
}

/** What drafting the plans of these jobs cost. A plan counts once, however often it ran. */
export function modelUsage(db: Database, query: JobQuery) {
  const { where, parameters } = toFilter(query);
  return db.get<{ calls: number; prompt_tokens: number; completion_tokens: number }>(
    `SELECT total(plan ->> '$.usage.calls') AS calls, total(plan ->> '$.usage.prompt_tokens') AS prompt_tokens,
            total(plan ->> '$.usage.completion_tokens') AS completion_tokens
     FROM plans WHERE NOT direct AND id IN (SELECT plan_id FROM jobs WHERE ${where})`,
    parameters,
  );
}
