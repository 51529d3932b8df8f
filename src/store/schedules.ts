// The schedules, and which jobs were their runs.
//
// A schedule holds the id of its next job before that job exists. The log takes an id only once, so two runners cannot
// both start a run. A runner that dies just after the start leaves a job with that id, which the next one then records.

import type { Database } from "./database.ts";
import { newId } from "./ids.ts";
import type { JobRow } from "./jobs.ts";

/** What a person approves when they add a schedule. The inputs and the folder are the plan's. */
export interface ScheduleTerms {
  name: string;
  cron: string;
  tz: string;
  plan_id: string;
  /** The input that is given the output of the last run that succeeded. */
  previous: string | null;
  approved_by: string;
  approved_at: string;
  /** A JSON list of the credential files that the plan was seen to read. */
  approved_reads: string;
}

export interface ScheduleRow extends ScheduleTerms {
  /** Null while it is paused. */
  next_at: string | null;
  next_job: string;
  paused_at: string | null;
  paused_reason: string | null;
}

export interface RunRow extends JobRow {
  due_at: string;
  /** How many later runs were left out because this one had not ended. */
  skipped: number;
}

export const readSchedule = (db: Database, name: string) =>
  db.get<ScheduleRow>("SELECT * FROM schedules WHERE name = ?", name);

export const allSchedules = (db: Database) => db.all<ScheduleRow>("SELECT * FROM schedules ORDER BY name");

/** Adds a schedule, or gives one new terms and keeps its runs. */
export function saveSchedule(db: Database, terms: ScheduleTerms, next_at: string): void {
  const next_job = readSchedule(db, terms.name)?.next_job ?? newId();
  db.run(
    `INSERT OR REPLACE INTO schedules VALUES
     (@name, @cron, @tz, @plan_id, @previous, @approved_by, @approved_at, @approved_reads, @next_at, @next_job, NULL, NULL)`,
    { ...terms, next_at, next_job },
  );
}

export function deleteSchedule(db: Database, name: string): void {
  db.run("DELETE FROM schedules WHERE name = ?", name);
  db.run("DELETE FROM schedule_runs WHERE schedule = ?", name);
}

/** Says whether it paused the schedule. It leaves one that is paused already, or has been given another plan. */
export function pauseSchedule(db: Database, { name, plan_id }: ScheduleRow, reason: string): boolean {
  const sql = `UPDATE schedules SET next_at = NULL, paused_at = ?, paused_reason = ?
               WHERE name = ? AND plan_id = ? AND paused_at IS NULL`;
  return db.run(sql, new Date().toISOString(), reason, name, plan_id) > 0;
}

export function resumeSchedule(db: Database, name: string, nextAt: string): void {
  const sql = `UPDATE schedules SET next_at = ?, paused_at = NULL, paused_reason = NULL
               WHERE name = ? AND paused_at IS NOT NULL`;
  db.run(sql, nextAt, name);
}

export const dueSchedules = (db: Database, now: string): string[] =>
  db
    .all<{ name: string }>("SELECT name FROM schedules WHERE next_at <= ? ORDER BY next_at", now)
    .map(({ name }) => name);

/** The first time after this one at which a schedule is due. Both are in milliseconds since 1970. */
export function nextDueAt(db: Database, after: number): number | undefined {
  const sql = "SELECT next_at FROM schedules WHERE next_at > ? ORDER BY next_at LIMIT 1";
  const next = db.get<{ next_at: string }>(sql, new Date(after).toISOString());
  return next && Date.parse(next.next_at);
}

/** The schedules whose next job is in the log already. */
export const withUnrecordedRun = (db: Database) =>
  db.all<ScheduleRow>("SELECT * FROM schedules WHERE EXISTS (SELECT 1 FROM jobs WHERE id = next_job)");

/** Makes the schedule's next job its latest run, unless another runner has. It says whether it did. */
export function recordRun(db: Database, schedule: ScheduleRow, job: JobRow, nextAt: string): boolean {
  // The larger of null and a time is null, so a schedule that was paused meanwhile stays so.
  const sql = "UPDATE schedules SET next_at = max(next_at, ?), next_job = ? WHERE name = ? AND next_job = ?";
  if (db.run(sql, nextAt, newId(), schedule.name, job.id) === 0) return false;
  const dueAt = schedule.next_at !== null && schedule.next_at < job.started_at ? schedule.next_at : job.started_at;
  db.run("INSERT INTO schedule_runs (job, schedule, due_at) VALUES (?, ?, ?)", job.seq, schedule.name, dueAt);
  return true;
}

/** Leaves out the run that is due because of an earlier one, unless another runner has dealt with it. */
export function skipRun(db: Database, { name, next_at }: ScheduleRow, earlier: JobRow, nextAt: string): boolean {
  return db.transaction(() => {
    const moved = db.run("UPDATE schedules SET next_at = ? WHERE name = ? AND next_at = ?", nextAt, name, next_at);
    if (moved > 0) db.run("UPDATE schedule_runs SET skipped = skipped + 1 WHERE job = ?", earlier.seq);
    return moved > 0;
  });
}

const RUNS = "SELECT jobs.*, due_at, skipped FROM schedule_runs JOIN jobs ON seq = job WHERE schedule = ?";

/** Newest first. */
export const latestRuns = (db: Database, name: string, limit: number) =>
  db.all<RunRow>(`${RUNS} ORDER BY job DESC LIMIT ?`, name, limit);

/** The last run that succeeded since the schedule was given its plan. */
export const lastSuccess = (db: Database, { name, plan_id, approved_at }: ScheduleRow) =>
  db.get<RunRow>(
    `${RUNS} AND +status = 'succeeded' AND +plan_id = ? AND started_at >= ? ORDER BY job DESC LIMIT 1`,
    ...[name, plan_id, approved_at],
  );

/** The runs that read as running or waiting. There are few such jobs and may be very many runs, so it starts from those. */
export const openRuns = (db: Database, name: string) =>
  db.all<JobRow>(
    `SELECT jobs.* FROM jobs CROSS JOIN schedule_runs ON job = seq
     WHERE status IN ('running', 'waiting') AND +schedule = ?`,
    name,
  );

export const scheduleOfJob = (db: Database, { seq }: JobRow): string | undefined =>
  db.get<{ schedule: string }>("SELECT schedule FROM schedule_runs WHERE job = ?", seq)?.schedule;

/** What `jobs prune` must leave: each schedule's plan and last run, and the run whose output the next one will read. */
export function neededBySchedules(db: Database): { plans: Set<string>; jobs: Set<string> } {
  // A home is pruned as an earlier release left it.
  const hasTable = db.get("SELECT 1 FROM sqlite_master WHERE name = 'schedules'") !== undefined;
  const schedules = hasTable ? allSchedules(db) : [];
  const jobsOf = (schedule: ScheduleRow) => {
    const [last] = latestRuns(db, schedule.name, 1);
    const read = schedule.previous === null ? undefined : lastSuccess(db, schedule);
    return [schedule.next_job, last?.id, read?.id].filter((id) => id !== undefined);
  };
  return { plans: new Set(schedules.map(({ plan_id }) => plan_id)), jobs: new Set(schedules.flatMap(jobsOf)) };
}
