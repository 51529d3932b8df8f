// A waiting job that is rejected, cancelled or expired has only its handlers left to run. So it needs no more than what
// those call to be unchanged: a `git pull` during an approval must not leave a lock held, or a change not rolled back.

import type { Plan } from "../plan/plan.ts";
import { allSteps, type Step } from "../plan/step.ts";
import { alreadyMasked, withMasked } from "../secrets/masked.ts";
import type { StoredPlan } from "../store/plans.ts";
import { staleCapabilities } from "./checked-plan.ts";
import type { Context } from "./context.ts";

/** The capabilities that the handlers call, with all that the written `undo` calls of a rollback use. */
function calledByHandlers(steps: Step[]): Set<string | undefined> {
  const handlers = allSteps({ inputs: {}, steps: steps.filter(({ handler }) => handler) });
  const calls = handlers.filter(({ kind }) => kind === "call");
  const undoSteps = calls.flatMap(({ nested }) => (nested ? allSteps(nested) : []));
  return new Set([...calls, ...undoSteps].map(({ use }) => use));
}

/**
 * The plan with which to end a job. It has lost the changed capabilities, so that nothing can call those. A changed
 * named plan is no obstacle, because the job has its own copy of the steps that were approved.
 * If the job could not end safely like that, this is the plan as it was, which the gate then refuses as stale.
 */
export function planForHandlers(context: Context, plan: StoredPlan): StoredPlan {
  const steps = allSteps(plan);
  // Such a job may go on with its own steps after a rejection.
  if (steps.some(({ kind, on_error }) => kind === "plan" && on_error === "continue")) return plan;
  const needed = calledByHandlers(steps);
  const namedPlans = new Set(steps.filter(({ kind }) => kind === "plan").map(({ use }) => use));
  const hashes = { ...plan.hashes };
  for (const id of staleCapabilities(context, plan)) {
    const current = context.catalog.get(id);
    if (needed.has(id) || (namedPlans.has(id) && !current?.steps)) return plan;
    if (current && namedPlans.has(id)) hashes[id] = current.hash;
    else delete hashes[id];
  }
  return withMasked<Plan>(plan, alreadyMasked({ hashes }));
}
