import { milliseconds } from "../core/duration.ts";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import { setSpelling, spellingOf } from "../core/written.ts";
import type { Capability } from "../plan/capability.ts";
import { type Handler, isRepeatable, type Program, type Step, stepsOf } from "../plan/step.ts";
import { capabilityOf, type ForEachItem, type PlanValues } from "./plan-values.ts";
import type { CallCommand, SchedulerSetup, StepOutcome } from "./protocol.ts";

const DEFAULT_TIMEOUT = "30m";

/** A step, or one item of a `for_each` step, as the scheduler follows it. */
export class Task {
  /**
   * `waiting` is a call held until the job is continued; `paused` waits for a time or an answer; `backoff` is between
   * attempts; `open` is while the tasks inside it run.
   */
  state: "pending" | "waiting" | "paused" | "queued" | "running" | "backoff" | "open" | "done" = "pending";
  /** How many of the steps that it waits for have not ended. */
  waitingFor = 0;
  readonly dependants: Task[] = [];
  attempt = 0;
  /** Of its latest attempt. */
  error: ErrorInfo | undefined;
  outcome: StepOutcome | undefined;
  inner: Group | undefined;
  /** When looking ahead: it is, or comes after, a step at which the job will wait again. */
  isBeyondWait = false;

  constructor(
    readonly path: string,
    readonly step: Step,
    readonly group: Group,
    readonly item?: ForEachItem,
  ) {}

  /** Whether it is a `for_each` item, or a step inside one. */
  get isRepeated(): boolean {
    return this.path.includes("[");
  }

  /** Whether the plan goes on if it fails. */
  get tolerant(): boolean {
    return this.step.on_error === "continue";
  }

  /** Whether it is a whole handler. Its failure stops no other handler. */
  get isHandler(): boolean {
    return this.step.handler !== undefined && !this.item;
  }

  /** An option of its own step, or else of the nearest step around it that has one. */
  inherited<Name extends "retry" | "runs_on">(name: Name): Step[Name] {
    return this.step[name] ?? this.group.owner?.inherited(name);
  }
}

export interface Failure {
  /** The innermost step that caused it. */
  path: string;
  error: ErrorInfo;
}

/** Tasks that end together: the steps of a plan, one list of its handlers, or the items of a `for_each`. */
export class Group {
  tasks: Task[] = [];
  /** How many of them have not ended. */
  open = 0;
  /** Nothing more starts in it. */
  halted = false;
  cancelled = false;
  /** Something in it has begun, so there may be something to clean up. */
  hasBegun = false;
  /** One of its tasks was kept from running, or cut short. */
  incomplete = false;
  /** When looking ahead: the outcome of one of its tasks is not yet known. */
  undecided = false;
  /** The first failure in it that was not tolerated. */
  failure: Failure | undefined;
  /** For a plan: the steps of its handlers. */
  handlers: Step[] = [];

  constructor(
    readonly scope: PlanValues,
    /** The `for_each` or named plan that these tasks belong to. The job's own plan has none. */
    readonly owner: Task | undefined,
    readonly result: (tasks: Task[]) => Value,
  ) {}

  /** Its key in the record of a job's stops. */
  get path(): string {
    return this.owner?.path ?? "";
  }

  noteBegun(): void {
    if (this.hasBegun) return;
    this.hasBegun = true;
    this.owner?.group.noteBegun();
  }
}

export function planGroup(program: Program, scope: PlanValues, owner?: Task, select?: Value): Group {
  const group = new Group(scope, owner, () => scope.result(select));
  group.handlers = program.steps.filter(({ handler }) => handler);
  return withTasks(group, stepsOf(program.steps));
}

/** One list of a plan's handlers. It is a group apart, so that what halts the plan does not halt it. */
export const handlerGroup = ({ scope, owner, handlers }: Group, list: Handler): Group =>
  withTasks(new Group(scope, owner, () => null), stepsOf(handlers, list));

function withTasks(group: Group, steps: Step[]): Group {
  const prefix = group.owner ? `${group.owner.path}/` : "";
  const tasks = new Map(steps.map((step) => [step.id, new Task(prefix + step.id, step, group)]));
  group.tasks = [...tasks.values()];
  for (const task of group.tasks) {
    // A handler may also need steps of an earlier group. Those have all ended.
    const needs = task.step.needs.flatMap((id) => tasks.get(id) ?? []);
    task.waitingFor = needs.length;
    for (const need of needs) need.dependants.push(task);
  }
  return group;
}

export function itemGroup(owner: Task, items: Value[]): Group {
  const group = new Group(owner.group.scope, owner, (tasks) => tasks.map(({ outcome }) => outcome?.output ?? null));
  group.tasks = items.map((item, index) => {
    const variables = { item, index };
    // A version that a file had as 3.10 stays 3.10 in text.
    const spelling = spellingOf(items, index);
    if (spelling !== undefined) setSpelling(variables, "item", spelling);
    return new Task(`${owner.path}[${index}]`, owner.step, group, variables);
  });
  return group;
}

export const capabilityOfTask = (setup: SchedulerSetup, { step }: Task): Capability =>
  capabilityOf(setup, step.use as string);

/** The label of the Temporal workers that may take a task, if it has one. */
export const workerLabel = (setup: SchedulerSetup, task: Task): string | undefined =>
  task.inherited("runs_on") ?? (task.step.use === undefined ? undefined : capabilityOfTask(setup, task).runs_on);

/** The command for a task's latest attempt. */
export function callOf({ path, step, attempt }: Task, capability: Capability, args: Fields): CallCommand {
  const effectful = step.effect !== "read";
  const timeout_ms = milliseconds(step.timeout ?? capability.timeout ?? DEFAULT_TIMEOUT);
  const once = effectful && !isRepeatable(step, capability);
  return { type: "call", step: path, attempt, capability, args, timeout_ms, effectful, once };
}

/** The error of a nested plan that has run out of time. */
export function timeoutError({ step }: Task, capability: Capability): ErrorInfo {
  const timeout = step.timeout ?? capability.timeout;
  const message = `${step.use} did not finish within ${timeout}${typeof timeout === "number" ? " ms" : ""}.`;
  return new BehestError("integration_error", message, { suggestion: "Raise the step's `timeout`." }).info;
}

export const failed = (error: ErrorInfo): StepOutcome => ({ status: "failed", output: null, error });

/** How a task ends when looking ahead, if its real outcome is not yet known. */
export const UNDECIDED: StepOutcome = { status: "waiting", output: null };
