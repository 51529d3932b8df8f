import type { Fault } from "../errors.ts";
import type { Fields, Value } from "../expression/value.ts";
import type { Effect, Inputs } from "./capability.ts";

/** Such as `200ms`, `30s`, `5m` or `2h`. A bare number is milliseconds. */
export type Duration = string | number;

export interface Retry {
  /** Counts the first try. */
  attempts: number;
  backoff?: Duration;
  max_backoff?: Duration;
}

export interface StepDefinition {
  id: string;
  description?: string;
  use?: string;
  with?: Fields;
  value?: Value;
  if?: Value;
  for_each?: Value;
  /** Order without data: a reference already makes an edge. */
  needs?: string[];
  on_error?: "fail" | "continue";
  retry?: Retry;
  timeout?: Duration;
  /** The call that takes this step back. Its arguments can also read the step's own `output`. */
  undo?: { use: string; with?: Fields };
  runs_on?: string;
}

/** A plan as a person or a model writes it. */
export interface PlanDefinition {
  description?: string;
  examples?: (string | { say: string; with: Fields })[];
  inputs?: Inputs;
  steps: StepDefinition[];
  output?: Value;
}

export interface Step extends StepDefinition {
  /** Every step that this one waits for, by reference or by `needs`. */
  needs: string[];
  effect: Effect;
  /** The command line, or method and URL, with values known only at run time as ‹expression›. */
  action?: string;
  /** The fields that it reads and a schema declares optional: when absent, they are null and not an error. */
  optional?: string[];
  /** Its capability is a part of the one that the step is nested in, and is judged under that one's id. */
  hidden?: true;
  /** The steps of the named plan that it uses, checked. */
  nested?: Program;
  /** Where it sends data, when that is the model or a host that no manifest fixes (`*` if not yet known). */
  reaches?: { model?: true; hosts?: string[] /** A step's output or piped data goes there. */; carries_data?: true };
}

/** A checked plan: all that the scheduler needs. */
export interface Program {
  inputs: Inputs;
  steps: Step[];
  output?: Value;
  /** As a step's `optional`, for `output`. */
  optional?: string[];
}

export type Surface = "cli" | "library" | "mcp" | "http" | "dashboard" | "webhook";

export interface Actor {
  name: string;
  surface: Surface;
  /** An agent cannot approve, and its paths are confined. */
  agent: boolean;
}

/** A sign that a model's plan, though it passes its check, is not what was asked for. It proves nothing. */
export interface Doubt extends Fault {
  /** The plan would make a change that nobody may have asked for, so it does not run unseen. */
  risky?: boolean;
}

export interface Drafting {
  planner: "model" | "phrase" | "recall" | "author" | "direct" | "rollback";
  request?: string;
  model?: string;
  usage?: { calls: number; prompt_tokens: number; completion_tokens: number };
  parent?: string;
  doubts?: Doubt[];
}

/** A stored plan. It never changes, apart from its review. */
export interface Plan extends Program, Drafting {
  id: string;
  description?: string;
  /** The values given for its inputs, which `execute --input` can override. */
  values: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
  effect: Effect;
  /** The hash of each capability that it uses, nested ones included. */
  hashes: Record<string, string>;
  cwd: string;
  actor: Actor;
  created_at: string;
  review?: Review;
}

export interface Review {
  /** `waiting` for a person; `used` once the one job that an approval covers has started. */
  status: "waiting" | "approved" | "used" | "rejected";
  by: string;
  at: string;
  inputs?: Fields;
  cwd?: string;
  reason?: string;
}

/** The plan as its author wrote it, without what the checker added. */
export function definitionOf({ description, inputs, steps, output }: Plan): PlanDefinition {
  return {
    description,
    inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
    steps: steps.map(({ effect, action, optional, hidden, nested, reaches, needs, ...step }) =>
      needs.length > 0 ? { ...step, needs } : step,
    ),
    output,
  };
}

/** Every step of a program, with those of the plans nested in it. */
export const allSteps = (program: Program): Step[] =>
  program.steps.flatMap((step) => (step.nested ? [step, ...allSteps(step.nested)] : step));
