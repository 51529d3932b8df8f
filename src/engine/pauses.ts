// The tasks that wait for a time or for a person: `wait`, `approve`, and `until` between two calls. None holds a slot.
// It is part of the scheduler, and does no I/O. A method that gives an outcome has ended the task's wait with it.

import { milliseconds } from "../core/duration.ts";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { toText } from "../core/value.ts";
import { waitMs } from "../plan/check-flow.ts";
import type { Question } from "../plan/job.ts";
import { type ApproveStep, DEFAULT_EVERY, type Until, type WaitStep } from "../plan/step.ts";
import { showTemplate } from "../plan/wording.ts";
import type { SchedulerCommand, SchedulerSetup, StepOutcome, SuspendCommand } from "./protocol.ts";
import { failed, type Task, UNDECIDED } from "./tasks.ts";

/** A job sleeps through a wait of up to this long. For a longer one it gives up its process. */
export const LONGEST_SLEEP_MS = 5 * 60_000;
/** The most that a call of an `until` may run past the deadline. */
const LAST_CALL_MS = 30_000;

/** Times are in milliseconds since 1970. */
interface Pause {
  wakeAt?: number;
  deadline?: number;
  question?: string;
}

const SLEPT: StepOutcome = { status: "succeeded", output: null };

const toTime = (text: string | undefined) => (text === undefined ? undefined : Date.parse(text));
const fromTime = (ms: number | undefined) => (ms === undefined ? undefined : new Date(ms).toISOString());

export const cancelledWait = (): StepOutcome =>
  failed(new BehestError("cancelled", "It was cancelled while it waited.").info);

function expired({ step }: Task): StepOutcome {
  return failed(new BehestError("denied", `Nobody answered within ${step.timeout}, so the approval expired.`).info);
}

function deadlineError({ condition, within }: Until, lastFailure: ErrorInfo | undefined): ErrorInfo {
  const cause = lastFailure ? ` The last call failed: ${lastFailure.message}` : "";
  return new BehestError("integration_error", `${showTemplate(condition)} was not true within ${within}.${cause}`, {
    suggestion: lastFailure?.suggestion || "If it only needs longer, raise `within`.",
  }).info;
}

export class Pauses {
  /** The time of the event that the scheduler is handling. */
  now = 0;
  readonly #setup: SchedulerSetup;
  readonly #command: (command: SchedulerCommand) => void;
  readonly #paused = new Map<Task, Pause>();
  /** Those of them that wake soon enough for the process to stay. */
  readonly #short = new Set<Task>();
  /** For each `until` that has begun: its deadline, and why its last call failed. */
  readonly #polls = new Map<Task, { deadline: number; lastFailure?: ErrorInfo }>();

  constructor(setup: SchedulerSetup, command: (command: SchedulerCommand) => void) {
    this.#setup = setup;
    this.#command = command;
  }

