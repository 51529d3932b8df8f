// A step as it is written (`StepDefinition`), and as the checker hands it on (`Step`).
// To add an option, start with `StepOptions`. To add a kind of step, start with `Step`. The compiler finds the rest,
// except for what an option does, which goes in engine/scheduler.ts.

import type { Duration } from "../core/duration.ts";
import { plural } from "../core/text.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Effect } from "./effect.ts";
import type { Inputs } from "./inputs.ts";

export interface Retry {
  /** Counts the first try. */
  attempts: number;
  backoff?: Duration;
  max_backoff?: Duration;
}

/** Makes a call again and again, until its output meets a condition. */
export interface Until {
  /** One expression. It can also read the call's `output`. */
  condition: Value;
  /** The pause between two calls. */
  every?: Duration;
  /** The time for all the calls and pauses together. */
  within: Duration;
}

export const DEFAULT_EVERY = "5s";

/** The steps that run once a plan's own steps have ended, in this order. */
export const HANDLERS = ["on_failure", "finally"] as const;
export type Handler = (typeof HANDLERS)[number];

/** The capability with which a handler takes back what its plan has done. */
export const ROLLBACK = "undo.job";

/** When a step runs, and what happens if it fails. */
export interface StepOptions {
  for_each?: Value;
  if?: Value;
  /** Steps that must have run. If an `if` skips one of them, this step is skipped too. */
  needs?: string[];
  /** Steps to wait for, whether they run or are skipped. Reading a step's output waits for it in the same way. */
  after?: string[];
  on_error?: "fail" | "continue";
  retry?: Retry;
  until?: Until;
  /** For an `approve` step, the time after which it expires. */
  timeout?: Duration;
  /** The call that takes this step back. Its arguments can also read the step's own `output`. */
  undo?: { use: string; with?: Fields };
  runs_on?: string;
}

export type StepOptionName = keyof StepOptions;

interface OptionTraits<T> {
  /** Its value is a template, which can read inputs and other steps. */
  isTemplate?: true;
  /** A model can write it. A revised plan keeps the other options from its parent. */
  isDrafted?: true;
  /** Its words in the dry run. */
  describe?(value: T): string | false;
}

const STEP_OPTIONS: { [Name in keyof Required<StepOptions>]: OptionTraits<Required<StepOptions>[Name]> } = {
  for_each: { isTemplate: true, isDrafted: true },
  if: { isTemplate: true, isDrafted: true },
  needs: { isDrafted: true, describe: (ids) => ids.length > 0 && `needs ${ids.join(", ")}` },
  after: { isDrafted: true, describe: (ids) => ids.length > 0 && `after ${ids.join(", ")}` },
  on_error: { isDrafted: true, describe: (choice) => choice === "continue" && "may fail" },
  retry: { isDrafted: true, describe: ({ attempts }) => `up to ${plural(attempts, "attempt")}` },
  until: {},
  timeout: { isDrafted: true, describe: (timeout) => `timeout ${timeout}` },
  undo: { describe: ({ use }) => `undone by ${use}` },
  runs_on: { describe: (label) => `runs on ${label}` },
};

const OPTION_NAMES = Object.keys(STEP_OPTIONS) as StepOptionName[];
export const TEMPLATE_OPTIONS = OPTION_NAMES.filter((name) => STEP_OPTIONS[name].isTemplate);

export const FIXED_OPTIONS = OPTION_NAMES.filter((name) => !STEP_OPTIONS[name].isTemplate);
export const DRAFTED_OPTIONS = OPTION_NAMES.filter((name) => STEP_OPTIONS[name].isDrafted);
export const UNDRAFTED_OPTIONS = OPTION_NAMES.filter((name) => !STEP_OPTIONS[name].isDrafted);

/** The templates among a step's options. */
export const optionTemplates = (step: StepOptions): Value[] =>
  TEMPLATE_OPTIONS.flatMap((name) => (step[name] === undefined ? [] : [step[name] as Value]));

/** A step's options as the dry run words them, such as "after build · timeout 30s". */
export function describeOptions(step: Step): string {
  const needs = new Set(step.written_needs);
  const options: StepOptions = { ...step, needs: [...needs], after: step.needs.filter((id) => !needs.has(id)) };
  if (step.kind === "approve") options.timeout = undefined;
  const expiry = step.kind === "approve" && step.timeout !== undefined && `expires after ${step.timeout}`;
  const descriptions = OPTION_NAMES.map((name) => {
    const { describe }: OptionTraits<unknown> = STEP_OPTIONS[name];
    return options[name] !== undefined && describe?.(options[name]);
  });
  return [...descriptions, expiry].filter(Boolean).join(" · ");
}

