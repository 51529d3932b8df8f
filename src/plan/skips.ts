// When a step's `if` is false, the steps that name it in a written `needs` are skipped with it.

import { readableReferences } from "../expression/template.ts";
import type { Program, Step } from "./step.ts";

/** The dry run names this many steps for one skip, so that a long chain stays quick to show. */
const MOST_NAMED = 20;

/** The steps whose skip also skips this one. A step whose own `if` reads another's status decides for itself. */
export function skipSources({ written_needs, if: condition }: Step): string[] {
  if (written_needs === undefined) return [];
  const statusesRead = readableReferences(condition)
    .filter(([root, , field]) => root === "steps" && field === "status")
    .map(([, id]) => id);
  return written_needs.filter((id) => !statusesRead.includes(id));
}

/** Whether the step's `if` is asked of each `for_each` item. It then skips items, and never the step. */
export const hasItemCondition = ({ for_each, if: condition }: Step): boolean =>
  for_each !== undefined && readableReferences(condition).some(([name]) => name === "item" || name === "index");

export const hasStepCondition = (step: Step): boolean => step.if !== undefined && !hasItemCondition(step);

/** A sentence for each step that has an `if` and would take other steps with it, by the step's id. */
export function describeSkips({ steps }: Program): Map<string, string> {
  const followers = new Map(steps.map(({ id }) => [id, [] as string[]]));
  for (const step of steps) for (const source of skipSources(step)) followers.get(source)?.push(step.id);

  const descriptions = new Map<string, string>();
  for (const { id } of steps.filter(hasStepCondition)) {
    const skipped = new Set(followers.get(id));
    // The set grows while it is walked.
    for (const follower of skipped) {
      if (skipped.size > MOST_NAMED) break;
      for (const next of followers.get(follower) ?? []) skipped.add(next);
    }
    if (skipped.size === 0) continue;
    const names = [...skipped].slice(0, MOST_NAMED).join(", ");
    descriptions.set(id, `a skip also skips ${names}${skipped.size > MOST_NAMED ? " and more" : ""}`);
  }
  return descriptions;
}
