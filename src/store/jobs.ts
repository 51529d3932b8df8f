import { hash } from "node:crypto";
import { parseStoredJson, toStoredJson } from "../core/stored-json.ts";
import { parseJson, toJson } from "../core/value.ts";
import type { JobEvent, JobStatus, JobSummary } from "../plan/job.ts";
import type { Masked } from "../secrets/masked.ts";
import type { Database } from "./database.ts";
import { foldCase, searchableText } from "./job-texts.ts";
import { addWorkingTime, isRecoveredEnd, recordCall, type WorkingTime } from "./job-times.ts";

export interface JobRow extends Omit<JobSummary, "actor" | "duration_ms" | "failed_items">, WorkingTime {
  seq: number;
  actor: string;
  duration_ms: number | null;
  failed_items: number | null;
  /** The name of the lock file that its runner holds, while it runs on this machine. */
  owner: string | null;
  /** For a job that runs elsewhere: JSON that its engine uses to find it. */
  remote: string | null;
  cancelling: 0 | 1;
  /** While it waits: when it is to be continued, even if nobody answers. */
  wakes_at: string | null;
  /** How many events it has, and the hash of the last. */
  events: number;
  head: string;
}

export interface EventRow {
  seq: number;
  event: string;
  hash: string;
}

export function summaryOf(row: JobRow): JobSummary {
  const { id, plan_id, status, title, actor, cwd, engine, started_at, duration_ms, failed_items } = row;
  return {
    id,
    plan_id,
    status,
    title,
    actor: parseJson(actor),
    cwd,
    engine,
    started_at,
    duration_ms: duration_ms ?? undefined,
    failed_items: failed_items ?? undefined,
  };
}

export const readJobRow = (db: Database, id: string) => db.get<JobRow>("SELECT * FROM jobs WHERE id = ?", id);

/** Stores text for `jobs list --text`. `seq` is that of the first event that it comes from, or 0 for the title. */
function addJobText(db: Database, job: number, seq: number, foldedText: string): void {
  if (foldedText) db.run("INSERT INTO job_texts VALUES (?, ?, ?)", job, seq, foldedText);
}

export function insertJob(db: Database, job: JobSummary, capabilities: string[], owner: string | null): JobRow {
  const row = db.get<JobRow>(
    `INSERT INTO jobs (id, plan_id, status, title, actor, cwd, engine, started_at, owner)
     VALUES (@id, @plan_id, @status, @title, @actor, @cwd, @engine, @started_at, @owner) RETURNING *`,
    { ...job, actor: toJson(job.actor), owner },
  ) as JobRow;
  for (const id of capabilities) db.run("INSERT INTO job_capabilities VALUES (?, ?)", id, row.seq);
  addJobText(db, row.seq, 0, foldCase(job.title));
  return row;
}

/**
 * Makes a job that waits or has ended run again under a new owner, unless another process has touched it since `row` was read.
 */
export function claimJob(db: Database, row: JobRow, owner: string | null): boolean {
  const sql = `UPDATE jobs SET status = 'running', owner = ?, cancelling = 0, duration_ms = NULL, failed_items = NULL,
               wakes_at = NULL WHERE seq = ? AND events = ? AND status != 'running'`;
  return db.run(sql, owner, row.seq, row.events) > 0;
}

/** An event's hash, which also covers the hash of the event before it. */
export const chain = (previous: string, event: string): string => hash("sha256", previous + event, "base64url");

/** Adds events to a job's hash chain, inside the caller's transaction, and gives the row as it then is. */
export function appendEvents(db: Database, row: JobRow, events: Masked<JobEvent>[]): JobRow {
  const isRecovered = isRecoveredEnd(events.at(-1));
  const time = addWorkingTime(row, isRecovered ? [] : events);
  const endRun = (status: JobStatus, failedItems?: number, wakesAt?: string) => {
    const sql =
      "UPDATE jobs SET status = ?, duration_ms = ?, failed_items = ?, wakes_at = ?, owner = NULL WHERE seq = ?";
    db.run(sql, status, time.worked_ms, failedItems ?? null, wakesAt ?? null, row.seq);
  };
  let { head } = row;
  for (const event of events) {
    const text = toStoredJson(event);
    head = chain(head, text);
    db.run("INSERT INTO job_events VALUES (?, ?, ?, ?)", row.seq, event.seq, text, head);
    recordCall(db, row.seq, event, isRecovered);
    if (event.type === "job.finished") endRun(event.status, event.failed_items);
    if (event.type === "job.waiting") endRun("waiting", undefined, event.wakes_at);
  }
  addJobText(db, row.seq, row.events + 1, searchableText(events));
  const count = row.events + events.length;
  const sql = "UPDATE jobs SET events = ?, head = ?, worked_ms = ?, last_event_ms = ? WHERE seq = ?";
  db.run(sql, count, head, time.worked_ms, time.last_event_ms, row.seq);
  return { ...row, ...time, events: count, head };
}

export const readEventRows = (db: Database, row: JobRow, after = 0): EventRow[] =>
  db.all<EventRow>("SELECT seq, event, hash FROM job_events WHERE job = ? AND seq > ? ORDER BY seq", row.seq, after);

export const readEvents = (db: Database, row: JobRow, after = 0): JobEvent[] =>
  readEventRows(db, row, after).map(({ event }) => parseStoredJson<JobEvent>(event));

export function setRemote(db: Database, id: string, remote: string): void {
  db.run("UPDATE jobs SET remote = ? WHERE id = ?", remote, id);
}

export function requestCancel(db: Database, id: string): void {
  db.run("UPDATE jobs SET cancelling = 1 WHERE id = ? AND status = 'running'", id);
}

export const hasSucceeded = (db: Database, planId: string): boolean =>
  db.get("SELECT 1 FROM jobs INDEXED BY jobs_by_plan WHERE plan_id = ? AND status = 'succeeded'", planId) !== undefined;

/** The waiting jobs whose wait is over or whose approval has expired, the longest overdue first. */
export const dueJobs = (db: Database, now: number): JobRow[] =>
  db.all<JobRow>("SELECT * FROM jobs WHERE wakes_at <= ? ORDER BY wakes_at", new Date(now).toISOString());

/** When the next waiting job is due, in milliseconds since 1970. */
export function nextWakeAt(db: Database): number | undefined {
  const next = db.get<JobRow>("SELECT wakes_at FROM jobs WHERE wakes_at IS NOT NULL ORDER BY wakes_at LIMIT 1");
  return next?.wakes_at ? Date.parse(next.wakes_at) : undefined;
}
