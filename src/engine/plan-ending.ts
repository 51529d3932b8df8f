// The end of a plan that has handlers: its own steps have ended, `on_failure` runs, and then `finally`.
// It is part of the scheduler, and does no I/O.

import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { HANDLERS, type Handler } from "../plan/step.ts";
import { placedError } from "./group-outcome.ts";
import type { SchedulerSetup, StepOutcome } from "./protocol.ts";
import { type Failure, type Group, handlerGroup, UNDECIDED } from "./tasks.ts";

/** Why a nested plan was stopped from outside: the failure of a plan around it, or else a cancel. */
function causeAround(plan: Group): ErrorInfo {
  for (let outer = plan.owner?.group; outer && !plan.cancelled; outer = outer.owner?.group) {
    if (outer.failure) return placedError(outer, { status: "failed", output: null, ...outer.failure }) as ErrorInfo;
  }
  return new BehestError("cancelled", "The job was cancelled.").info;
}

export class PlanEnding {
  readonly #lists: Handler[] = [...HANDLERS];
  #firstFailure: Failure | undefined;
  readonly #outcome: StepOutcome;
  readonly #runsHandlers: boolean;
  /** The list that is running is not to be run, and each of its steps is skipped. */
  isSkipping = false;

  /** `outcome` is that of the plan's own steps. */
  constructor(
    readonly plan: Group,
    outcome: StepOutcome,
    setup: SchedulerSetup,
  ) {
    const hasStopped = outcome.status !== "succeeded" && outcome.status !== "waiting";
    // Of a thousand nested plans that a failure blocked, only those that had begun have anything to clean up.
    const isUntouched = plan.owner !== undefined && !plan.hasBegun;
    this.#outcome = outcome;
    this.#runsHandlers = !hasStopped || !(isUntouched || setup.skipsHandlers?.());
    const error = hasStopped ? (placedError(plan, outcome) ?? causeAround(plan)) : undefined;
    plan.scope.addJob(setup.seed, outcome.status === "blocked" ? "failed" : outcome.status, error);
  }

  /** The next list of handlers to go through, if any is left. */
  next(): Group | undefined {
    const list = this.#lists.shift();
    if (!list) return undefined;
    const group = handlerGroup(this.plan, list);
    const { status } = this.#outcome;
    if (list === "on_failure" && status === "waiting") {
      // A preview shows what a job does if all goes well.
      for (const { step } of group.tasks) this.plan.scope.add(step.id, UNDECIDED);
      return this.next();
    }
    const isBeyondWait = this.plan.tasks.some((task) => task.isBeyondWait);
    for (const task of group.tasks) task.isBeyondWait = isBeyondWait;
    this.isSkipping = !this.#runsHandlers || (list === "on_failure" && status === "succeeded");
    return group;
  }

  noteFailure(failure: Failure): void {
    this.#firstFailure ??= failure;
  }

  /** How the plan ends. A handler cannot make a failure good, but one that fails does fail the plan. */
  finish(): StepOutcome {
    const failure = this.#firstFailure;
    if (!failure || this.#outcome.status !== "succeeded") return this.#outcome;
    this.plan.failure = failure;
    const isCancelled = failure.error.type === "cancelled" && !this.plan.owner;
    return { status: isCancelled ? "cancelled" : "failed", output: null, error: failure.error };
  }
}
