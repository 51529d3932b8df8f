// How long jobs and attempts took. These figures are drawn from the events as they are added, so that lists and
// statistics need not read any.

import { isNoticedLater, type JobEvent, startsRun } from "../plan/job.ts";
import type { Database } from "./database.ts";

/** A job's working time so far. It leaves out the time between one run and the next. */
export interface WorkingTime {
  worked_ms: number;
  /** When the last event that its runner wrote happened. */
  last_event_ms: number;
}

/**
 * Whether this is the end of a job whose runner had gone. Another process wrote it, with the ends of the steps that
 * were still open, so the times of these events say only when someone noticed.
 */
export const isRecoveredEnd = (event: JobEvent | undefined): boolean =>
  event?.type === "job.finished" && isNoticedLater(event);

export function addWorkingTime(time: WorkingTime, events: Pick<JobEvent, "type" | "at">[]): WorkingTime {
  let { worked_ms, last_event_ms } = time;
  for (const { type, at } of events) {
    const now = Date.parse(at);
    if (!startsRun({ type })) worked_ms += now - last_event_ms;
    last_event_ms = now;
  }
  return { worked_ms, last_event_ms };
}

/** An attempt is a row of `job_calls` from its start. Its `failed` is null until it has ended. */
export function recordCall(db: Database, job: number, event: JobEvent, isRecovered: boolean): void {
  if (event.type === "step.started") {
    const sql = "INSERT INTO job_calls (job, step, seq, capability, started_ms) VALUES (?, ?, ?, ?, ?)";
    db.run(sql, job, event.step, event.seq, event.use, Date.parse(event.at));
  } else if (event.type === "step.finished" || event.type === "step.retrying" || event.type === "step.waiting") {
    const status = event.type === "step.finished" ? event.status : event.error ? "failed" : "succeeded";
    const isUnknown = status === "unknown";
    // A step that could not try again is `blocked`, but what its attempt did was fail.
    const isFailed = status === "failed" || status === "blocked";
    db.run(
      `UPDATE job_calls SET duration_ms = ? - started_ms, failed = ?, unknown = ?
       WHERE job = @job AND step = @step AND failed IS NULL
       AND seq = (SELECT max(seq) FROM job_calls WHERE job = @job AND step = @step)`,
      isRecovered ? null : Date.parse(event.at),
      Number(isFailed),
      Number(isUnknown),
      { job, step: event.step },
    );
  }
}

/** The `seq` of each `step.started` of a job whose attempt has no known duration. */
export function untimedCalls(db: Database, job: number): Set<number> {
  const rows = db.all<{ seq: number }>("SELECT seq FROM job_calls WHERE job = ? AND duration_ms IS NULL", job);
  return new Set(rows.map(({ seq }) => seq));
}
