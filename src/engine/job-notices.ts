import { plural } from "../core/text.ts";
import { type Job, type JobStep, wentWrong } from "../plan/job.ts";

/** Each item of a long `for_each` may give its own. */
const MOST_NOTICES = 50;

/** Keeps the `notices` of a job and its steps, and each `for_each` step's count of failed items. */
export class JobNotices {
  readonly #job: Job;
  /** The notice that counts a step's failed items, by the step's path. It is withdrawn if the step runs again. */
  readonly #itemNotices = new Map<string, string>();

  constructor(job: Job) {
    this.#job = job;
  }

  countFailedItems(step: JobStep, items: JobStep[], isTolerated: boolean): void {
    this.withdrawFailedItems(step);
    const wrong = items.filter(wentWrong);
    if (wrong.length === 0) return;
    step.failed_items = wrong.length;
    // A failure that stops the job is told by the job's error.
    if (!isTolerated) return;
    const unknown = wrong.filter(({ status }) => status === "unknown").length;
    const doubt = unknown > 0 ? `, and ${unknown} of those may have taken effect` : "";
    const text = `${wrong.length} of ${plural(items.length, "item")} failed in step ${step.id}${doubt}.`;
    this.#itemNotices.set(step.id, text);
    this.add(text, step);
  }

  withdrawFailedItems(step: JobStep): void {
    if (step.failed_items !== undefined) step.failed_items = undefined;
    const withdrawn = this.#itemNotices.get(step.id);
    if (!this.#itemNotices.delete(step.id)) return;
    for (const holder of [this.#job, step]) {
      const kept = holder.notices?.filter((text) => text !== withdrawn);
      holder.notices = kept?.length ? kept : undefined;
    }
  }

  add(text: string, step?: JobStep): void {
    for (const holder of step ? [this.#job, step] : [this.#job]) {
      const notices = holder.notices ?? [];
      if (notices.includes(text) || notices.length > MOST_NOTICES) continue;
      holder.notices = [...notices, notices.length < MOST_NOTICES ? text : "There are more notices in the job's log."];
    }
  }
}
