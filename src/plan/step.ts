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
  const descriptions = OPTION_NAMES.map((name) => {
    const { describe }: OptionTraits<unknown> = STEP_OPTIONS[name];
    return options[name] !== undefined && describe?.(options[name]);
  });
  return descriptions.filter(Boolean).join(" · ");
}

/** A step as a person or a model writes it. It has either `use` or `value`. */
export interface StepDefinition extends StepOptions {
  id: string;
  description?: string;
  use?: string;
  with?: Fields;
  value?: Value;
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
  /** The steps of the named plan that it uses, checked. */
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

export type Step = ValueStep | CallStep | PlanStep;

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