  get tasks(): Task[] {
    return [...this.#paused.keys()];
  }

  startWait(task: Task, step: WaitStep): StepOutcome | undefined {
    const duration = () => waitMs(task.group.scope.evaluate(step.wait, step.optional, task.item));
    const wakeAt = this.#earlier(task).wakeAt ?? this.now + Math.ceil(duration());
    if (wakeAt <= this.now) return SLEPT;
    if (!this.#setup.isLookingAhead) return this.#pause(task, { wakeAt });
    return this.#isShort(wakeAt) ? SLEPT : this.#beyondWait(task);
  }

  /** The answer never comes to this scheduler. It is among the `finished` of the one that continues the job. */
  startApproval(task: Task, step: ApproveStep): StepOutcome | undefined {
    const { question: asked, deadline } = this.#earlier(task);
    if (this.#setup.isLookingAhead) return asked === undefined ? this.#beyondWait(task) : UNDECIDED;
    if (deadline !== undefined && deadline <= this.now) return expired(task);
    const question = toText(task.group.scope.evaluate(step.approve, step.optional, task.item));
    return this.#pause(task, { question, deadline });
  }

  /** Takes up the pause that an `until` was in when an earlier run ended. Says whether any of it is left. */
  resumePoll(task: Task): boolean {
    const { wakeAt = 0, deadline } = this.#earlier(task);
    if (deadline === undefined || this.#setup.isLookingAhead) return false;
    this.#polls.set(task, { deadline });
    if (wakeAt > this.now) this.#pause(task, { wakeAt, deadline });
    return wakeAt > this.now;
  }

  /** How long the next call of an `until` may take. The time starts with the first call, and not in the queue. */
  timeForPoll(task: Task, { within, every = DEFAULT_EVERY }: Until): number {
    const poll = this.#polls.get(task) ?? { deadline: this.now + Math.ceil(milliseconds(within)) };
    this.#polls.set(task, poll);
    // The last call is made at the deadline, and needs some time of its own.
    return Math.max(poll.deadline - this.now, Math.min(milliseconds(every), LAST_CALL_MS));
  }

  /** Follows a call that did not meet its `until`. `hasTimedOut` is true if the call was cut short. */
  afterPoll(task: Task, until: Until, error?: ErrorInfo, hasTimedOut = false): StepOutcome | undefined {
    const poll = this.#polls.get(task) ?? { deadline: this.now };
    const { deadline } = poll;
    // That the deadline cut a call short says less than the call before it did.
    const isCutByDeadline = hasTimedOut && deadline <= this.now && task.attempt > 1;
    if (!isCutByDeadline) poll.lastFailure = error;
    if (deadline <= this.now) return failed(deadlineError(until, poll.lastFailure));
    const wakeAt = Math.min(deadline, this.now + Math.ceil(milliseconds(until.every ?? DEFAULT_EVERY)));
    return this.#pause(task, { wakeAt, deadline }, error);
  }

  /** Takes a task's timer. It gives `call` if the task is an `until` whose next call is due. */
  wake(task: Task): StepOutcome | "call" | undefined {
    const { wakeAt, deadline } = this.#paused.get(task) ?? {};
    const dueAt = wakeAt ?? deadline ?? this.now;
    // A host's timer may be shorter than the longest wait.
    if (dueAt > this.now) return this.#setTimer(task, dueAt);
    if (task.step.kind !== "call") return task.step.kind === "wait" ? SLEPT : expired(task);
    this.#paused.delete(task);
    this.#short.delete(task);
    return "call";
  }

  forget(task: Task): void {
    this.#paused.delete(task);
    this.#short.delete(task);
    this.#polls.delete(task);
  }

  /** For a job in which nothing runs: the command that suspends it, unless it has nothing or little to wait for. */
  suspension(holdsCalls: boolean): SuspendCommand | undefined {
    if (this.#short.size > 0 || (this.#paused.size === 0 && !holdsCalls)) return undefined;
    const pauses = [...this.#paused];
    // A long wait may be nearly over by now.
    for (const [task, { wakeAt }] of pauses) if (this.#isShort(wakeAt)) this.#short.add(task);
    const asking = pauses.filter(([, { question }]) => question !== undefined);
    const needsPerson = holdsCalls || asking.length > 0;
    if (this.#short.size > 0 || (this.#setup.staysForWaits && !needsPerson)) return undefined;

    const questions = asking.map(([task, pause]) => this.#openQuestion(task, pause));
    const first = pauses.reduce((time, [, pause]) => Math.min(time, pause.wakeAt ?? pause.deadline ?? time), Infinity);
    return {
      type: "suspend",
      needsPerson,
      questions: questions.length > 0 ? questions : undefined,
      wakes_at: Number.isFinite(first) ? fromTime(first) : undefined,
    };
  }

  /** A question can be answered only once its job waits, so its time starts then. */
  #openQuestion(task: Task, pause: Pause): Question {
    const { timeout } = task.step;
    if (timeout !== undefined && pause.deadline === undefined) {
      pause.deadline = this.now + Math.ceil(milliseconds(timeout));
      this.#record(task, pause);
    }
    return { step: task.path, text: pause.question ?? "", expires_at: fromTime(pause.deadline) };
  }

  #earlier({ path }: Task): Pause {
    const { wakes_at, deadline, question } = this.#setup.waits?.get(path) ?? {};
    return { wakeAt: toTime(wakes_at), deadline: toTime(deadline), question };
  }

  #isShort(wakeAt: number | undefined): boolean {
    return wakeAt !== undefined && wakeAt - this.now <= LONGEST_SLEEP_MS;
  }

  #beyondWait(task: Task): StepOutcome {
    task.isBeyondWait = true;
    return UNDECIDED;
  }

  #pause(task: Task, pause: Pause, error?: ErrorInfo): undefined {
    task.state = "paused";
    this.#paused.set(task, pause);
    if (this.#isShort(pause.wakeAt)) this.#short.add(task);
    this.#record(task, pause, error);
    const dueAt = pause.wakeAt ?? pause.deadline;
    if (dueAt !== undefined) this.#setTimer(task, dueAt);
  }

  #setTimer({ path }: Task, dueAt: number): undefined {
    this.#command({ type: "wait", step: path, ms: dueAt - this.now });
  }

  #record({ path }: Task, { wakeAt, deadline, question }: Pause, error?: ErrorInfo): void {
    const wait = { wakes_at: fromTime(wakeAt), deadline: fromTime(deadline), question };
    this.#command({ type: "record", event: { type: "step.waiting", step: path, ...wait, error } });
  }
}
