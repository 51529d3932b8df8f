import type { Behest } from "../behest.ts";
import { BehestError } from "../core/errors.ts";
import type { JobObserver } from "../engine/launch.ts";
import { type Job, waitingError, waitsForPerson } from "../plan/job.ts";
import { Refusal } from "./refusal.ts";

/** Each running job keeps files open and may have processes, so their number is limited. */
export const MOST_RUNNING = 500;

export type JobStarter = (observer: JobObserver) => Promise<{ job: Job }>;

export interface WaitOptions extends JobObserver {
  /** How long to wait for the end, in seconds. The job goes on after that, and the signal no longer reaches it. */
  wait: number;
}

/** The jobs that a server has started. They outlive their requests, and end with the server. */
export class RunningJobs {
  readonly #running = new Map<Promise<unknown>, AbortController>();
  #stopping = false;

  /** The job once it has ended, or as it stands when the wait is over. */
  async start(behest: Behest, work: JobStarter, { wait, signal, onEvent }: WaitOptions): Promise<{ job: Job }> {
    if (this.#stopping) throw new BehestError("cancelled", "The server is stopping.", { retryable: true });
    if (this.#running.size >= MOST_RUNNING) {
      const details = { suggestion: "Try again when some have ended.", retryable: true };
      throw new Refusal(429, "integration_error", `The server is running ${MOST_RUNNING} jobs already.`, details);
    }
    const control = new AbortController();
    const cancel = () => control.abort();
    let timer: NodeJS.Timeout | undefined;
    let waiting = true;
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        const done = work({
          signal: control.signal,
          onEvent(event, state) {
            if (!waiting) return;
            timer ??= setTimeout(() => resolve(behest.jobs.show(event.job_id)), wait * 1000);
            onEvent?.(event, state);
          },
        });
        const settled: Promise<unknown> = done.then(resolve, reject).finally(() => this.#running.delete(settled));
        this.#running.set(settled, control);
      });
    } finally {
      waiting = false;
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Cancels every job, and waits until the log says so. */
  async stop(): Promise<void> {
    this.#stopping = true;
    for (const control of this.#running.values()) control.abort();
    await Promise.all(this.#running.keys());
  }
}

/** A job that has failed, or that waits for a person, is an error to the caller who ran it, as it is on the command line. */
export function failureOf(job: Job, data: unknown = { job }): BehestError | undefined {
  if (job.status === "running" || job.status === "succeeded") return undefined;
  if (job.status === "waiting") return waitsForPerson(job) ? waitingError(job, data) : undefined;
  const { type = "integration_error", message = `The job is ${job.status}.`, suggestion, retryable } = job.error ?? {};
  return new BehestError(type, message, { suggestion, retryable, data });
}
