import { BehestError, messageOf } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import type { JobEvent, JobEventBody, JobSummary } from "../plan/job.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { newId } from "../store/ids.ts";
import { saveJobEnvironment } from "../store/job-environments.ts";
import { deleteJobSnapshot } from "../store/job-snapshots.ts";
import { appendEvents, claimJob, insertJob, type JobRow } from "../store/jobs.ts";
import { holdLock } from "../store/jobs-lock.ts";
import { hasPlan, insertPlan } from "../store/plans.ts";
import { describeEnvironment } from "./job-environment.ts";
import type { JobState } from "./job-state.ts";
import type { JobObserver, Launch, Resumption } from "./launch.ts";
import { logFailure, stampEvent } from "./log.ts";

export interface Opened {
  row: JobRow;
  events: JobEvent[];
  /** Lets go of the lock that shows this process to be alive. */
  release(): void;
}

function openingEvents(launch: Launch, resumption: Resumption | undefined): JobEventBody[] {
  const { plan, cwd, actor, inputs, approved_by, concurrency, zone } = launch;
  if (!resumption) {
    const { preview, root, previewed_by } = launch;
    const ofPreview = preview && { preview, root, previewed_by };
    return [
      { type: "job.started", plan_id: plan.id, inputs, cwd, actor, approved_by, concurrency, zone, ...ofPreview },
    ];
  }
  const { retry, skip, again, notices, approval, cause, answers = [] } = resumption;
  // An answer is stored together with the claim on the job, so it counts once and no crash can lose it.
  const answered = Array.from(answers, ([step, outcome]) => ({ type: "step.finished", step, ...outcome }) as const);
  if (approval) {
    const yes = approval.yes || undefined;
    return [{ type: "job.approved", actor: resumption.actor, yes, notices, concurrency }, ...answered];
  }
  if (cause) return [{ type: "job.continued", cause, actor: resumption.actor, notices }, ...answered];
  return [
    { type: "job.resumed", actor: resumption.actor, retry, skip, again, notices, concurrency },
    ...skip.map((step) => ({ type: "step.finished", step, status: "skipped", output: null }) as const),
  ];
}

/** Puts a new, resumed or approved job in the log, as this process's own. */
export function openJob(home: Home, launch: Launch, summary: JobSummary, resumption?: Resumption): Opened {
  const { id, plan, engine } = launch;
  const opening = openingEvents(launch, resumption);
  // On Temporal a step runs in its worker's environment.
  const environment = resumption || engine !== "local" ? undefined : describeEnvironment(home, launch);
  const owner = newId();
  const release = holdLock(home.file("locks", owner));
  try {
    return home.db.transaction(() => {
      if (resumption && !claimJob(home.db, resumption.row, owner)) {
        throw new BehestError("invalid_argument", `Another process has just taken up job ${id}.`, {
          suggestion: `Follow it with \`behest jobs watch ${id}\`.`,
        });
      }
      const row = resumption?.row ?? insertJob(home.db, summary, Object.keys(launch.capabilities), owner);
      if (resumption) deleteJobSnapshot(home.db, row.seq);
      if (environment) saveJobEnvironment(home.db, row.seq, environment);
      // A prune may have taken the plan since it was checked.
      if (!resumption && !hasPlan(home.db, plan.id)) insertPlan(home.db, plan);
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
