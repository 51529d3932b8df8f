import { readFileSync, statSync } from "node:fs";
import type { ErrorInfo } from "../core/errors.ts";
import { parseJson, toJson, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { hasEnded, type JobEvent, type JobStatus, type StepStatus } from "../plan/job.ts";
import type { Database } from "../store/database.ts";
import { eachEvent, eachEventRow } from "../store/job-events.ts";
import { untimedCalls } from "../store/job-times.ts";
import { chain, type JobRow } from "../store/jobs.ts";
import { callsByCapability, type JobQuery, jobsByStatus, modelUsage } from "../store/jobs-queries.ts";

/** What is wrong with a job's record, if anything. */
export function chainFault(db: Database, row: JobRow): string | undefined {
  let head = "";
  let count = 0;
  let first: string | undefined;
  let last = "";
  for (const { seq, event, hash } of eachEventRow(db, row)) {
    // The job may have gone on since its row was read.
    if (!hasEnded(row) && seq > row.events) break;
    if (seq !== ++count) return `event ${count} is missing`;
    head = chain(head, event);
    if (head !== hash) return `event ${seq} was changed`;
    first ??= event;
    last = event;
  }
  if (first === undefined || count < row.events) return `event ${count + 1} is missing`;
  if (count > row.events || head !== row.head) return "its events were rewritten or added to";
  const agrees = agreesWithEvents(row, parseJson<JobEvent>(first), parseJson<JobEvent>(last));
  return agrees ? undefined : "its summary does not agree with its events";
}

function agreesWithEvents(row: JobRow, first: JobEvent, last: JobEvent): boolean {
  if (first.type !== "job.started" || first.job_id !== row.id) return false;
  const unfinished = last.type === "job.waiting" ? "waiting" : "running";
  const status = last.type === "job.finished" ? last.status : unfinished;
  const sameStart = first.plan_id === row.plan_id && first.cwd === row.cwd && toJson(first.actor) === row.actor;
  return sameStart && status === row.status;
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

/** The attempts of a job that have ended, in the order in which they did. The log is read as they are asked for. */
export function* callsOf(db: Database, row: JobRow): Generator<PastCall> {
  const untimed = untimedCalls(db, row.seq);
  const inFlight = new Map<string, JobEvent & { type: "step.started" }>();
  for (const event of eachEvent(db, row)) {
    if (event.type === "step.started") inFlight.set(event.step, event);
    if (event.type !== "step.finished" && event.type !== "step.retrying" && event.type !== "step.waiting") continue;
    const start = inFlight.get(event.step);
    if (!start) continue;
    inFlight.delete(event.step);
    // The log does not keep what a call gave if that did not meet its `until`.
    if (event.type === "step.waiting" && !event.error) continue;
    const { status, output } = event.type === "step.finished" ? event : ({ status: "failed", output: null } as const);
    const { job_id, step, use, args } = start;
    const duration_ms = untimed.has(start.seq) ? undefined : Date.parse(event.at) - Date.parse(start.at);
    yield { job_id, cwd: row.cwd, step, use, args, status, output, error: event.error, duration_ms };
  }
}

/** Both are null if no time is known. */
function percentiles(times: number[]) {
  const sorted = Float64Array.from(times).sort();
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { median_ms: at(0.5), p95_ms: at(0.95) };
}

export function jobStatistics(db: Database, query: JobQuery) {
  const statuses: Record<JobStatus, number> = {
    running: 0,
    waiting: 0,
    succeeded: 0,
    failed: 0,
    cancelled: 0,
    interrupted: 0,
  };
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
