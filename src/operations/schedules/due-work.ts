// All that happens with nobody there: scheduled runs, jobs whose wait is over, and notifications. `schedules run-due`
// does it once, and `serve` again and again (see runner.ts). Any number of processes can do it at the same time.

import { setMaxListeners } from "node:events";
import { messageOf } from "../../core/errors.ts";
import type { StartedJob } from "../../engine/launch.ts";
import type { Job, JobStatus } from "../../plan/job.ts";
import { dueJobs, type JobRow, summaryOf } from "../../store/jobs.ts";
import { markUnattended, queueMessage } from "../../store/notifications.ts";
import { dueSchedules, readSchedule, scheduleOfJob, withUnrecordedRun } from "../../store/schedules.ts";
import type { Context } from "../context.ts";
import { cutShortMessage } from "../notify/messages.ts";
import { sendNotifications } from "../notify/send.ts";
import { recordStartedRun, startRun } from "./start-run.ts";

/** Each job keeps files open and may have processes. What is due beyond this number starts as others end. */
const MOST_AT_ONCE = 100;

/** One thing that was due, and what became of it. A job is reported once it has ended or has come to wait. */
export interface DueReport {
  /** `postponed` is for a passing fault, such as a full disk. It is tried again. */
  action: "started" | "continued" | "notified" | "skipped" | "paused" | "postponed";
  schedule?: string;
  job?: string;
  status?: JobStatus;
  reason?: string;
}

export interface DueWorkOptions {
  /** Cancels the jobs, and starts no more. Notifications that are on their way are left to finish. */
  signal?: AbortSignal;
  onReport(report: DueReport): void;
}

export class DueWork {
  readonly #context: Context;
  readonly #options: DueWorkOptions;
  readonly #running = new Set<Promise<void>>();
  /** Whether a job may have stopped since `finish` last looked for notifications to send. */
  #hasNews = true;

  constructor(context: Context, options: DueWorkOptions) {
    this.#context = context;
    this.#options = options;
    // Each job listens to the signal.
    if (options.signal) setMaxListeners(0, options.signal);
  }

  /** Starts all that is due. It never throws, and does not wait for the jobs. */
  async start(): Promise<void> {
    await this.#orPostpone({}, () => this.#startSchedules());
    await this.#orPostpone({}, () => this.#continueJobs());
    await this.notify();
  }

  /** Starts the notifications that are owed. */
  notify(): Promise<void> {
    return this.#orPostpone({}, async () => {
      for await (const { job, schedule } of sendNotifications(this.#context)) {
        this.#follow(job, { action: "notified", schedule });
        await this.#waitForRoom();
      }
    });
  }

  /** Waits until every job has ended or waits, and tells of each as it does. */
  async finish(): Promise<void> {
    while (this.#running.size > 0 || this.#hasNews) {
      if (!this.#hasNews) await Promise.race(this.#running);
      this.#hasNews = false;
      await this.notify();
    }
  }

  async #startSchedules(): Promise<void> {
    const { home } = this.#context;
    for (const schedule of withUnrecordedRun(home.db)) recordStartedRun(home, schedule);
    const now = new Date().toISOString();
    for (const name of dueSchedules(home.db, now)) {
      await this.#waitForRoom();
      if (this.#options.signal?.aborted) return;
      await this.#refresh();
      await this.#orPostpone({ schedule: name }, () => this.#startSchedule(name, now));
    }
  }

  async #startSchedule(name: string, now: string): Promise<void> {
    const { signal, onReport } = this.#options;
    // It may have been paused, removed or run by another process while those before it were started.
    const schedule = readSchedule(this.#context.home.db, name);
    if (!schedule?.next_at || schedule.next_at > now) return;
    const outcome = await startRun(this.#context, schedule, { signal });
    if (outcome?.action === "started") this.#follow(outcome.job, { action: "started", schedule: name });
    else if (outcome) onReport({ ...outcome, schedule: name });
  }

  async #continueJobs(): Promise<void> {
    for (const row of dueJobs(this.#context.home.db, Date.now())) {
      await this.#waitForRoom();
      if (this.#options.signal?.aborted) return;
      await this.#refresh();
      await this.#orPostpone({ job: row.id }, () => this.#continueJob(row));
    }
  }

  async #continueJob(row: JobRow): Promise<void> {
    const { db } = this.#context.home;
    const { continueDueJob } = await import("../continue-job.ts");
    const schedule = scheduleOfJob(db, row);
    if (summaryOf(row).actor.surface !== "notification") markUnattended(db, row.id, row.events);
    const job = await continueDueJob(this.#context, row, { signal: this.#options.signal });
    if (job) this.#follow(job, { action: "continued", schedule });
  }

  /** Takes in changes to the home. It throws while the settings are malformed, so that no job fails for that. */
  async #refresh(): Promise<void> {
    await this.#context.catalog.refresh();
    void this.#context.home.config;
  }

  #follow({ id, done }: StartedJob, report: DueReport): void {
    const followed: Promise<void> = done
      .then(
        async ({ job }) => {
          await this.#orPostpone({ job: id }, async () => this.#tellIfCutShort(job, report.schedule));
          return { status: job.status, reason: job.error?.message };
        },
        (error) => ({ status: "interrupted" as const, reason: messageOf(error) }),
      )
      .then((end) => {
        this.#running.delete(followed);
        this.#hasNews = true;
        this.#options.onReport({ ...report, job: id, ...end });
      });
    this.#running.add(followed);
  }

  /** Whoever cancels a job knows of it, but whoever stops the server may not know what it was running. */
  #tellIfCutShort(job: Job, schedule: string | undefined): void {
    const isCutShort = job.status === "cancelled" && this.#options.signal?.aborted;
    if (!isCutShort || job.actor.surface === "notification") return;
    queueMessage(this.#context.home.db, cutShortMessage(job, schedule));
  }

  async #waitForRoom(): Promise<void> {
    while (this.#running.size >= MOST_AT_ONCE) await Promise.race(this.#running);
  }

  async #orPostpone(about: Pick<DueReport, "schedule" | "job">, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#options.onReport({ action: "postponed", ...about, reason: messageOf(error) });
    }
  }
}

/** A report as a line for a person. */
export function describeReport({ action, schedule, job, status, reason }: DueReport): string {
  const ofSchedule = schedule === undefined ? "" : ` of the schedule ${schedule}`;
  const ending = status === "succeeded" || status === "failed" ? status : `is ${status}`;
  const sentences = {
    started: `Job ${job}${ofSchedule} ${ending}.`,
    continued: `Job ${job} went on after its wait, and ${ending}.`,
    notified: `The notification ${job} ${ending}.`,
    skipped: `A run${ofSchedule} was skipped.`,
    paused: `The schedule ${schedule} is paused.`,
    postponed: `Due work${ofSchedule} could not start, and stays due.`,
  };
  return [sentences[action], reason].filter(Boolean).join(" ");
}
