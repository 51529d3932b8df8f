import { type JobEvent, startsRun } from "../plan/job.ts";

type StepEnd = JobEvent & { type: "step.finished" };
type JobEnd = JobEvent & { type: "job.finished" };

/** The error of a job whose runner was told to stop, and then ended before it could record that. */
export const STOPPED_BY_FORCE = "The job was stopped by force.";

/** Whether the end was written by whoever found the runner gone. Its time then says only when that was noticed. */
export const isNoticedLater = ({ status, error }: JobEnd): boolean =>
  status === "interrupted" || error?.message === STOPPED_BY_FORCE;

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
    const cause = isNoticedLater(end) ? end.error?.message : undefined;
    const diedWithRunner = ({ error }: StepEnd) => cause !== undefined && error?.message.startsWith(cause);
    const lastByRunner = this.#cutShort.findLast((event) => !diedWithRunner(event))?.at ?? this.#lastEvent;
    this.#earlierRunsMs = this.workedMs(Date.parse(cause === undefined ? end.at : lastByRunner));
    return { workedMs: this.#earlierRunsMs, untimed: this.#cutShort.filter(diedWithRunner).map(({ step }) => step) };
  }

  /** The working time of a job that is still running at `now`. */
  workedMs(now: number): number {
    return this.#earlierRunsMs + Math.max(0, now - Date.parse(this.#runStart) || 0);
  }
}
