// What a job's events say of its waits and of its plans that have stopped. A new scheduler needs it to go on from there.

import { isNoticedLater, type JobEvent, type StepWait, type Stop, wentWrong } from "../plan/job.ts";

export class FlowState {
  /** The waits that have begun, by the path of their step. One that was cut short stays, so that its time still counts. */
  readonly waits = new Map<string, StepWait>();
  /** The plans whose handlers have not ended. There are some only while the job runs or waits, or after a crash. */
  readonly stops = new Map<string, Stop>();
  /** The nested plans and `for_each` steps that have begun since the job last started afresh. */
  readonly begun = new Set<string>();
  /** The steps that have gone wrong since then. The job has already gone on from those. */
  readonly wentWrong = new Set<string>();

  apply(event: JobEvent): void {
    if (event.type === "step.waiting") {
      const { wakes_at, deadline, question } = event;
      this.waits.set(event.step, { wakes_at, deadline, question });
    }
    if (event.type === "step.expanded") this.begun.add(event.step);
    if (event.type === "job.stopping") this.stops.set(event.within ?? "", { failure: event.failure });
    if (event.type === "step.finished") this.#finishStep(event);
    if (event.type === "job.finished" && !isNoticedLater(event)) this.stops.clear();
    if (event.type === "job.resumed") this.#resume([...event.retry, ...(event.again ?? [])]);
  }

  #finishStep(event: JobEvent & { type: "step.finished" }): void {
    const { step, status } = event;
    const wasCutShort = status === "cancelled" || status === "blocked";
    // A question that is asked again gets its whole time again.
    if (!wasCutShort || this.waits.get(step)?.question !== undefined) this.waits.delete(step);
    if (!wasCutShort) this.stops.delete(step);
    if (wentWrong(event)) this.wentWrong.add(step);
    else this.wentWrong.delete(step);
  }

  #resume(reopened: string[]): void {
    for (const path of reopened) {
      this.waits.delete(path);
      this.wentWrong.delete(path);
    }
    if (this.stops.size > 0) return;
    this.begun.clear();
    this.wentWrong.clear();
  }
}