/** A step as a person or a model writes it. It has one of `use`, `value`, `wait` and `approve`. */
export interface StepDefinition extends StepOptions {
  id: string;
  description?: string;
  use?: string;
  with?: Fields;
  value?: Value;
  /** A duration, or a template that gives one. */
  wait?: string;
  /** What a person is asked. It is a template. */
  approve?: string;
  /**
   * The list that it was written in, if that is not `steps`. Handlers are kept among the other steps, so that whatever
   * judges, masks or counts a plan's steps cannot miss them.
   */
  handler?: Handler;
}

/** What every checked step has. Which of the optional fields are set follows from its kind. */
interface CheckedStep extends StepDefinition {
  /** Every step that this one waits for, by a reference, `needs` or `after`. */
  needs: string[];
  /** The steps that its author wrote in `needs`. A skip spreads only through these. */
  written_needs?: string[];
  /** The steps whose skip also skips this one. */
  skipped_with?: string[];
  effect: Effect;
  /** The fields that it reads and a schema declares optional: when absent, they are null and not an error. */
  optional?: string[];
  /** The command line, or method and URL, with values known only at run time as ‹expression›. */
  action?: string;
  /** What the call does in plain words, if its capability has a `summary`. It has placeholders like `action`. */
  summary?: string;
  /** Its capability is a part of the one that the step is nested in, and is judged under that one's id. */
  hidden?: true;
  /** Where it sends data, when that is the model or a host that no manifest fixes. */
  reaches?: Reach;
  /** The steps of the named plan that it uses, checked. For a rollback, the written `undo` calls that it would make. */
  nested?: Program;
}

export interface Reach {
  model?: true;
  /** `*` stands for a host that is not known yet. */
  hosts?: string[];
  /** A step's output or piped data goes there. */
  carries_data?: true;
}

/** Works a value out, and calls nothing. */
export interface ValueStep extends CheckedStep {
  kind: "value";
  value: Value;
}

/** Calls a capability through its driver. */
export interface CallStep extends CheckedStep {
  kind: "call";
  use: string;
}

/** Runs the steps of a named plan. */
export interface PlanStep extends CheckedStep {
  kind: "plan";
  use: string;
  nested: Program;
}

/** Lets time pass. */
export interface WaitStep extends CheckedStep {
  kind: "wait";
  wait: string;
}

/** Waits for a person to approve or reject. */
export interface ApproveStep extends CheckedStep {
  kind: "approve";
  approve: string;
}

export type Step = ValueStep | CallStep | PlanStep | WaitStep | ApproveStep;

/** A checked plan: all that the scheduler needs. */
export interface Program {
  inputs: Inputs;
  steps: Step[];
  output?: Value;
  /** As a step's `optional`, for `output`. */
  optional?: string[];
}

/** A step as its author wrote it, without what the checker added. */
export function writtenStep(step: Step): StepDefinition {
  const {
    kind,
    effect,
    action,
    summary,
    optional,
    hidden,
    nested,
    reaches,
    needs,
    written_needs,
    skipped_with,
    ...written
  } = step;
  return written_needs ? { ...written, needs: written_needs } : written;
}

/** Every step of a program, with those of the plans nested in it. */
export const allSteps = (program: Program): Step[] =>
  program.steps.flatMap((step) => (step.kind === "plan" ? [step, ...allSteps(step.nested)] : step));

/** The steps that were written in one list: a handler's, or else the plan's own. */
export const stepsOf = <T extends Pick<StepDefinition, "handler">>(steps: T[], handler?: Handler): T[] =>
  steps.filter((step) => step.handler === handler);

/** The step whose output is the plan's, unless the plan has an `output`. */
export const lastStep = ({ steps }: Program): Step | undefined => steps.findLast(({ handler }) => !handler);

/** Whether a call is safe to make again. A read that an argument has turned into a write is not. */
export const isRepeatable = (step: Step, capability: { effect: Effect; idempotent: boolean }): boolean =>
  capability.idempotent && (step.effect === "read" || capability.effect !== "read");
