import { isNoticedLater, type JobEvent, startsRun } from "../plan/job.ts";

type StepEnd = JobEvent & { type: "step.finished" };
type JobEnd = JobEvent & { type: "job.finished" };

/** Whether a step's end was written together with the end of a job whose runner was gone. */
function isClosedWith(end: JobEnd, step: StepEnd): boolean {
  if (end.noticed_later) return step.noticed_later === true;
  // In a log from before that field, such a step repeats the job's error.
  return isNoticedLater(end) && end.error !== undefined && step.error?.message.startsWith(end.error.message) === true;
}

/** Adds up the time for which a job worked: each run, from its start to the last event that its runner wrote. */
export class JobClock {
  #earlierRunsMs = 0;
  #runStart = "";
  #lastEvent = "";
  /** The latest steps to be cut short. Only the job's end tells whether its runner recorded them. */
  #cutShort: StepEnd[] = [];

  /** Takes every event but the job's end. */
  note(event: JobEvent): void {
    if (startsRun(event)) this.#runStart = event.at;
    if (event.type === "job.waiting") {
      this.#earlierRunsMs = this.workedMs(Date.parse(event.at));
      this.#runStart = "";
    }
    if (event.type === "step.finished" && (event.status === "cancelled" || event.status === "unknown")) {
      this.#cutShort.push(event);
      return;
    }
    this.#lastEvent = event.at;
    if (this.#cutShort.length > 0) this.#cutShort = [];
  }

  /** Ends a run. `untimed` are the steps that died with their runner, at a time that nobody knows. */
  stop(end: JobEnd): { workedMs: number; untimed: string[] } {
    const diedWithRunner = (step: StepEnd) => isClosedWith(end, step);
    const lastByRunner = this.#cutShort.findLast((event) => !diedWithRunner(event))?.at ?? this.#lastEvent;
    this.#earlierRunsMs = this.workedMs(Date.parse(isNoticedLater(end) ? lastByRunner : end.at));
    return { workedMs: this.#earlierRunsMs, untimed: this.#cutShort.filter(diedWithRunner).map(({ step }) => step) };
  }

  /** The working time of a job that is still running at `now`. */
  workedMs(now: number): number {
    return this.#earlierRunsMs + Math.max(0, now - Date.parse(this.#runStart) || 0);
  }
}
