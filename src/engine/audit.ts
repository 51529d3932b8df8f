import { readFileSync, statSync } from "node:fs";
import type { ErrorInfo } from "../core/errors.ts";
import { parseJson, toJson, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { JobEvent, JobStatus, StepStatus } from "../plan/job.ts";
import type { Database } from "../store/database.ts";
import { isRecoveredEnd } from "../store/job-times.ts";
import { chain, type JobRow, readEventRows, readEvents } from "../store/jobs.ts";
import { callsByCapability, type JobQuery, jobsByStatus, modelUsage } from "../store/jobs-queries.ts";

/** What is wrong with a job's record, if anything. */
export function chainFault(db: Database, row: JobRow): string | undefined {
  const rows = readEventRows(db, row).filter(({ seq }) => row.status !== "running" || seq <= row.events);
  let head = "";
  for (const [index, { seq, event, hash }] of rows.entries()) {
    if (seq !== index + 1) return `event ${index + 1} is missing`;
    head = chain(head, event);
    if (head !== hash) return `event ${seq} was changed`;
  }
  if (rows.length < Math.max(1, row.events)) return `event ${rows.length + 1} is missing`;
  if (rows.length > row.events || head !== row.head) return "its events were rewritten or added to";
  const [first, last] = [rows[0], rows.at(-1)].map((stored) => parseJson<JobEvent>(stored?.event ?? "{}"));
  const began = first?.type === "job.started" && first.job_id === row.id ? first : undefined;
  const told = [
    began?.plan_id,
    began?.cwd,
    toJson(began?.actor),
    last?.type === "job.finished" ? last.status : "running",
  ];
  const agrees = toJson(told) === toJson([row.plan_id, row.cwd, row.actor, row.status]);
  return agrees ? undefined : "its summary does not agree with its events";
}

/** One attempt at a capability. */
export interface PastCall {
  job_id: string;
  cwd: string;
  step: string;
  use: string;
  args: Value;
  status: StepStatus;
  output: Value;
  error?: ErrorInfo;
  /** Absent if the runner was killed during the attempt. */
  duration_ms?: number;
}

/** The ends of steps that were written for a runner that had gone. They come just before the job's, and repeat its message. */
function recoveredEvents(events: JobEvent[]): Set<JobEvent> {
  const recovered = new Set<JobEvent>();
  let cause: string | undefined;
  for (const event of events.toReversed()) {
    if (event.type === "job.finished") cause = isRecoveredEnd(event) ? event.error?.message : undefined;
    else if (cause && event.type === "step.finished" && event.error?.message.startsWith(cause)) recovered.add(event);
    else cause = undefined;
  }
  return recovered;
}

/** A job's attempts that have ended, in the order in which they did. */
export function callsOf(db: Database, row: JobRow): PastCall[] {
  const began = new Map<string, JobEvent & { type: "step.started" }>();
  const events = readEvents(db, row);
  const recovered = recoveredEvents(events);
  return events.flatMap((event) => {
    if (event.type === "step.started") began.set(event.step, event);
    if (event.type !== "step.finished" && event.type !== "step.retrying") return [];
    const start = began.get(event.step);
    if (!start) return [];
    began.delete(event.step);
    const { status, output } = event.type === "step.finished" ? event : ({ status: "failed", output: null } as const);
    const { job_id, step, use, args } = start;
    const duration_ms = recovered.has(event) ? undefined : Date.parse(event.at) - Date.parse(start.at);
    return { job_id, cwd: row.cwd, step, use, args, status, output, error: event.error, duration_ms };
  });
}

/** Both are null if no time is known. */
function percentiles(times: number[]) {
  const sorted = Float64Array.from(times).sort();
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { median_ms: at(0.5), p95_ms: at(0.95) };
}

export function jobStatistics(db: Database, query: JobQuery) {
  const statuses: Record<JobStatus, number> = { running: 0, succeeded: 0, failed: 0, cancelled: 0, interrupted: 0 };
  const groups = jobsByStatus(db, query);
  for (const { status, jobs } of groups) statuses[status] = jobs;
  const jobs = groups.reduce((sum, group) => sum + group.jobs, 0);
  const times = groups.flatMap((group): number[] => JSON.parse(group.times));
  const capabilities = callsByCapability(db, query)
    .map(({ times, ...tally }) => ({ ...tally, ...percentiles(JSON.parse(times)) }))
    .sort((a, b) => b.calls - a.calls || a.id.localeCompare(b.id));
  return { jobs, statuses, ...percentiles(times), model: modelUsage(db, query), capabilities };
}

const BLOB_NAME = /(?<="\$blob":")[0-9a-f]{64}/g;

export const blobsNamedIn = (json: string): string[] => json.match(BLOB_NAME) ?? [];

/** The blobs that some JSON names, and those that these name in turn, as the spilled output of a `for_each` can. */
export function* blobNames(home: Pick<Home, "file">, texts: string[]): Generator<string> {
  const named = new Set(texts.flatMap(blobsNamedIn));
  for (const name of named) {
    yield name;
    const file = home.file("blobs", name);
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? Number.POSITIVE_INFINITY;
    const text = size < 64 * 1024 * 1024 ? readFileSync(file, "latin1") : "";
    for (const inner of blobsNamedIn(text)) named.add(inner);
  }
}
