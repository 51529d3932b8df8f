import Papa from "papaparse";
import type { Job, JobStep } from "../../plan/job.ts";

const JOB_COLUMNS = [
  "job_id",
  "plan_id",
  "status",
  "title",
  "actor",
  "surface",
  "cwd",
  "approved_by",
  "model",
  "started_at",
  "duration_ms",
];
const STEP_COLUMNS = [
  "step",
  "capability",
  "step_status",
  "attempt",
  "action",
  "step_started_at",
  "step_duration_ms",
  "error",
];

/** A cell that a spreadsheet would take for a formula is written as text. */
const lines = (rows: unknown[][]): string =>
  `${Papa.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/, newline: "\n" })}\n`;

function stepRows({ id, use, status, attempts, started_at, duration_ms, error, children = [] }: JobStep): unknown[][] {
  const attemptRows = attempts.map((one) => [
    id,
    use,
    one.status,
    one.attempt,
    one.action,
    one.started_at,
    one.duration_ms,
    one.error?.message,
  ]);
  const ownRows =
    attemptRows.length > 0 ? attemptRows : [[id, use, status, "", "", started_at, duration_ms, error?.message]];
  return [...ownRows, ...children.flatMap(stepRows)];
}

/** A row for each attempt, and for each step that made none. */
export function* csvLines(jobs: Iterable<Job>): Generator<string> {
  yield lines([[...JOB_COLUMNS, ...STEP_COLUMNS]]);
  for (const { id, plan_id, status, title, actor, cwd, approved_by, model, started_at, duration_ms, steps } of jobs) {
    const jobCells = [
      id,
      plan_id,
      status,
      title,
      actor.name,
      actor.surface,
      cwd,
      approved_by,
      model,
      started_at,
      duration_ms,
    ];
    yield lines(steps.flatMap(stepRows).map((row) => [...jobCells, ...row]));
  }
}
