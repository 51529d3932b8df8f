// A schedule as callers get it.

import type { Fields } from "../../core/value.ts";
import { currentRow } from "../../engine/history.ts";
import type { Home } from "../../home/home.ts";
import type { JobSummary } from "../../plan/job.ts";
import { type JobOutline, outlineOf } from "../../store/job-outlines.ts";
import { summaryOf } from "../../store/jobs.ts";
import { readPlan, titleOf } from "../../store/plans.ts";
import { latestRuns, type ScheduleRow } from "../../store/schedules.ts";
import { describeTiming } from "./cron.ts";

export interface ScheduleRun extends JobSummary, Pick<JobOutline, "error"> {
  /** When it was meant to start. After a sleep, that is the first of the times that were missed. */
  due_at: string;
  /** How many later runs were left out because it had not ended. */
  skipped: number;
}

export interface Schedule {
  name: string;
  status: "active" | "paused";
  cron: string;
  tz: string;
  /** The cron line in plain words. */
  when: string;
  /** Null while it is paused. */
  next_run: string | null;
  last_run: ScheduleRun | null;
  paused_at?: string;
  paused_reason?: string;
  plan_id: string;
  title: string;
  inputs: Fields;
  /** The input that is given the output of the last run that succeeded. */
  previous?: string;
  cwd: string;
  approved_by: string;
  approved_at: string;
}

/** Newest first, each with its true status. */
export const runsOf = (home: Home, name: string, limit: number): ScheduleRun[] =>
  latestRuns(home.db, name, limit).map(({ id, due_at, skipped }) => {
    const row = currentRow(home, id);
    return { ...summaryOf(row), error: outlineOf(home.db, row).error, due_at, skipped };
  });

export function shownSchedule(home: Home, row: ScheduleRow): Schedule {
  const { name, cron, tz, plan_id, approved_by, approved_at } = row;
  const plan = readPlan(home.db, plan_id);
  return {
    name,
    status: row.paused_at === null ? "active" : "paused",
    cron,
    tz,
    when: describeTiming(row),
    next_run: row.next_at,
    last_run: runsOf(home, name, 1)[0] ?? null,
    paused_at: row.paused_at ?? undefined,
    paused_reason: row.paused_reason ?? undefined,
    plan_id,
    title: titleOf(plan),
    inputs: plan.values,
    previous: row.previous ?? undefined,
    cwd: plan.cwd,
    approved_by,
    approved_at,
  };
}
