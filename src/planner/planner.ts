// A planner turns a request into a plan. There are three, behind the interface below, and `ask` tries them in turn:
//
//   recall/   reuses a plan that a model drafted for the same request, or for one that differs only in its values
//   model/    has the configured model draft a plan, and sends its faults back for repair
//   phrases/  reads the request by the capabilities' own example phrasings, when no model is set or it gives no plan
//
// A planner only proposes. Its plan is checked and stored like any other.

import type { Catalog } from "../catalog/catalog.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Job } from "../plan/job.ts";
import type { Plan, PlanDefinition, Provenance } from "../plan/plan.ts";
import type { Requester } from "../policy/roles.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { StoredPlan } from "../store/plans.ts";
import type { PastResult } from "./model/learned-output.ts";
import type { DraftTask, Explanation } from "./model/task.ts";
import { shapeOf } from "./shapes.ts";

/** A job with its plan, both with their true values. */
export interface PastRun {
  plan: Plan;
  job: Job;
}

/** The earlier work that a request starts from. */
export type EarlierWork =
  | { kind: "revise"; plan: Plan }
  /** `earlier` are the failed runs that this one was itself a fix for. */
  | { kind: "fix"; run: PastRun; earlier: PastRun[] };

export interface PlanRequest extends Pick<DraftTask, "allowSamples" | "checkCron"> {
  requester: Requester & { catalog: Catalog };
  text: string;
  /** Piped data, which the plan takes as its input `stdin`. A model sees only its shape. */
  stdin?: Value;
  earlierWork?: EarlierWork;
  /** The one that unmasked the earlier work. No other knows all of its secrets, so no other can mask them again. */
  secrets: Secrets;
  /** Keeps a record of how a model's draft came about. */
  explain?: boolean;
  signal?: AbortSignal;
  /** Gives a capability's recent results, to learn the shape of its output from. */
  pastResults(id: string): Promise<PastResult[]>;
}

export interface Proposal {
  definition: PlanDefinition;
  provenance: Provenance & { planner: "model" | "phrase" | "recall" };
  /** Values for the plan's inputs, and those of their names that hold piped data. */
  inputs?: Fields;
  piped?: string[];
  /** Where the plan runs, if not in the requester's folder. */
  cwd?: string;
  /** The cron line, for a request to do something regularly. */
  schedule?: string;
  /** Values from the user's files went into the prompt. */
  isFromSamples?: boolean;
  /** Is told of the plan once it has been checked and stored. */
  onStored?(plan: StoredPlan): void;
  explanation?: Explanation;
}

/** Gives nothing to leave the request to the next planner, and throws to decline it. */
export type Planner = (request: PlanRequest) => Promise<Proposal | undefined>;

/** A plan that needed no model, with the piped data, if there is any, as its input `stdin`. */
export function withPipedData(definition: PlanDefinition, stdin: Value | undefined) {
  if (stdin === undefined) return { definition };
  const inputs = { ...definition.inputs, stdin: shapeOf([stdin]) ?? {} };
  return { definition: { ...definition, inputs }, inputs: { stdin }, piped: ["stdin"] };
}
