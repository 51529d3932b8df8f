// The engine runs a checked plan as a job. Start here: the scheduler decides what happens next, and does no I/O.
// protocol.ts has its events and commands, runner.ts carries them out on this machine, log.ts writes the job's events,
// and job-state.ts turns those back into a job. look-ahead.ts lists what a waiting job will do once it is continued.

import { milliseconds } from "../core/duration.ts";
import type { ErrorInfo } from "../core/errors.ts";
import type { Value } from "../core/value.ts";
import { type JobEventBody, wentWrong } from "../plan/job.ts";
import type { PlanStep } from "../plan/step.ts";
import { cancelledOutcome, groupOutcome, jobEnd } from "./group-outcome.ts";
import { unmetError } from "./item-outcomes.ts";
import { HELD_CHARACTERS, SMALL_CHARACTERS, sizeOf } from "./output-size.ts";
import { capabilityOf, PlanValues } from "./plan-values.ts";
import {
  type CallFailed,
  Deferred,
  NotYetKnown,
  type SchedulerCommand,
  type SchedulerEvent,
  type SchedulerSetup,
  type StepOutcome,
  stepError,
} from "./protocol.ts";
import { isRepeatable, retryDelay } from "./retry.ts";
import { isItemPath } from "./step-paths.ts";
import { callOf, failed, type Group, itemGroup, planGroup, type Task, timeoutError, UNDECIDED } from "./tasks.ts";

/**
 * Decides what a job does next: `apply(event)` gives the commands for its host. It has no I/O, clock or randomness,
 * and its work is constant for each task and edge, with no recursion along a chain.
 */
export class Scheduler {
  readonly #setup: SchedulerSetup;
  readonly #root: Group;
  /** The tasks that the host may still name in an event. */
  readonly #active = new Map<string, Task>();
  /** The calls that are queued, running or between attempts. */
  readonly #calling = new Set<Task>();
  /** The calls that must wait for the job to be continued. */
  readonly #waiting = new Set<Task>();
  #unanswered = 0;
  /** The work to do again once a worker has answered, by the number of the question. */
  readonly #deferred: (() => void)[] = [];
  /** The work that the present event has made possible. A list, and not recursion, so that a long chain is safe. */
  #agenda: (() => void)[] = [];
  #commands: SchedulerCommand[] = [];
  #cancelled = false;
  #suspended = false;
  #unknownSteps = 0;
  #failedItems = 0;
  /** The size of the outputs of `for_each` items, as far as they are in memory. */
  #heldCharacters = 0;

  constructor(setup: SchedulerSetup) {
    this.#setup = setup;
    this.#root = planGroup(setup.program, new PlanValues(setup, setup.program, setup.inputs));
    for (const [path, outcome] of setup.finished ?? []) if (isItemPath(path) && wentWrong(outcome)) this.#failedItems++;
  }

  apply(event: SchedulerEvent): SchedulerCommand[] {
    this.#agenda = [];
    this.#commands = [];
    if (event.type === "start") this.#open(this.#root);
    else if (event.type === "cancel") this.#cancel();
    else if (event.type === "answered") this.#takeAnswer(event.id);
    else this.#handleStepEvent(event);
    // The agenda grows while it is walked.
    for (const next of this.#agenda) next();
    const isIdle = this.#calling.size === 0 && this.#unanswered === 0;
    if (isIdle && this.#waiting.size > 0 && !this.#suspended) {
      this.#suspended = true;
      this.#commands.push({ type: "suspend" });
    }
    return this.#commands;
  }

  #takeAnswer(id: number): void {
    this.#unanswered--;
    this.#deferred[id]?.();
  }

