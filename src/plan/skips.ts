// When a step's `if` is false, the steps that name it in a written `needs` are skipped with it.

import type { Program } from "./step.ts";

/** The dry run names this many steps for one skip, so that a long chain stays quick to show. */
const MOST_NAMED = 20;

/** A sentence for each step that has an `if` and would take other steps with it, by the step's id. */
export function describeSkips({ steps }: Program): Map<string, string> {
  const followers = new Map(steps.map(({ id }) => [id, [] as string[]]));
  for (const step of steps) for (const source of step.skipped_with ?? []) followers.get(source)?.push(step.id);

  const descriptions = new Map<string, string>();
  for (const { id } of steps.filter((step) => step.if !== undefined)) {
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
