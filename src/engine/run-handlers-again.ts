// What a resume does about the handlers that have run. They belong to one end of their plan, so they run again at its
// next end. If one of them rolled the plan back, its steps run again too.

import { BehestError } from "../core/errors.ts";
import { isFields } from "../core/value.ts";
import { expandPath, isInside } from "../home/paths.ts";
import type { Effect } from "../plan/effect.ts";
import { type JobStep, type RollbackResult, withInnerSteps } from "../plan/job.ts";
import { ROLLBACK } from "../plan/step.ts";
import type { JobState } from "./job-state.ts";
import type { RunAgain } from "./run-again.ts";
import { isWithinStep, outerPaths } from "./step-paths.ts";

/** Whether the rollback at `handler` covers a step: it is in the same plan, or in one inside it, and is in no handler there. */
export function isRolledBackBy(state: JobState, handler: string, path: string): boolean {
  const prefix = handler.slice(0, handler.lastIndexOf("/") + 1);
  const lineage = [...outerPaths(path), path].filter((outer) => outer.startsWith(prefix));
  return lineage.length > 0 && !lineage.some((outer) => state.steps.get(outer)?.handler);
}

/** The file or folder that a bundled file step has made, changed or deleted. */
function fileOf({ use = "", output }: JobStep, cwd: string): string | undefined {
  const path = /^(fs|data|text)\.|^http\.download$/.test(use) && isFields(output) ? output.path : undefined;
  return typeof path === "string" ? expandPath(path, cwd) : undefined;
}

/**
 * Adds to what a resume runs again. `rollback` is the id of a job with which a handler took something back, if there is one.
 * It throws if the job's outputs can no longer be matched with what is really done.
 */
export function withHandlersAgain(state: JobState, earlier: RunAgain, rollback: string | undefined): RunAgain {
  // A crash came while a failure was being handled. This run finishes that, and retries nothing.
  if (state.flow.stops.size > 0) {
    const notice =
      "The job's handlers had been cut short, so this run finished them. Resume it again to retry its steps.";
    return { again: [], notices: state.flow.stops.has("") ? [notice] : [] };
  }
  const again = new Set(earlier.again);
  const notices = [...earlier.notices];
  const runsAgain = (step: JobStep) => !state.isFinished(step) || again.has(step.id);

  function refuse(reason: string): never {
    throw new BehestError("invalid_argument", `Job ${state.job.id} cannot be resumed, as ${reason}.`, {
      suggestion: `See \`behest jobs show ${rollback}\`, and start a new job with \`behest execute ${state.job.plan_id}\`.`,
    });
  }

  /** Reads and approvals were of a state that is gone, so all runs again but the changes that still stand. */
  function takeBack({ id, status, output }: JobStep, steps: JobStep[]): void {
    if (status !== "succeeded") refuse("its rollback got only part of the way");
    if (!isFields(output) || !Array.isArray(output.remaining)) refuse("its rollback was too large to go through");
    const { remaining, taken_back } = output as RollbackResult;
    const standing = new Set(
      remaining.map(({ step }) => step).filter((path) => state.steps.get(path)?.status === "succeeded"),
    );
    for (const path of standing) {
      if (taken_back.some((undone) => isWithinStep(path, undone))) refuse(`step ${path} was only partly taken back`);
      // An item is known by its place in a list, which may now be another list.
      if (path.slice(id.lastIndexOf("/") + 1).includes("[")) refuse(`the item ${path} was not taken back`);
      notices.push(`Step ${path} was not taken back by the rollback, so it was not repeated.`);
    }
    for (const step of steps.flatMap(withInnerSteps)) {
      if (!standing.has(step.id) && !state.skippedByPerson.has(step.id)) again.add(step.id);
    }
  }

  const hasDone = (step: JobStep, ...effects: Effect[]) =>
    step.status === "succeeded" && effects.includes(state.definitionOf(step.id)?.effect ?? "read");

  /** A handler such as "delete the work folder" may have removed what the remaining steps build on. */
  function makeAgain(handlers: JobStep[], own: JobStep[]): void {
    const { cwd } = state.job;
    const cleaners = handlers
      .flatMap(withInnerSteps)
      .filter((step) => step.use !== ROLLBACK && hasDone(step, "destructive"));
    const deleted = cleaners.flatMap((step) => (step.use === "fs.delete" ? (fileOf(step, cwd) ?? []) : []));
    const calls = own.flatMap(withInnerSteps).filter(({ children }) => !children);
    const changes = calls.filter((step) => hasDone(step, "write", "destructive", "unknown"));
    for (const step of changes) {
      const file = step.use === "fs.delete" ? undefined : fileOf(step, cwd);
      if (file === undefined || !deleted.some((gone) => isInside(gone, file))) continue;
      const plansAround = outerPaths(step.id).filter((outer) => own.some(({ id }) => isWithinStep(outer, id)));
      for (const path of [...plansAround, step.id]) again.add(path);
    }
    // What a program or a server made, or removed, is not known.
    const isKnown = [...cleaners, ...changes].every((step) => step.children || fileOf(step, cwd) !== undefined);
    if (!cleaners[0] || isKnown || changes.every(runsAgain)) return;
    notices.push(
      `The handler ${cleaners[0].id} had already cleaned up. If it removed what a program or a request had made, start a new job, as those steps were not repeated.`,
    );
  }

  /** `steps` are those of one plan, or the items of one `for_each`. */
  function visit(steps: JobStep[]): void {
    const own = steps.filter(({ handler }) => !handler);
    if (own.some(runsAgain)) {
      const begun = steps.filter(({ handler, status }) => handler && status !== "pending");
      const rollbacks = begun.filter(({ use, status }) => use === ROLLBACK && status !== "skipped");
      if (rollback !== undefined) for (const step of rollbacks) takeBack(step, own);
      else makeAgain(begun, own);
      for (const { id } of begun.flatMap(withInnerSteps)) again.add(id);
    }
    for (const step of steps) if (step.children && runsAgain(step)) visit(step.children);
  }

  visit(state.job.steps);
  return { again: [...again], notices };
}