  #cancel(): void {
    this.#cancelled = true;
    this.#halt(this.#root, true);
  }

  /** A slot or a timer may come after its task has ended, and then it means nothing. */
  #handleStepEvent(event: SchedulerEvent & { step: string }): void {
    const task = this.#active.get(event.step);
    if (!task) return;
    const { state } = task;
    if (event.type === "granted" && state === "queued") this.#runOrFail(task, this.#call);
    if (event.type === "woke" && state === "backoff") this.#queue(task);
    if (event.type === "woke" && state === "open") this.#expire(task);
    if (event.type === "failed" && state === "running") this.#retryOrFail(task, event);
    if (event.type === "succeeded" && state === "running") this.#succeed(task, event);
    if (event.type === "assumed" && state === "running") this.#settle(task, UNDECIDED);
  }

  /** An item that does not meet its capability's `expect` is judged later, together with the other items. */
  #succeed(task: Task, { output, unmet }: Pick<StepOutcome, "output" | "unmet">): void {
    if (unmet === undefined) this.#settle(task, { status: "succeeded", output });
    else this.#settle(task, task.item ? { status: "succeeded", output, unmet } : failed(unmetError(unmet)));
  }

  #open(group: Group): void {
    group.open = group.tasks.length;
    if (group.open === 0) this.#agenda.push(() => this.#finishGroup(group));
    for (const task of group.tasks) if (task.waitingFor === 0) this.#ready(task);
  }

  #ready(task: Task): void {
    this.#agenda.push(() => task.state === "pending" && this.#runOrFail(task, this.#begin));
  }

  /** Does work that evaluates expressions. One that cannot be evaluated fails its own step, and not the scheduler. */
  #runOrFail(task: Task, work: (task: Task) => void): void {
    try {
      work.call(this, task);
    } catch (error) {
      const tryAgain = () => (task.state === "queued" ? this.#queue(task) : this.#ready(task));
      if (error instanceof Deferred) this.#defer(error, task, tryAgain);
      else this.#settle(task, error instanceof NotYetKnown ? UNDECIDED : failed(stepError(error)));
    }
  }

  /** Every expression is evaluated before anything changes, so the work that asked can simply be done again. */
  #defer({ question }: Deferred, task: Task | undefined, again: () => void): void {
    const id = this.#deferred.push(again) - 1;
    this.#unanswered++;
    this.#commands.push({ type: "consult", id, question, step: task?.path, runs_on: task && this.#workerLabel(task) });
  }

  #begin(task: Task): void {
    const { step, item } = task;
    const { scope } = task.group;
    if (this.#restore(task)) return;
    if (!scope.allows(step, item)) this.#settle(task, { status: "skipped", output: null });
    else if (step.for_each !== undefined && !item) this.#expand(task, itemGroup(task, scope.items(step)));
    else this.#start(task);
  }

  /** Starts a step that is no `for_each`, or one item of a step that is. */
  #start(task: Task): void {
    const { step, item } = task;
    switch (step.kind) {
      case "value": {
        const output = this.#held(task, task.group.scope.pass(step.value, step.optional, item));
        this.#settle(task, { status: "succeeded", output });
        break;
      }
      case "call":
        this.#queueOrWait(task);
        break;
      case "plan":
        this.#startNestedPlan(task, step);
        break;
      default:
        step satisfies never;
    }
  }

  #startNestedPlan(task: Task, step: PlanStep): void {
    const capability = capabilityOf(this.#setup, step.use);
    const inputs = this.#setup.enter(capability, task.group.scope.arguments(step, task.item));
    const values = new PlanValues(this.#setup, step.nested, inputs);
    this.#expand(task, planGroup(step.nested, values, task, capability.select));
    const timeout = step.timeout ?? capability.timeout;
    if (timeout !== undefined) this.#commands.push({ type: "wait", step: task.path, ms: milliseconds(timeout) });
  }

  #expand(task: Task, inner: Group): void {
    task.state = "open";
    task.inner = inner;
    this.#active.set(task.path, task);
    this.#record({ type: "step.expanded", step: task.path, total: inner.tasks.length });
    this.#open(inner);
  }

  #queueOrWait(task: Task): void {
    const args = () => task.group.scope.arguments(task.step, task.item);
    if (this.#setup.mustWait?.(task.path, this.#capability(task), args)) {
      task.state = "waiting";
      this.#waiting.add(task);
    } else this.#queue(task);
  }

  #queue(task: Task): void {
    task.state = "queued";
    this.#calling.add(task);
    this.#active.set(task.path, task);
    this.#commands.push({ type: "queue", step: task.path, capability: this.#capability(task) });
  }

  #call(task: Task): void {
    const args = task.group.scope.arguments(task.step, task.item);
    task.state = "running";
    task.attempt++;
    const placing = { spill: this.#mustSpill(task) || undefined, runs_on: this.#workerLabel(task) };
    this.#commands.push({ ...callOf(task, this.#capability(task), args), ...placing });
  }

  #mustSpill(task: Task | undefined): boolean {
    return this.#heldCharacters > HELD_CHARACTERS && task?.isRepeated === true;
  }

  /** A value that an expression gave, as the job keeps it. Measuring reads all of it, and throws if that is too much. */
  #held(task: Task | undefined, output: Value): Value {
    return sizeOf(output) > SMALL_CHARACTERS && this.#mustSpill(task) ? this.#setup.spill(output) : output;
  }

  #retryOrFail(task: Task, failure: CallFailed): void {
    const { step, path, attempt, group } = task;
    const { error, cut, unsent } = failure;
    const capability = this.#capability(task);
    const repeatable = isRepeatable(step, capability);
    const retry = task.inherited("retry") ?? capability.retry;
    const delay_ms = repeatable ? retryDelay(retry, failure, attempt, `${this.#setup.seed} ${path}`) : undefined;
    task.error = error;
    group.incomplete ||= cut === "abort";
    if (cut && !unsent && !repeatable && step.effect !== "read") {
      this.#unknownSteps++;
      this.#settle(task, { status: "unknown", output: null, error });
    } else if (cut === "abort") this.#settle(task, { status: "cancelled", output: null, error });
    else if (delay_ms === undefined) this.#settle(task, failed(error));
    else if (group.halted) this.#abandon(task);
    else {
      task.state = "backoff";
      this.#record({ type: "step.retrying", step: path, attempt, error, delay_ms });
      this.#commands.push({ type: "wait", step: path, ms: delay_ms });
    }
  }

  /** A nested plan has run out of time. */
  #expire(task: Task): void {
    const inner = task.inner as Group;
    this.#fail(inner, task.path, timeoutError(task, this.#capability(task)));
    this.#halt(inner, true);
  }

  /** Gives a task the outcome that an earlier run recorded for it, if any. */
  #restore(task: Task): boolean {
    const outcome = this.#setup.finished?.get(task.path);
    if (outcome) this.#end(task, outcome);
    return outcome !== undefined;
  }

  /** Records how a task ended. `origin` is the path of the innermost step that caused a failure. */
  #settle(task: Task, outcome: StepOutcome, origin = task.path): void {
    const stopsPlan = outcome.error !== undefined && !task.tolerant;
    if (stopsPlan && this.#setup.isLookingAhead) outcome = { ...UNDECIDED, error: outcome.error };
    this.#record({ type: "step.finished", step: task.path, ...outcome });
    this.#end(task, outcome);
    const { status, error } = outcome;
    if (task.item && wentWrong(outcome)) this.#failedItems++;
    if (status === "blocked" || status === "cancelled") task.group.incomplete = true;
    else if (status === "waiting") task.group.undecided = true;
    else if (error && !task.tolerant) this.#fail(task.group, origin, error);
  }

  #end(task: Task, outcome: StepOutcome): void {
    const { group } = task;
    task.state = "done";
    task.outcome = outcome;
    if (task.isRepeated && !this.#mustSpill(task)) this.#heldCharacters += sizeOf(outcome.output);
    task.inner = undefined;
    this.#active.delete(task.path);
    this.#calling.delete(task);
    this.#waiting.delete(task);
    if (!task.item) group.scope.add(task.step.id, outcome);
    for (const dependant of task.dependants) if (--dependant.waitingFor === 0) this.#ready(dependant);
    if (--group.open === 0) this.#agenda.push(() => this.#finishGroup(group));
  }

  /** A failure at once halts every group around it, as far out as the first step that tolerates it. */
  #fail(group: Group, path: string, error: ErrorInfo): void {
    if (group.failure) return;
    group.failure = { path, error };
    if (group.owner && !group.owner.tolerant) this.#fail(group.owner.group, path, error);
    else this.#halt(group, false);
  }

  /** Starts nothing more in a group. With `abort`, its running calls are stopped too. */
  #halt(group: Group, abort: boolean): void {
    if (group.halted && !abort) return;
    group.halted = true;
    for (const task of group.tasks) {
      if (task.inner) this.#halt(task.inner, abort);
      else if (task.state === "running") {
        if (abort) this.#commands.push({ type: "abort", step: task.path });
      } else if (task.state !== "done" && !this.#restore(task)) this.#abandon(task);
    }
  }

  /**
   * Ends a task that will not get its next attempt. Under `on_error: continue` it is `blocked` and not `failed`, because
   * a resumed job would take a failure there as final.
   */
  #abandon(task: Task): void {
    const { error, tolerant } = task;
    const status = error && !tolerant ? "failed" : "blocked";
    this.#settle(task, { status: this.#cancelled ? "cancelled" : status, output: null, error });
  }

  #finishGroup(group: Group): void {
    const { owner, failure, incomplete } = group;
    const outcome =
      this.#cancelled && (failure || incomplete)
        ? cancelledOutcome(group, this.#unknownSteps)
        : groupOutcome(group, (result) => this.#held(owner, result));
    if (outcome instanceof Deferred) this.#defer(outcome, owner, () => this.#finishGroup(group));
    else if (owner) this.#settle(owner, outcome, failure?.path);
    else {
      this.#record(jobEnd(group, outcome, this.#failedItems));
      this.#commands.push({ type: "finish" });
    }
  }

  #capability({ step }: Task) {
    return capabilityOf(this.#setup, step.use as string);
  }

  #workerLabel(task: Task): string | undefined {
    return task.inherited("runs_on") ?? (task.step.kind === "value" ? undefined : this.#capability(task).runs_on);
  }

  #record(event: JobEventBody): void {
    this.#commands.push({ type: "record", event });
  }
}
