// Deals with one schedule that is due: starts its run, leaves the run out, or pauses the schedule.

import { messageOf } from "../../core/errors.ts";
import { currentRow } from "../../engine/history.ts";
import type { JobObserver, StartedJob } from "../../engine/launch.ts";
import type { Home } from "../../home/home.ts";
import { hasEnded } from "../../plan/job.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { markUnattended, queueMessage } from "../../store/notifications.ts";
import { openRuns, pauseSchedule, recordRun, type ScheduleRow, skipRun } from "../../store/schedules.ts";
import type { Context } from "../context.ts";
import { pausedMessage } from "../notify/messages.ts";
import { startOnce } from "../start-once.ts";
import { nextTime } from "./cron.ts";
import { hasLapsed, launchOfNextRun } from "./standing-approval.ts";

export type RunOutcome = { action: "started"; job: StartedJob } | { action: "skipped" | "paused"; reason: string };

/** Records the schedule's next job, which has started, as a run. The times that were missed before it are not made up. */
export function recordStartedRun(home: Home, schedule: ScheduleRow): void {
  const job = currentRow(home, schedule.next_job);
  const nextAt = nextTime(schedule, new Date(job.started_at));
  home.db.transaction(() => recordRun(home.db, schedule, job, nextAt) && markUnattended(home.db, job.id));
}

function pauseAndTell(home: Home, schedule: ScheduleRow, error: unknown): RunOutcome | undefined {
  const reason = new Secrets(home).redact(messageOf(error));
  return home.db.transaction(() => {
    if (!pauseSchedule(home.db, schedule, reason)) return undefined;
    queueMessage(home.db, pausedMessage(schedule.name, reason));
    return { action: "paused", reason };
  });
}

/** It gives nothing if another runner was quicker. If it throws, the schedule is still due. */
export async function startRun(
  context: Context,
  schedule: ScheduleRow,
  observer: JobObserver,
): Promise<RunOutcome | undefined> {
  const { home } = context;
  const runs = openRuns(home.db, schedule.name).map(({ id }) => currentRow(home, id));
  const earlier = runs.find((run) => !hasEnded(run));
  if (earlier) {
    const isSkipped = skipRun(home.db, schedule, earlier, nextTime(schedule));
    return isSkipped ? { action: "skipped", reason: `Job ${earlier.id} is still ${earlier.status}.` } : undefined;
  }

  let job: StartedJob | undefined;
  try {
    job = await startOnce(home, await launchOfNextRun(context, schedule), observer);
  } catch (error) {
    if (!hasLapsed(error)) throw error;
    return pauseAndTell(home, schedule, error);
  }
  recordStartedRun(home, schedule);
  return job && { action: "started", job };
}
