// Checks for approvals and handlers that are well typed, and would not do what their author means.

import type { Value } from "../core/value.ts";
import { expressionsReadingOnly } from "../expression/reading-only.ts";
import { namesRead, render } from "../expression/template.ts";
import type { CheckState } from "./check-state.ts";
import { HANDLERS, type Step, stepsOf } from "./step.ts";

/** The approvals that a step is held back by. A handler runs after a rejection too, unless it needs or tests the answer. */
const gatesOf = (step: Step): string[] =>
  step.handler ? [...(step.written_needs ?? []), ...namesRead(step.if ?? null, "steps")] : step.needs;

/** The ids of all the steps that one waits for, directly or through others. */
function stepsBefore({ needs }: Step, byId: Map<string, Step>): Set<string> {
  const before = new Set(needs);
  // The set grows while it is walked.
  for (const id of before) for (const need of byId.get(id)?.needs ?? []) before.add(need);
  return before;
}

/** Steps do not run in the order in which they are written, so a change below an approval does not wait for the answer. */
export function checkApprovalsHold(state: CheckState, steps: Step[]): void {
  if (!steps.some(({ kind }) => kind === "approve")) return;
  const gates = new Set(steps.flatMap(gatesOf));
  const byId = new Map(steps.map((step) => [step.id, step]));
  for (const list of [undefined, ...HANDLERS].map((handler) => stepsOf(steps, handler))) {
    const lastChange = list.findLastIndex(({ effect }) => effect !== "read");
    for (const [index, approval] of list.entries()) {
      if (approval.kind !== "approve" || index > lastChange || gates.has(approval.id)) continue;
      const before = stepsBefore(approval, byId);
      const change = list.slice(index + 1).find(({ id, effect }) => effect !== "read" && !before.has(id));
      if (!change) continue;
      state.fault(
        `steps.${approval.id}`,
        `no step needs this approval, so \`${change.id}\` would run whatever the answer`,
        `give \`${change.id}\` the line \`needs: [${approval.id}]\`, or write it above the approval`,
      );
      return;
    }
  }
}

const SUCCEEDED_JOB = { id: "0", status: "succeeded", error: null };

/** `finally` also runs after a success, and reading the error then would fail a job that had gone well. */
export function checkFinallyAfterSuccess(state: CheckState, step: Step): void {
  const isConditional = step.if !== undefined || step.skipped_with !== undefined || step.for_each !== undefined;
  if (step.handler !== "finally" || isConditional || state.faults.length > 0) return;
  const templates: Value = [step.with ?? null, step.value ?? null, step.approve ?? null];
  for (const expression of expressionsReadingOnly(templates, "job")) {
    try {
      if (namesRead(expression, "job").includes("error")) render(expression, { job: SUCCEEDED_JOB });
    } catch {
      state.fault(
        `steps.${step.id}`,
        `\`job.error\` is null after a success, so ${expression} would fail the job`,
        "write `job.error?.message`, or move the step to `on_failure`",
      );
    }
  }
}
