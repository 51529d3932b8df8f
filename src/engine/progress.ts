// How far a job has got. When a task ends, this readies the tasks that waited for it, halts what a failure stops, and
// ends its group, with any handlers. It is part of the scheduler, and does no I/O.

import type { ErrorInfo } from "../core/errors.ts";
import { wentWrong } from "../plan/job.ts";
import { allSteps } from "../plan/step.ts";
import type { Agenda } from "./agenda.ts";
import { cancelledOutcome, groupOutcome, jobEnd } from "./group-outcome.ts";
import type { HeldOutputs } from "./held-outputs.ts";
import type { Pauses } from "./pauses.ts";
import { PlanEnding } from "./plan-ending.ts";
import { Deferred, NotYetKnown, type SchedulerSetup, type StepOutcome, stepError } from "./protocol.ts";
import { isItemPath } from "./step-paths.ts";
import { capabilityOfTask, type Failure, failed, type Group, type Task, UNDECIDED, workerLabel } from "./tasks.ts";

/** What the parts of one scheduler share. */
export interface SchedulerParts {
  setup: SchedulerSetup;
  agenda: Agenda;
  pauses: Pauses;
  held: HeldOutputs;
}

export class Progress {
  /** The tasks that the host may still name in an event. */
  readonly active = new Map<string, Task>();
  /** The calls that are queued, running or between attempts. */
  readonly calling = new Set<Task>();
  /** The calls that must wait for the job to be continued. */
  readonly waiting = new Set<Task>();
  /** Each list of handlers that is running, with the ending of its plan. */
  readonly endings = new Map<Group, PlanEnding>();
  readonly hasHandlers: boolean;
  readonly #setup: SchedulerSetup;
  readonly #agenda: Agenda;
  readonly #pauses: Pauses;
  readonly #held: HeldOutputs;
  readonly #begin: (task: Task) => void;
  readonly #failedHandlers: Failure[] = [];
  #failedItems = 0;
  #unknownSteps = 0;

  /** `begin` is given each task that waits for no other. */
  constructor({ setup, agenda, pauses, held }: SchedulerParts, begin: (task: Task) => void) {
    this.#setup = setup;
    this.#agenda = agenda;
    this.#pauses = pauses;
    this.#held = held;
    this.#begin = begin;
    this.hasHandlers = allSteps(setup.program).some(({ handler }) => handler);
    for (const [path, outcome] of setup.finished ?? []) if (isItemPath(path) && wentWrong(outcome)) this.#failedItems++;
  }

  /** Opens a group that is no list of handlers. An earlier run may have stopped it, or a plan around it. */
  openOrHalt(group: Group): void {
    const stop = this.#setup.stops?.get(group.path);
    const outer = group.owner?.group;
    group.failure = stop?.failure;
    group.cancelled ||= (stop && !stop.failure) || outer?.cancelled === true;
    if (this.#setup.begun?.has(group.path)) group.noteBegun();
    this.#open(group);
    if (stop || group.cancelled || outer?.halted) this.halt(group, false);
  }

  #open(group: Group): void {
    group.open = group.tasks.length;
    if (group.open === 0) this.#agenda.add(() => this.#finishGroup(group));
    for (const task of group.tasks) if (task.waitingFor === 0) this.#ready(task);
  }

