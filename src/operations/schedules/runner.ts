// Keeps doing what is due, for as long as a server runs.

import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import { changeStamp } from "../../store/change-stamp.ts";
import type { Database } from "../../store/database.ts";
import { nextWakeAt } from "../../store/jobs.ts";
import { nextDueAt } from "../../store/schedules.ts";
import type { Context } from "../context.ts";
import { type DueReport, DueWork, describeReport } from "./due-work.ts";
import { announceRunner } from "./runner-status.ts";

/** Timers stand still while a laptop sleeps, and other processes add schedules, so it looks at the clock this often. */
const TICK_MS = 1000;
/** Some things write nothing to the database, such as a job's process dying or the settings being mended. */
const LONGEST_REST_MS = 30_000;

/** Returns when something is due, the database has changed since `stamp`, or the signal is aborted. */
async function rest(db: Database, since: Date, stamp: string, signal: AbortSignal): Promise<void> {
  const began = since.getTime();
  const times = [nextDueAt(db, began) ?? 0, nextWakeAt(db) ?? 0, began + LONGEST_REST_MS];
  // What was due already could not be started, and is not tried again at once.
  const until = Math.min(...times.filter((time) => time > began));
  do await pause(Math.min(TICK_MS, until - Date.now()), signal);
  while (!signal.aborted && Date.now() < until && changeStamp(db) === stamp);
}

const pause = (ms: number, signal: AbortSignal) => sleep(Math.max(1, ms), undefined, { signal }).catch(() => {});

/** Starts to run what is due. The function that it gives cancels its jobs, and returns once the log says so. */
export function keepRunningDue(context: Context, log: (message: string) => void): () => Promise<void> {
  const { home } = context;
  const control = new AbortController();
  const { signal } = control;
  const lastLogged = new Map<string | undefined, string>();
  /** The jobs are in their own log. This one gets what went wrong, and a lasting fault only once. */
  function onReport(report: DueReport): void {
    const line = describeReport(report);
    const isWorthLogging = report.reason !== undefined && report.action !== "skipped";
    if (isWorthLogging && lastLogged.get(report.schedule) !== line) log(line);
    lastLogged.set(report.schedule, line);
  }
  const work = new DueWork(context, { signal, onReport });
  const withdraw = announceRunner(home);

  async function loop(): Promise<void> {
    while (!signal.aborted) {
      try {
        const since = new Date();
        const stamp = changeStamp(home.db);
        await work.start();
        await rest(home.db, since, stamp, signal);
      } catch (error) {
        onReport({ action: "postponed", reason: messageOf(error) });
        await pause(TICK_MS, signal);
      }
    }
    await work.finish();
  }
  const ended = loop().finally(withdraw);
  return () => {
    control.abort();
    return ended;
  };
}
