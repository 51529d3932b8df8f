// The attempts of a task that calls a capability: when it is called, retried or polled again, and how it ends.
// It is part of the scheduler, and does no I/O.

import type { Value } from "../core/value.ts";
import { isRepeatable } from "../plan/step.ts";
import type { Agenda } from "./agenda.ts";
import type { HeldOutputs } from "./held-outputs.ts";
import { unmetError } from "./item-outcomes.ts";
import type { Pauses } from "./pauses.ts";
import type { Progress, SchedulerParts } from "./progress.ts";
import type { CallFailed, SchedulerSetup, StepOutcome } from "./protocol.ts";
import { mayPassLater, retryDelay } from "./retry.ts";
import { callOf, capabilityOfTask, failed, type Task, workerLabel } from "./tasks.ts";

export class TaskCalls {
  readonly #setup: SchedulerSetup;
  readonly #agenda: Agenda;
  readonly #pauses: Pauses;
  readonly #held: HeldOutputs;
  readonly #progress: Progress;

  constructor({ setup, agenda, pauses, held }: SchedulerParts, progress: Progress) {
    this.#setup = setup;
    this.#agenda = agenda;
    this.#pauses = pauses;
    this.#held = held;
    this.#progress = progress;
  }

  queueOrWait(task: Task): void {
    const args = () => task.group.scope.arguments(task.step, task.item);
    if (this.#setup.mustWait?.(task.path, capabilityOfTask(this.#setup, task), args)) {
      task.state = "waiting";
      this.#progress.waiting.add(task);
    } else this.#progress.queue(task);
  }

  /** Makes the next attempt, now that the task has a slot. */
  call(task: Task): void {
    const args = task.group.scope.arguments(task.step, task.item);
    task.state = "running";
    task.attempt++;
    task.group.noteBegun();
    const { until } = task.step;
    const call = callOf(task, capabilityOfTask(this.#setup, task), args);
    if (until) call.timeout_ms = Math.min(call.timeout_ms, this.#pauses.timeForPoll(task, until));
    const placing = { spill: this.#held.mustSpill(task) || undefined, runs_on: workerLabel(this.#setup, task) };
    this.#agenda.command({ ...call, ...placing });
  }

  /** An item that does not meet its capability's `expect` is judged later, together with the other items. */
  succeed(task: Task, { output, unmet }: Pick<StepOutcome, "output" | "unmet">): void {
    const { until, optional } = task.step;
    const meets = (condition: Value) =>
      task.group.scope.evaluate(condition, optional, { ...task.item, output: this.#setup.load(output) });
    if (until && unmet !== undefined) this.#pollAgain(task, { error: unmetError(unmet) });
    else if (until && !meets(until.condition)) this.#pollAgain(task);
    else if (unmet === undefined) this.#progress.settle(task, { status: "succeeded", output });
    else this.#progress.settle(task, task.item ? { status: "succeeded", output, unmet } : failed(unmetError(unmet)));
  }

  retryOrFail(task: Task, failure: CallFailed): void {
    const { step, path, attempt, group } = task;
    const { error, cut, unsent } = failure;
    if (step.until && cut !== "abort" && mayPassLater(error)) return void this.#pollAgain(task, failure);
    const capability = capabilityOfTask(this.#setup, task);
    const repeatable = isRepeatable(step, capability);
    const retry = task.inherited("retry") ?? capability.retry;
    const delay_ms = repeatable ? retryDelay(retry, failure, attempt, `${this.#setup.seed} ${path}`) : undefined;
    task.error = error;
    group.incomplete ||= cut === "abort";
    const mayHaveActed = cut && !unsent && !repeatable && step.effect !== "read";
    if (mayHaveActed) this.#progress.settle(task, { status: "unknown", output: null, error });
    else if (cut === "abort") this.#progress.settle(task, { status: "cancelled", output: null, error });
    else if (delay_ms === undefined) this.#progress.settle(task, failed(error));
    else if (group.halted) this.#progress.abandon(task);
    else {
      task.state = "backoff";
      this.#agenda.record({ type: "step.retrying", step: path, attempt, error, delay_ms });
      this.#agenda.command({ type: "wait", step: path, ms: delay_ms });
    }
  }

  #pollAgain(task: Task, failure?: CallFailed): void {
    const { until } = task.step;
    this.#progress.calling.delete(task);
    if (task.group.halted || !until) this.#progress.abandon(task);
    else
      this.#progress.pauseOrSettle(
        task,
        this.#pauses.afterPoll(task, until, failure?.error, failure?.cut === "timeout"),
      );
  }
}
