import { toText, type Value } from "../core/value.ts";
import { EFFECTS, type Effect } from "./effect.ts";
import type { Plan } from "./plan.ts";
import { allSteps, type Program, type Step } from "./step.ts";

/** A template with each expression as a ‹placeholder›. */
export const showTemplate = (value: Value): string => toText(value).replace(/\$\{\{\s*(.*?)\s*\}\}(?!\})/gs, "‹$1›");

export const showHost = (host: string): string => (host === "*" ? "an address known only at run time" : host);

const PLANNERS: Record<Plan["planner"], string> = {
  model: "drafted by",
  phrase: "drafted from example phrasings, with no model",
  recall: "recalled from an earlier request, with no model",
  author: "written by",
  direct: "called by",
  rollback: "a rollback, made by",
};

export function authorshipOf({ planner, model, actor }: Plan): string {
  const author = planner === "model" ? model : PLANNERS[planner].endsWith(" by") && actor.name;
  return [PLANNERS[planner], author].filter(Boolean).join(" ");
}

/** How many calls have each effect. A nested plan counts as its steps. */
export function effectCounts(program: Program): [Effect, number][] {
  const calls = allSteps(program).filter(({ kind }) => kind === "call");
  return EFFECTS.map((effect) => [effect, calls.filter((step) => step.effect === effect).length]);
}

/** What a step does, as text: the call that it makes, or the value that it works out. */
export function commandOf(step: Step): string {
  switch (step.kind) {
    case "value":
      return showTemplate(step.value);
    case "call":
    case "plan":
      return step.action ?? step.use;
  }
}
