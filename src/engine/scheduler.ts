// The engine runs a checked plan as a job. Start here: the scheduler decides what happens next, and does no I/O.
// protocol.ts has its events and commands, pauses.ts keeps the steps that wait, and plan-ending.ts orders the handlers.
// runner.ts carries the commands out on this machine, log.ts writes the job's events, and job-state.ts turns those back
// into a job. look-ahead.ts lists what a waiting job will do once it is continued.

import { milliseconds } from "../core/duration.ts";
import type { ErrorInfo } from "../core/errors.ts";
import type { Value } from "../core/value.ts";
import { type JobEventBody, wentWrong } from "../plan/job.ts";
import { allSteps, isRepeatable, type PlanStep } from "../plan/step.ts";
import { cancelledOutcome, groupOutcome, jobEnd } from "./group-outcome.ts";
import { HeldOutputs } from "./held-outputs.ts";
import { unmetError } from "./item-outcomes.ts";
import { cancelledWait, Pauses } from "./pauses.ts";
import { PlanEnding } from "./plan-ending.ts";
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
import { mayPassLater, retryDelay } from "./retry.ts";
import { isItemPath } from "./step-paths.ts";
import {
  callOf,
  type Failure,
  failed,
  type Group,
  itemGroup,
  planGroup,
  type Task,
  timeoutError,
  UNDECIDED,
} from "./tasks.ts";

