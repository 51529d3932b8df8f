// Plans, steps, capabilities and jobs as plain data, and the checker that every plan passes. Nothing here does I/O.
// Start with the types in this file and in step.ts, and then read check.ts.

import type { Fault } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Actor } from "./actor.ts";
import type { Effect } from "./effect.ts";
import type { Inputs } from "./inputs.ts";
import { type Handler, type Program, type StepDefinition, stepsOf, writtenStep } from "./step.ts";

/** A plan before it is checked. Its handlers are among its `steps`. */
export interface PlanDefinition {
  description?: string;
  examples?: (string | { say: string; with: Fields })[];
  inputs?: Inputs;
  steps: StepDefinition[];
  output?: Value;
}

/** A plan as a file has it, with its handlers in lists of their own. */
export type WrittenPlan = PlanDefinition & { [Name in Handler]?: StepDefinition[] };

export function fromWritten({ on_failure = [], finally: lastly = [], ...definition }: WrittenPlan): PlanDefinition {
  const marked = (steps: StepDefinition[], handler: Handler) => steps.map((step) => ({ ...step, handler }));
  return {
    ...definition,
    steps: [...definition.steps, ...marked(on_failure, "on_failure"), ...marked(lastly, "finally")],
  };
}

export function toWritten(definition: PlanDefinition): WrittenPlan {
  const listOf = (name: Handler) => {
    const steps = stepsOf(definition.steps, name).map(({ handler, ...step }) => step);
    return steps.length > 0 && { [name]: steps };
  };
  return { ...definition, steps: stepsOf(definition.steps), ...listOf("on_failure"), ...listOf("finally") };
}

/** A sign that a model's plan, though it passes its check, is not what was asked for. It proves nothing. */
export interface Doubt extends Fault {
  /** The plan would make a change that nobody may have asked for, so it does not run unseen. */
  risky?: boolean;
}

export interface Provenance {
  planner: "model" | "phrase" | "recall" | "author" | "direct" | "rollback";
  request?: string;
  model?: string;
  usage?: { calls: number; prompt_tokens: number; completion_tokens: number };
  parent?: string;
  doubts?: Doubt[];
  /** For a reverse plan: the id of the job that it takes back. */
  undoes_job?: string;
  /** It is the reverse plan that a handler made of its own job. */
  by_handler?: true;
  /** For a reverse plan: how many steps of the job it does not take back, and why, for the first of them. */
  not_undone?: { count: number; first: { step: string; reason: string }[] };
  /** Some of its steps are from a project's plans, which colleagues can change. */
  from_project?: true;
}

/** A stored plan. It never changes, apart from its review. */
export interface Plan extends Program, Provenance {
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
  /** For an agent's plan: the folder that bounds the agent's paths, so that a reviewer's preview keeps within it. */
  root?: string;
  created_at: string;
  review?: Review;
}

export const REVIEW_STATUSES = ["waiting", "approved", "used", "rejected"] as const;

export interface Review {
  /** `waiting` for a person; `used` once the one job that an approval covers has started. */
  status: (typeof REVIEW_STATUSES)[number];
  by: string;
  at: string;
  inputs?: Fields;
  cwd?: string;
  reason?: string;
  /** The job in which the reviewer previewed and ran the plan, until the agent has been given it. */
  job?: string;
  /** The latest of the reviews that it has replaced, oldest first. */
  earlier?: PastReview[];
}

export type PastReview = Pick<Review, "status" | "by" | "at" | "reason">;

/** The plan as its author wrote it, without what the checker added. */
export function definitionOf({ description, inputs, steps, output }: Plan): PlanDefinition {
  return {
    description,
    inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
    steps: steps.map(writtenStep),
    output,
  };
}
