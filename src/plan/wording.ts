import { toText, type Value } from "../expression/value.ts";
import { EFFECTS, type Effect } from "./capability.ts";
import { allSteps, type Plan, type Program, type Step } from "./plan.ts";

// What the terminal and the dashboard say alike.

// Control characters other than tab and newline, and the marks that reorder text.
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from outside, made safe to show. Apply it before any colour. */
export const safe = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const plural = (count: number, noun: string, many = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : many}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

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

/** When a step runs, and what happens if it fails. */
export function mannerOf({ needs, retry, timeout, on_error, undo, runs_on }: Step): string {
  const manner = [
    needs.length > 0 && `after ${needs.join(", ")}`,
    retry && `up to ${plural(retry.attempts, "attempt")}`,
    timeout && `timeout ${timeout}`,
    on_error === "continue" && "may fail",
    undo && `undone by ${undo.use}`,
    runs_on && `runs on ${runs_on}`,
  ];
  return manner.filter(Boolean).join(" · ");
}

/** How many calls have each effect. A nested plan counts as its steps. */
export function effectCounts(program: Program): [Effect, number][] {
  const calls = allSteps(program).filter(({ use, nested }) => use && !nested);
  return EFFECTS.map((effect) => [effect, calls.filter((step) => step.effect === effect).length]);
}