/**
 * Decides what a job does next: `apply(event, time)` gives the commands for its host. It has no I/O, clock or randomness,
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
  readonly #pauses: Pauses;
  /** Each list of handlers that is running, with the ending of its plan. */
  readonly #endings = new Map<Group, PlanEnding>();
  readonly #hasHandlers: boolean;
  #unanswered = 0;
  /** The work to do again once a worker has answered, by the number of the question. */
  readonly #deferred: (() => void)[] = [];
  /** The work that the present event has made possible. A list, and not recursion, so that a long chain is safe. */
  #agenda: (() => void)[] = [];
  #commands: SchedulerCommand[] = [];
  /** `waiting`: the job was cancelled while it waited, before this run began. */
  #cancelled: "running" | "waiting" | "forced" | undefined;
  #suspended = false;
  #unknownSteps = 0;
  #failedItems = 0;
  readonly #failedHandlers: Failure[] = [];
  readonly #held: HeldOutputs;

  constructor(setup: SchedulerSetup) {
    this.#setup = setup;
    this.#root = planGroup(setup.program, new PlanValues(setup, setup.program, setup.inputs));
    this.#pauses = new Pauses(setup, (command) => this.#commands.push(command));
    this.#held = new HeldOutputs(setup);
    this.#hasHandlers = allSteps(setup.program).some(({ handler }) => handler);
    for (const [path, outcome] of setup.finished ?? []) if (isItemPath(path) && wentWrong(outcome)) this.#failedItems++;
  }

  /** `time` is when the event happened, in milliseconds since 1970. */
  apply(event: SchedulerEvent, time = this.#setup.now): SchedulerCommand[] {
    this.#agenda = [];
    this.#commands = [];
    this.#pauses.now = time;
    if (event.type === "start") this.#startJob(event.cancelled);
    else if (event.type === "cancel") this.#cancel(event.force);
    else if (event.type === "answered") this.#takeAnswer(event.id);
    else this.#handleStepEvent(event);
    // The agenda grows while it is walked.
    for (const next of this.#agenda) next();
    const isIdle = this.#calling.size === 0 && this.#unanswered === 0 && !this.#suspended;
    const suspension = isIdle ? this.#pauses.suspension(this.#waiting.size > 0) : undefined;
    if (suspension) {
      this.#suspended = true;
      this.#commands.push(suspension);
    }
    return this.#commands;
  }

  #takeAnswer(id: number): void {
    this.#unanswered--;
    this.#deferred[id]?.();
  }

  #startJob(isCancelled = false): void {
    if (isCancelled) this.#cancelled = "waiting";
    // A job that had already failed stays a failure, as its handlers have been told.
    if (isCancelled && !this.#setup.stops?.has(this.#root.path)) this.#noteCancel();
    this.#openOrHalt(this.#root);
  }

  #cancel(isForced = false): void {
    if (this.#cancelled === "forced" || (this.#cancelled && !isForced)) return;
    this.#cancelled = isForced ? "forced" : "running";
    this.#suspended = false;
    if (this.#root.open > 0) this.#noteCancel();
    this.#halt(this.#root, true);
    if (isForced) for (const handlers of this.#endings.keys()) this.#halt(handlers, true);
    // Only the waits of handlers are left. Ending one can end others.
    for (const task of [...this.#pauses.tasks, ...this.#waiting]) {
      if (task.state !== "done") this.#settle(task, cancelledWait());
    }
  }

  #noteCancel(): void {
    this.#root.cancelled = true;
    if (this.#hasHandlers) this.#record({ type: "job.stopping" });
  }

  /** A slot or a timer may come after its task has ended, and then it means nothing. */
  #handleStepEvent(event: SchedulerEvent & { step: string }): void {
    const task = this.#active.get(event.step);
    if (!task) return;
    const { state } = task;
    if (event.type === "granted" && state === "queued") this.#runOrFail(task, this.#call);
    if (event.type === "woke" && state === "backoff") this.#queue(task);
    if (event.type === "woke" && state === "open") this.#expire(task);
    if (event.type === "woke" && state === "paused" && !this.#suspended) this.#wake(task);
    if (event.type === "failed" && state === "running") this.#retryOrFail(task, event);
    if (event.type === "succeeded" && state === "running") this.#runOrFail(task, () => this.#succeed(task, event));
    if (event.type === "assumed" && state === "running") this.#settle(task, UNDECIDED);
  }

  /** An item that does not meet its capability's `expect` is judged later, together with the other items. */
  #succeed(task: Task, { output, unmet }: Pick<StepOutcome, "output" | "unmet">): void {
    const { until, optional } = task.step;
    const meets = (condition: Value) =>
      task.group.scope.evaluate(condition, optional, { ...task.item, output: this.#setup.load(output) });
    if (until && unmet !== undefined) this.#pollAgain(task, { error: unmetError(unmet) });
    else if (until && !meets(until.condition)) this.#pollAgain(task);
    else if (unmet === undefined) this.#settle(task, { status: "succeeded", output });
    else this.#settle(task, task.item ? { status: "succeeded", output, unmet } : failed(unmetError(unmet)));
  }

  #pollAgain(task: Task, failure?: CallFailed): void {
    const { until } = task.step;
    this.#calling.delete(task);
    if (task.group.halted || !until) this.#abandon(task);
    else this.#pauseOrSettle(task, this.#pauses.afterPoll(task, until, failure?.error, failure?.cut === "timeout"));
  }

  #wake(task: Task): void {
    const next = this.#pauses.wake(task);
    if (next === "call") this.#queue(task);
    else if (next) this.#settle(task, next);
  }

  /** Without an outcome the task has paused, and its timer must find it. */
  #pauseOrSettle(task: Task, outcome: StepOutcome | undefined): void {
    if (outcome) this.#settle(task, outcome);
    else this.#active.set(task.path, task);
  }

  #open(group: Group): void {
    group.open = group.tasks.length;
    if (group.open === 0) this.#agenda.push(() => this.#finishGroup(group));
    for (const task of group.tasks) if (task.waitingFor === 0) this.#ready(task);
  }

  /** Opens a group that is no list of handlers. An earlier run may have stopped it, or a plan around it. */
  #openOrHalt(group: Group): void {
    const stop = this.#setup.stops?.get(group.path);
    const outer = group.owner?.group;
    group.failure = stop?.failure;
    group.cancelled ||= (stop && !stop.failure) || outer?.cancelled === true;
    if (this.#setup.begun?.has(group.path)) group.noteBegun();
    this.#open(group);
    if (stop || group.cancelled || outer?.halted) this.#halt(group, false);
  }

  #ready(task: Task): void {
    this.#agenda.push(() => task.state === "pending" && this.#runOrFail(task, this.#begin));
  }

  /** Does work that evaluates expressions. One that cannot be evaluated fails its own step, and not the scheduler. */
  #runOrFail(task: Task, work: (task: Task) => void): void {
    try {
      work.call(this, task);
    } catch (error) {
      const tryAgain = () => {
        if (task.state === "running") this.#runOrFail(task, work);
        else if (task.state === "queued") this.#queue(task);
        else this.#ready(task);
      };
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
    const isSkipped = this.#endings.get(task.group)?.isSkipping || (step.handler && this.#cancelled === "forced");
    const wasWaiting = this.#cancelled === "waiting" && this.#setup.waits?.has(task.path);
    if (task.isBeyondWait) this.#settle(task, UNDECIDED);
    else if (wasWaiting) this.#settle(task, cancelledWait());
    else if (isSkipped || !scope.allows(step, item)) this.#settle(task, { status: "skipped", output: null });
    else if (step.for_each !== undefined && !item) this.#expand(task, itemGroup(task, scope.items(step)));
    else this.#start(task);
  }

  /** Starts a step that is no `for_each`, or one item of a step that is. */
  #start(task: Task): void {
    const { step, item } = task;
    switch (step.kind) {
      case "value": {
        const output = this.#held.keep(task, task.group.scope.pass(step.value, step.optional, item));
        this.#settle(task, { status: "succeeded", output });
        break;
      }
      case "call":
        if (step.until && this.#pauses.resumePoll(task)) this.#pauseOrSettle(task, undefined);
        else this.#queueOrWait(task);
        break;
      case "wait":
        task.group.noteBegun();
        this.#pauseOrSettle(task, this.#pauses.startWait(task, step));
        break;
      case "approve":
        task.group.noteBegun();
        this.#pauseOrSettle(task, this.#pauses.startApproval(task, step));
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
    this.#openOrHalt(inner);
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
    task.group.noteBegun();
    const { until } = task.step;
    const call = callOf(task, this.#capability(task), args);
    if (until) call.timeout_ms = Math.min(call.timeout_ms, this.#pauses.timeForPoll(task, until));
    const placing = { spill: this.#held.mustSpill(task) || undefined, runs_on: this.#workerLabel(task) };
    this.#commands.push({ ...call, ...placing });
  }

  #retryOrFail(task: Task, failure: CallFailed): void {
    const { step, path, attempt, group } = task;
    const { error, cut, unsent } = failure;
    if (step.until && cut !== "abort" && mayPassLater(error)) return void this.#pollAgain(task, failure);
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
    if (outcome) this.#end(task, outcome, task.path);
    return outcome !== undefined;
  }

  /** Records how a task ended. `origin` is the path of the innermost step that caused a failure. */
  #settle(task: Task, outcome: StepOutcome, origin = task.path): void {
    const stopsPlan = outcome.error !== undefined && !task.tolerant;
    if (stopsPlan && this.#setup.isLookingAhead) outcome = { ...UNDECIDED, error: outcome.error };
    this.#record({ type: "step.finished", step: task.path, ...outcome });
    if (task.item && wentWrong(outcome)) this.#failedItems++;
    this.#end(task, outcome, origin);
  }

  #end(task: Task, outcome: StepOutcome, origin: string): void {
    const { group } = task;
    const { status, error } = outcome;
    task.state = "done";
    task.outcome = outcome;
    this.#held.count(task, outcome.output);
    task.inner = undefined;
    this.#active.delete(task.path);
    this.#calling.delete(task);
    this.#waiting.delete(task);
    this.#pauses.forget(task);
    if (!task.item) group.scope.add(task.step.id, outcome);
    for (const dependant of task.dependants) {
      dependant.isBeyondWait ||= task.isBeyondWait;
      if (--dependant.waitingFor === 0) this.#ready(dependant);
    }
    if (group.owner) group.owner.isBeyondWait ||= task.isBeyondWait;
    if (--group.open === 0) this.#agenda.push(() => this.#finishGroup(group));

    if (status === "blocked" || status === "cancelled") group.incomplete = true;
    else if (status === "waiting") group.undecided = true;
    else if (error && !task.tolerant) {
      if (task.isHandler) this.#failHandler(group, { path: origin, error });
      else this.#fail(group, origin, error);
    }
  }

  #failHandler(handlers: Group, failure: Failure): void {
    this.#failedHandlers.push(failure);
    this.#endings.get(handlers)?.noteFailure(failure);
  }

  /** A failure at once halts every group around it, as far out as the first handler, or step that tolerates it. */
  #fail(group: Group, path: string, error: ErrorInfo): void {
    if (group.failure) return;
    group.failure = { path, error };
    const { owner } = group;
    if (owner && !owner.tolerant && !owner.isHandler) return void this.#fail(owner.group, path, error);
    if (this.#hasHandlers && !group.halted)
      this.#record({ type: "job.stopping", within: owner?.path, failure: group.failure });
    this.#halt(group, false);
  }

  /** Starts nothing more in a group. With `abort`, its running calls are stopped too. */
  #halt(group: Group, abort: boolean): void {
    if (group.halted && !abort) return;
    group.halted = true;
    group.cancelled ||= group.owner?.group.cancelled === true;
    for (const task of group.tasks) {
      if (task.inner) this.#halt(task.inner, abort);
      else if (task.state === "running") {
        if (abort) this.#commands.push({ type: "abort", step: task.path });
      } else if (task.state !== "done" && !this.#restore(task)) {
        const isEnteredAgain = task.state === "pending" && this.#setup.begun?.has(task.path);
        if (!isEnteredAgain) this.#abandon(task);
      }
    }
  }

  /**
   * Ends a task that will not get its next attempt. Under `on_error: continue` it is `blocked` and not `failed`, because
   * a resumed job would take a failure there as final.
   */
  #abandon(task: Task): void {
    const { error, tolerant } = task;
    const status = error && !tolerant ? "failed" : "blocked";
    this.#settle(task, { status: task.group.cancelled ? "cancelled" : status, output: null, error });
  }

  #finishGroup(group: Group): void {
    const { owner, failure, incomplete, cancelled, handlers } = group;
    const ending = this.#endings.get(group);
    this.#endings.delete(group);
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
    this.#endings.set(handlers, ending);
    this.#open(handlers);
  }

  #close(group: Group, outcome: StepOutcome): void {
    if (group.owner) return void this.#settle(group.owner, outcome, group.failure?.path);
    this.#record(jobEnd(group, outcome, this.#failedItems, this.#failedHandlers));
    this.#commands.push({ type: "finish" });
  }

  #capability({ step }: Task) {
    return capabilityOf(this.#setup, step.use as string);
  }

  #workerLabel(task: Task): string | undefined {
    return task.inherited("runs_on") ?? (task.step.use === undefined ? undefined : this.#capability(task).runs_on);
  }

  #record(event: JobEventBody): void {
    this.#commands.push({ type: "record", event });
  }
}
