import { milliseconds } from "../core/duration.ts";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import { setSpelling, spellingOf } from "../core/written.ts";
import type { Capability } from "../plan/capability.ts";
import type { Program, Step } from "../plan/step.ts";
import type { ForEachItem, PlanValues } from "./plan-values.ts";
import type { CallCommand, StepOutcome } from "./protocol.ts";
import { isRepeatable } from "./retry.ts";

const DEFAULT_TIMEOUT = "30m";

/** A step, or one item of a `for_each` step, as the scheduler follows it. */
export class Task {
  /** `waiting` until the job is continued; `backoff` between attempts; `open` while the tasks inside it run. */
  state: "pending" | "waiting" | "queued" | "running" | "backoff" | "open" | "done" = "pending";
  /** How many of the steps that it waits for have not ended. */
  waitingFor = 0;
  readonly dependants: Task[] = [];
  attempt = 0;
  /** Of its latest attempt. */
  error: ErrorInfo | undefined;
  outcome: StepOutcome | undefined;
  inner: Group | undefined;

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

  /** An option of its own step, or else of the nearest step around it that has one. */
  inherited<Name extends "retry" | "runs_on">(name: Name): Step[Name] {
    return this.step[name] ?? this.group.owner?.inherited(name);
  }
}

/** Tasks that end together: the steps of a plan, or the items of a `for_each`. */
export class Group {
  tasks: Task[] = [];
  /** How many of them have not ended. */
  open = 0;
  /** Nothing more starts in it. */
  halted = false;
  /** One of its tasks was kept from running, or cut short. */
  incomplete = false;
  /** When looking ahead: the outcome of one of its tasks is not yet known. */
  undecided = false;
  /** The first failure in it that was not tolerated. */
  failure: { path: string; error: ErrorInfo } | undefined;

  constructor(
    readonly scope: PlanValues,
    /** The `for_each` or named plan that these tasks belong to. The job's own plan has none. */
    readonly owner: Task | undefined,
    readonly result: (tasks: Task[]) => Value,
  ) {}
}

export function planGroup(program: Program, scope: PlanValues, owner?: Task, select?: Value): Group {
  const group = new Group(scope, owner, () => scope.result(select));
  const prefix = owner ? `${owner.path}/` : "";
  const tasks = new Map(program.steps.map((step) => [step.id, new Task(prefix + step.id, step, group)]));
  group.tasks = [...tasks.values()];
  for (const task of group.tasks) {
    task.waitingFor = task.step.needs.length;
    for (const need of task.step.needs) tasks.get(need)?.dependants.push(task);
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
