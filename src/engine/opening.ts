import { BehestError, messageOf } from "../errors.ts";
import type { Home } from "../home/home.ts";
import type { Happening, JobEvent, JobSummary } from "../plan/job.ts";
import { newId } from "../store/ids.ts";
import { appendEvents, claimJob, insertJob, type JobRow } from "../store/jobs.ts";
import { holdLock } from "../store/jobs-lock.ts";
import type { JobFold } from "./fold.ts";
import type { Launch, Observer, Resumption } from "./launch.ts";
import { logFailure, stamp } from "./log.ts";

export interface Opened {
  row: JobRow;
  events: JobEvent[];
  /** Lets go of the lock that shows this process to be alive. */
  release(): void;
}

/** Puts a new or resumed job in the log, as this process's own. */
export function openJob(home: Home, launch: Launch, summary: JobSummary, resumption?: Resumption): Opened {
  const { id, plan, cwd, actor, inputs, approved_by } = launch;
  const opening: Happening[] = resumption
    ? [
        { type: "job.resumed", actor: resumption.actor, retry: resumption.retry, skip: resumption.skip },
        ...resumption.skip.map((step) => ({ type: "step.finished", step, status: "skipped", output: null }) as const),
      ]
    : [{ type: "job.started", plan_id: plan.id, inputs, cwd, actor, approved_by }];
  const owner = newId();
  const release = holdLock(home.file("locks", owner));
  try {
    return home.db.transaction(() => {
      if (resumption && !claimJob(home.db, resumption.row, owner)) {
        throw new BehestError("invalid_argument", `Another process has just resumed job ${id}.`, {
          suggestion: `Follow it with \`behest jobs watch ${id}\`.`,
        });
      }
      const row = resumption?.row ?? insertJob(home.db, summary, Object.keys(launch.capabilities), owner);
      const events = opening.map((happening, index) => stamp(row, happening, index));
      return { row: appendEvents(home.db, row, events), events, release };
    });
  } catch (error) {
    release();
    throw error instanceof BehestError ? error : logFailure(error);
  }
}

/** Tells the job's observer of an event that is in the log. */
export function publish(home: Home, fold: JobFold, observer: Observer, event: JobEvent): void {
  fold.apply(event);
  try {
    observer.onEvent?.(event, fold);
  } catch (error) {
    home.notify(`A listener to job ${fold.job.id} failed: ${messageOf(error)}`);
  }
}
