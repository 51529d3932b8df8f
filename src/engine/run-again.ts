// A resumed job keeps its finished steps. These are the exceptions: a failure that the plan went on from and that a
// person wants retried, what was worked out from that failure, and items that all missed their capability's `expect`.

import { BehestError } from "../core/errors.ts";
import { topologicalOrder } from "../core/topological-order.ts";
import { namesRead } from "../expression/template.ts";
import { type JobStep, withInnerSteps } from "../plan/job.ts";
import type { Step } from "../plan/step.ts";
import { stepReferences } from "../plan/step-references.ts";
import { errorOfItems } from "./item-outcomes.ts";
import type { JobState } from "./job-state.ts";
import { isItemPath } from "./step-paths.ts";

export interface RunAgain {
  /** The paths whose recorded outcome no longer counts. */
  again: string[];
  /** Says which steps acted on an outcome that is now replaced. */
  notices: string[];
}

const hasUndo = ({ undo, nested }: Step): boolean => undo !== undefined || (nested?.steps.some(hasUndo) ?? false);

/** `retry` has exact paths. It throws if a step has acted on an earlier outcome in a way that cannot be kept apart. */
export function stepsToRunAgain(state: JobState, retry: string[]): RunAgain {
  const retried = new Set(retry);
  const again = new Set<string>();
  const notices: string[] = [];
  const definitionOf = ({ id }: JobStep) => state.definitionOf(id) as Step;

  const hasActed = (step: JobStep): boolean =>
    withInnerSteps(step).some((inner) => {
      const { kind, effect } = definitionOf(inner);
      const isKept = inner.attempts.length > 0 && (state.isFinished(inner) || inner.status === "unknown");
      return kind === "call" && effect !== "read" && isKept && !retried.has(inner.id);
    });

  /** Says whether the step's outcome may now change, because of something within it. */
  function visitStep(step: JobStep, isKept: boolean): boolean {
    const { children = [] } = step;
    const keepsChildren = isKept || state.isFinished(step);
    const changes =
      children[0] && isItemPath(children[0].id) ? visitItems(step, keepsChildren) : visitPlan(children, keepsChildren);
    if (!changes && !(retried.has(step.id) && keepsChildren)) return false;
    again.add(step.id);
    return true;
  }

  function visitItems(step: JobStep, isKept: boolean): boolean {
    const items = step.children ?? [];
    const isRetried = retried.has(step.id) || items.some(({ id }) => retried.has(id));
    const noneMet = step.status === "failed" && items.every((item) => state.isFinished(item)) && errorOfItems(items);
    if (noneMet && (!isKept || isRetried)) for (const { id, unmet } of items) if (unmet !== undefined) again.add(id);
    return items.filter((item) => visitStep(item, isKept)).length > 0;
  }

  function visitPlan(steps: JobStep[], isKept: boolean): boolean {
    const byName = new Map(steps.map((step) => [definitionOf(step).id, step]));
    const changed = new Set<string>();
    const waitedFor = (step: JobStep) => definitionOf(step).needs.flatMap((name) => byName.get(name) ?? []);
    for (const step of topologicalOrder(steps, waitedFor)) {
      const changesWithin = visitStep(step, isKept);
      const followsChange = changed.size > 0 && !step.handler && followChange(step, changed);
      if (changesWithin || followsChange) changed.add(definitionOf(step).id);
    }
    return changed.size > 0;
  }

  /** A step that read a changed outcome runs again, unless it has had an effect. Says whether it does. */
  function followChange(step: JobStep, changed: Set<string>): boolean {
    const definition = definitionOf(step);
    const read = stepReferences(definition).map(([, name = ""]) => name);
    const deciding = step.status === "skipped" ? [...read, ...(definition.skipped_with ?? [])] : read;
    const source = deciding.find((name) => changed.has(name));
    if (source === undefined || step.status === "pending" || state.skippedByPerson.has(step.id)) return false;
    if (!hasActed(step)) {
      for (const { id } of withInnerSteps(step)) if (!state.skippedByPerson.has(id)) again.add(id);
      return true;
    }
    // Items are known by their place in the list, and an undo works its arguments out afresh.
    const readsList = namesRead(definition.for_each ?? null, "steps").some((name) => changed.has(name));
    const isPartlyDone = !state.isFinished(step) || again.has(step.id);
    if (hasUndo(definition) || (isPartlyDone && (readsList || definition.kind === "plan"))) {
      throw new BehestError("invalid_argument", `${source} cannot run again, as ${step.id} has acted on its outcome.`, {
        suggestion: `Resume without --retry, or start a new job with \`behest execute ${state.job.plan_id}\`.`,
      });
    }
    notices.push(`Step ${step.id} had already run with the earlier outcome of ${source}, and was not repeated.`);
    return false;
  }

  visitPlan(state.job.steps, false);
  return { again: [...again], notices };
}