  #ready(task: Task): void {
    this.#agenda.add(() => task.state === "pending" && this.runOrFail(task, this.#begin));
  }

  /** Does work that evaluates expressions. One that cannot be evaluated fails its own step, and not the scheduler. */
  runOrFail(task: Task, work: (task: Task) => void): void {
    try {
      work(task);
    } catch (error) {
      const tryAgain = () => {
        if (task.state === "running") this.runOrFail(task, work);
        else if (task.state === "queued") this.queue(task);
        else this.#ready(task);
      };
      if (error instanceof Deferred) this.#defer(error, task, tryAgain);
      else this.settle(task, error instanceof NotYetKnown ? UNDECIDED : failed(stepError(error)));
    }
  }

  #defer({ question }: Deferred, task: Task | undefined, again: () => void): void {
    this.#agenda.consult({ question, step: task?.path, runs_on: task && workerLabel(this.#setup, task) }, again);
  }

  queue(task: Task): void {
    task.state = "queued";
    this.calling.add(task);
    this.active.set(task.path, task);
    this.#agenda.command({ type: "queue", step: task.path, capability: capabilityOfTask(this.#setup, task) });
  }

  /** Without an outcome the task has paused, and its timer must find it. */
  pauseOrSettle(task: Task, outcome: StepOutcome | undefined): void {
    if (outcome) this.settle(task, outcome);
    else this.active.set(task.path, task);
  }

  /** Gives a task the outcome that an earlier run recorded for it, if any. */
  restore(task: Task): boolean {
    const outcome = this.#setup.finished?.get(task.path);
    if (outcome) this.#end(task, outcome, task.path);
    return outcome !== undefined;
  }

  /** Records how a task ended. `origin` is the path of the innermost step that caused a failure. */
  settle(task: Task, outcome: StepOutcome, origin = task.path): void {
    const stopsPlan = outcome.error !== undefined && !task.tolerant;
    if (stopsPlan && this.#setup.isLookingAhead) outcome = { ...UNDECIDED, error: outcome.error };
    this.#agenda.record({ type: "step.finished", step: task.path, ...outcome });
    if (task.item && wentWrong(outcome)) this.#failedItems++;
    if (outcome.status === "unknown") this.#unknownSteps++;
    this.#end(task, outcome, origin);
  }

  #end(task: Task, outcome: StepOutcome, origin: string): void {
    const { group } = task;
    const { status, error } = outcome;
    task.state = "done";
    task.outcome = outcome;
    this.#held.count(task, outcome.output);
    task.inner = undefined;
    this.active.delete(task.path);
    this.calling.delete(task);
    this.waiting.delete(task);
    this.#pauses.forget(task);
    if (!task.item) group.scope.add(task.step.id, outcome);
    for (const dependant of task.dependants) {
      dependant.isBeyondWait ||= task.isBeyondWait;
      if (--dependant.waitingFor === 0) this.#ready(dependant);
    }
    if (group.owner) group.owner.isBeyondWait ||= task.isBeyondWait;
    if (--group.open === 0) this.#agenda.add(() => this.#finishGroup(group));

    if (status === "blocked" || status === "cancelled") group.incomplete = true;
    else if (status === "waiting") group.undecided = true;
    else if (error && !task.tolerant) {
      if (task.isHandler) this.#failHandler(group, { path: origin, error });
      else this.fail(group, origin, error);
    }
  }

  #failHandler(handlers: Group, failure: Failure): void {
    this.#failedHandlers.push(failure);
    this.endings.get(handlers)?.noteFailure(failure);
  }

  /** A failure at once halts every group around it, as far out as the first handler, or step that tolerates it. */
  fail(group: Group, path: string, error: ErrorInfo): void {
    if (group.failure) return;
    group.failure = { path, error };
    const { owner } = group;
    if (owner && !owner.tolerant && !owner.isHandler) return void this.fail(owner.group, path, error);
    if (this.hasHandlers && !group.halted)
      this.#agenda.record({ type: "job.stopping", within: owner?.path, failure: group.failure });
    this.halt(group, false);
  }

  /** Starts nothing more in a group. With `abort`, its running calls are stopped too. */
  halt(group: Group, abort: boolean): void {
    if (group.halted && !abort) return;
    group.halted = true;
    group.cancelled ||= group.owner?.group.cancelled === true;
    for (const task of group.tasks) {
      if (task.inner) this.halt(task.inner, abort);
      else if (task.state === "running") {
        if (abort) this.#agenda.command({ type: "abort", step: task.path });
      } else if (task.state !== "done" && !this.restore(task)) {
        const isEnteredAgain = task.state === "pending" && this.#setup.begun?.has(task.path);
        if (!isEnteredAgain) this.abandon(task);
      }
    }
  }

  /**
   * Ends a task that will not get its next attempt. Under `on_error: continue` it is `blocked` and not `failed`, because
   * a resumed job would take a failure there as final.
   */
  abandon(task: Task): void {
    const { error, tolerant } = task;
    const status = error && !tolerant ? "failed" : "blocked";
    this.settle(task, { status: task.group.cancelled ? "cancelled" : status, output: null, error });
  }

  #finishGroup(group: Group): void {
    const { owner, failure, incomplete, cancelled, handlers } = group;
    const ending = this.endings.get(group);
    this.endings.delete(group);
    if (ending) return void this.#runHandlers(ending);
    const outcome =
      cancelled && (failure || incomplete)
        ? cancelledOutcome(group, this.#unknownSteps)
        : groupOutcome(group, (result) => this.#held.keep(owner, result));
    if (outcome instanceof Deferred) this.#defer(outcome, owner, () => this.#finishGroup(group));
    else if (handlers.length > 0) this.#runHandlers(new PlanEnding(group, outcome, this.#setup));
    else this.#close(group, outcome);
  }

  #runHandlers(ending: PlanEnding): void {
    const handlers = ending.next();
    if (!handlers) return void this.#close(ending.plan, ending.finish());
    this.endings.set(handlers, ending);
    this.#open(handlers);
  }

  #close(group: Group, outcome: StepOutcome): void {
    if (group.owner) return void this.settle(group.owner, outcome, group.failure?.path);
    this.#agenda.record(jobEnd(group, outcome, this.#failedItems, this.#failedHandlers));
    this.#agenda.command({ type: "finish" });
  }
}
