// The engine runs a checked plan as a job. Start here: the scheduler decides what happens next, and does no I/O.
// protocol.ts has its events and commands. This file takes the events and starts each kind of step; task-calls.ts follows
// a call through its attempts, pauses.ts keeps the steps that wait, and progress.ts works out what follows a step's end.
// runner.ts carries the commands out on this machine, log.ts writes the job's events, and job-state.ts turns those back
// into a job. look-ahead.ts lists what a waiting job will do once it is continued.

import { milliseconds } from "../core/duration.ts";
import type { PlanStep } from "../plan/step.ts";
import { Agenda } from "./agenda.ts";
import { HeldOutputs } from "./held-outputs.ts";
import { cancelledWait, Pauses } from "./pauses.ts";
import { capabilityOf, PlanValues } from "./plan-values.ts";
import { Progress } from "./progress.ts";
import type { SchedulerCommand, SchedulerEvent, SchedulerSetup } from "./protocol.ts";
import { TaskCalls } from "./task-calls.ts";
import { capabilityOfTask, type Group, itemGroup, planGroup, type Task, timeoutError, UNDECIDED } from "./tasks.ts";

/**
 * Decides what a job does next: `apply(event, time)` gives the commands for its host. It has no I/O, clock or randomness,
 * and its work is constant for each task and edge, with no recursion along a chain.
 */
export class Scheduler {
  readonly #setup: SchedulerSetup;
  readonly #root: Group;
  readonly #agenda = new Agenda();
  readonly #pauses: Pauses;
  readonly #held: HeldOutputs;
  readonly #progress: Progress;
  readonly #calls: TaskCalls;
  /** `waiting`: the job was cancelled while it waited, before this run began. */
  #cancelled: "running" | "waiting" | "forced" | undefined;
  #suspended = false;

  constructor(setup: SchedulerSetup) {
    this.#setup = setup;
    this.#root = planGroup(setup.program, new PlanValues(setup, setup.program, setup.inputs));
    this.#pauses = new Pauses(setup, (command) => this.#agenda.command(command));
    this.#held = new HeldOutputs(setup);
    const parts = { setup, agenda: this.#agenda, pauses: this.#pauses, held: this.#held };
    this.#progress = new Progress(parts, (task) => this.#begin(task));
    this.#calls = new TaskCalls(parts, this.#progress);
  }

  /** `time` is when the event happened, in milliseconds since 1970. */
  apply(event: SchedulerEvent, time = this.#setup.now): SchedulerCommand[] {
    this.#pauses.now = time;
    if (event.type === "start") this.#startJob(event.cancelled);
    else if (event.type === "cancel") this.#cancel(event.force);
    else if (event.type === "answered") this.#agenda.takeAnswer(event.id);
    else this.#handleStepEvent(event);
    this.#agenda.doWork();
    const isIdle = this.#progress.calling.size === 0 && !this.#agenda.awaitsWorker && !this.#suspended;
    const suspension = isIdle ? this.#pauses.suspension(this.#progress.waiting.size > 0) : undefined;
    if (suspension) {
      this.#suspended = true;
      this.#agenda.command(suspension);
    }
    return this.#agenda.takeCommands();
  }

  #startJob(isCancelled = false): void {
    if (isCancelled) this.#cancelled = "waiting";
    // A job that had already failed stays a failure, as its handlers have been told.
    if (isCancelled && !this.#setup.stops?.has(this.#root.path)) this.#noteCancel();
    this.#progress.openOrHalt(this.#root);
  }

  #cancel(isForced = false): void {
    if (this.#cancelled === "forced" || (this.#cancelled && !isForced)) return;
    this.#cancelled = isForced ? "forced" : "running";
    this.#suspended = false;
    if (this.#root.open > 0) this.#noteCancel();
    this.#progress.halt(this.#root, true);
    if (isForced) for (const handlers of this.#progress.endings.keys()) this.#progress.halt(handlers, true);
    // Only the waits of handlers are left. Ending one can end others.
    for (const task of [...this.#pauses.tasks, ...this.#progress.waiting]) {
      if (task.state !== "done") this.#progress.settle(task, cancelledWait());
    }
  }

  #noteCancel(): void {
    this.#root.cancelled = true;
    if (this.#progress.hasHandlers) this.#agenda.record({ type: "job.stopping" });
  }

  /** A slot or a timer may come after its task has ended, and then it means nothing. */
  #handleStepEvent(event: SchedulerEvent & { step: string }): void {
    const task = this.#progress.active.get(event.step);
    if (!task) return;
    const { state } = task;
    if (event.type === "granted" && state === "queued") this.#progress.runOrFail(task, () => this.#calls.call(task));
    if (event.type === "woke" && state === "backoff") this.#progress.queue(task);
    if (event.type === "woke" && state === "open") this.#expire(task);
    if (event.type === "woke" && state === "paused" && !this.#suspended) this.#wake(task);
    if (event.type === "failed" && state === "running") this.#calls.retryOrFail(task, event);
    if (event.type === "succeeded" && state === "running")
      this.#progress.runOrFail(task, () => this.#calls.succeed(task, event));
    if (event.type === "assumed" && state === "running") this.#progress.settle(task, UNDECIDED);
  }

  #wake(task: Task): void {
    const next = this.#pauses.wake(task);
    if (next === "call") this.#progress.queue(task);
    else if (next) this.#progress.settle(task, next);
  }

  /** A nested plan has run out of time. */
  #expire(task: Task): void {
    const inner = task.inner as Group;
    this.#progress.fail(inner, task.path, timeoutError(task, capabilityOfTask(this.#setup, task)));
    this.#progress.halt(inner, true);
  }

  #begin(task: Task): void {
    const { step, item } = task;
    const { scope } = task.group;
    if (this.#progress.restore(task)) return;
    const isSkipped =
      this.#progress.endings.get(task.group)?.isSkipping || (step.handler && this.#cancelled === "forced");
    const wasWaiting = this.#cancelled === "waiting" && this.#setup.waits?.has(task.path);
    if (task.isBeyondWait) this.#progress.settle(task, UNDECIDED);
    else if (wasWaiting) this.#progress.settle(task, cancelledWait());
    else if (isSkipped || !scope.allows(step, item)) this.#progress.settle(task, { status: "skipped", output: null });
    else if (step.for_each !== undefined && !item) this.#expand(task, itemGroup(task, scope.items(step)));
    else this.#start(task);
  }

  /** Starts a step that is no `for_each`, or one item of a step that is. */
  #start(task: Task): void {
    const { step, item } = task;
    switch (step.kind) {
      case "value": {
        const output = this.#held.keep(task, task.group.scope.pass(step.value, step.optional, item));
        this.#progress.settle(task, { status: "succeeded", output });
        break;
      }
      case "call":
        if (step.until && this.#pauses.resumePoll(task)) this.#progress.pauseOrSettle(task, undefined);
        else this.#calls.queueOrWait(task);
        break;
      case "wait":
        task.group.noteBegun();
        this.#progress.pauseOrSettle(task, this.#pauses.startWait(task, step));
        break;
      case "approve":
        task.group.noteBegun();
        this.#progress.pauseOrSettle(task, this.#pauses.startApproval(task, step));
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
    if (timeout !== undefined) this.#agenda.command({ type: "wait", step: task.path, ms: milliseconds(timeout) });
  }

  #expand(task: Task, inner: Group): void {
    task.state = "open";
    task.inner = inner;
    this.#progress.active.set(task.path, task);
    this.#agenda.record({ type: "step.expanded", step: task.path, total: inner.tasks.length });
    this.#progress.openOrHalt(inner);
  }
}
