import { parseStoredJson } from "../core/stored-json.ts";
import type { JobEvent } from "../plan/job.ts";
import type { Database } from "./database.ts";
import type { EventRow, JobRow } from "./jobs.ts";

/** An event can hold a megabyte, and a log can be larger than the memory, so it is read a page at a time. */
const PAGE = 64;

export function* eachEventRow(db: Database, row: JobRow, after = 0): Generator<EventRow> {
  const sql = `SELECT seq, event, hash FROM job_events WHERE job = ? AND seq > ? ORDER BY seq LIMIT ${PAGE}`;
  for (let last = after; ; ) {
    const page = db.all<EventRow>(sql, row.seq, last);
    yield* page;
    if (page.length < PAGE) return;
    last = (page.at(-1) as EventRow).seq;
  }
}

export function* eachEvent(db: Database, row: JobRow, after = 0): Generator<JobEvent> {
  for (const { event } of eachEventRow(db, row, after)) yield parseStoredJson<JobEvent>(event);
}
