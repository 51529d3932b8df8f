import { Journal } from "../builtins/undo/journal.ts";
import type { Context } from "../operations/context.ts";
import { type Job, type JobStep, withInnerSteps } from "../plan/job.ts";
import { stepOf } from "../plan/preview-wording.ts";
import { ROLLBACK, type Step } from "../plan/step.ts";
import { readPlan } from "../store/plans.ts";

/** For each call that changed something, whether it can be taken back. `recorded` says that of the calls that kept a record. */
function* reversibility(steps: Step[], ran: JobStep[], recorded: Map<string, boolean | undefined>): Generator<boolean> {
  const byId = new Map(steps.map((step) => [step.id, step]));
  for (const { id, status, children } of ran) {
    const step = byId.get(stepOf(id).split("/").at(-1) ?? "");
    if (!step || step.effect === "read") continue;
    const isWholeLoop = step.for_each !== undefined && !id.endsWith("]");
    if (isWholeLoop) yield* reversibility([step], children ?? [], recorded);
    else if (status === "succeeded" && step.undo) yield true;
    else if (step.nested) yield* reversibility(step.nested.steps, children ?? [], recorded);
    else if (status === "succeeded" && !recorded.has(id)) yield false;
    else if (recorded.get(id) !== undefined) yield recorded.get(id) === true;
  }
}

/** Says how to take a job back, if any of it can be. */
export function undoTip({ home, cwd }: Context, job: Job): string | undefined {
  const plan = readPlan(home.db, job.plan_id);
  const isRolledBack =
    job.status !== "succeeded" &&
    job.steps.flatMap(withInnerSteps).some(({ use, status }) => use === ROLLBACK && status === "succeeded");
  if (plan.effect === "read" || isRolledBack) return undefined;
  const journal = new Journal(job.id, home.file("undo", job.id), () => journal);
  const recorded = new Map<string, boolean | undefined>();
  for (const { step, change, outcome } of journal.entries) {
    const isLost = change.kind === "irreversible" || ("kept" in change && change.kept.lost !== undefined);
    const changedNothing = outcome === "failed" || change.kind === "nothing";
    recorded.set(step, changedNothing ? recorded.get(step) : !isLost && recorded.get(step) !== false);
  }
  const calls = new Set(reversibility(plan.steps, job.steps, recorded));
  if (!calls.has(true)) return undefined;
  if (plan.planner === "rollback") return `To make the changes again: behest undo ${job.id}`;
  // With no id, `undo` passes over the jobs of other folders.
  const command = job.cwd === cwd ? "behest undo" : `behest undo ${job.id}`;
  return `To take ${calls.has(false) ? "back what can be" : "it back"}: ${command}`;
}
