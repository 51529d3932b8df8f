import { toText, type Value } from "../core/value.ts";
import { EFFECTS, type Effect } from "./effect.ts";
import type { Plan } from "./plan.ts";
import { allSteps, DEFAULT_EVERY, type Handler, type Program, type Step, type Until } from "./step.ts";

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

/** What a step does, as text: its call, its value, its question or how long it waits. */
export function commandOf(step: Step): string {
  switch (step.kind) {
    case "value":
      return showTemplate(step.value);
    case "call":
    case "plan":
      return step.action ?? step.use;
    case "wait":
    case "approve":
      return step.action ?? "";
  }
}

export const HANDLER_HEADINGS: Record<Handler, string> = {
  on_failure: "If it fails or is cancelled",
  finally: "However it ends",
};

export const describeUntil = ({ condition, every = DEFAULT_EVERY, within }: Until): string =>
  `${showTemplate(condition)}, every ${every} for up to ${within}`;
