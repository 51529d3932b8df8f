import { BehestError, messageOf } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import type { JobEvent, JobEventBody, JobSummary } from "../plan/job.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { newId } from "../store/ids.ts";
import { appendEvents, claimJob, insertJob, type JobRow } from "../store/jobs.ts";
import { holdLock } from "../store/jobs-lock.ts";
import type { JobState } from "./job-state.ts";
import type { JobObserver, Launch, Resumption } from "./launch.ts";
import { logFailure, stampEvent } from "./log.ts";

export interface Opened {
  row: JobRow;
  events: JobEvent[];
  /** Lets go of the lock that shows this process to be alive. */
  release(): void;
}

/** Puts a new or resumed job in the log, as this process's own. */
export function openJob(home: Home, launch: Launch, summary: JobSummary, resumption?: Resumption): Opened {
  const { id, plan, cwd, actor, inputs, approved_by } = launch;
  const opening: JobEventBody[] = resumption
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
      // The inputs of a launch are masked, and the rest is names and ids.
      const events = opening.map((body, index) => stampEvent(row, alreadyMasked(body), index));
      return { row: appendEvents(home.db, row, events), events, release };
    });
  } catch (error) {
    release();
    throw error instanceof BehestError ? error : logFailure(error);
  }
}

/** Tells the job's observer of an event that is in the log. */
export function notifyObserver(home: Home, state: JobState, observer: JobObserver, event: JobEvent): void {
  state.apply(event);
  try {
    observer.onEvent?.(event, state);
  } catch (error) {
    home.notify(`A listener to job ${state.job.id} failed: ${messageOf(error)}`);
  }
}
