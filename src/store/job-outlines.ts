// What tells one job from another in a list, read from its first and last events without building the job.

import type { Database } from "./database.ts";
import type { JobRow } from "./jobs.ts";

export interface JobOutline {
  /** The start of its inputs as JSON, or of its command if it is a direct call. */
  input?: string;
  /** The start of its error's message. */
  error?: string;
  /** If it waits only for time to pass, and not for a person: when it goes on. */
  sleeps_until?: string;
}

const LONGEST = 300;

export function outlineOf(db: Database, row: JobRow): JobOutline {
  const fromEvent = (seq: number, expression: string) =>
    db.get<{ part: string | null }>(
      `SELECT ${expression} AS part FROM job_events WHERE job = ? AND seq = ?`,
      row.seq,
      seq,
    )?.part ?? undefined;
  const start = (expression: string) => `substr(${expression}, 1, ${LONGEST + 1})`;
  const shortened = (text?: string) => (text && text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);

  const directCall = db.get<{ action: string }>(
    `SELECT ${start("plan ->> '$.steps[0].action'")} AS action FROM plans WHERE id = ? AND direct`,
    row.plan_id,
  );
  const input = directCall?.action ?? fromEvent(1, start("nullif(event -> '$.inputs', '{}')"));
  // The last event of any other job has no error, and may hold a large output or preview.
  const hasError = row.status === "failed" || row.status === "interrupted";
  const error = hasError ? fromEvent(row.events, start("event ->> '$.error.message'")) : undefined;
  const asksNobody = "event -> '$.questions' IS NULL AND json_array_length(event, '$.pending') = 0";
  const sleeps = row.wakes_at !== null && fromEvent(row.events, asksNobody);
  return {
    input: shortened(input),
    error: shortened(error),
    sleeps_until: sleeps ? (row.wakes_at as string) : undefined,
  };
}
