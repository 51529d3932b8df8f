// The `undo` calls that a plan's author wrote, and which of them have been made.

import type { UndoStore } from "../builtins/undo/store.ts";
import { type Fields, mapValues, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import type { Home } from "../home/home.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { StepStatus } from "../plan/job.ts";
import type { Plan } from "../plan/plan.ts";
import { allSteps, type Program } from "../plan/step.ts";
import { rollbacksOf, stepsCalledSince } from "../store/job-rollbacks.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan } from "../store/plans.ts";
import { currentRow, replay } from "./history.ts";
import type { JobState } from "./job-state.ts";
import { type ForEachItem, PlanValues } from "./plan-values.ts";
import { outerPaths } from "./step-paths.ts";
import { loadBlobs, storedOutputOf, unmaskProgram } from "./stored-values.ts";

export interface WrittenUndo {
  path: string;
  use: string;
  args: Fields;
}

/** The description of the step that makes a written `undo`. It is what links that step to the one that it undoes. */
export const undoDescription = (path: string): string => `Undo ${path}`;

/** The `undo` calls of a job's finished steps, with their arguments worked out. */
export function writtenUndosOf(
  session: Session,
  plan: Program,
  state: JobState,
  covers: (path: string) => boolean,
): WrittenUndo[] {
  // Unmasking fails once a secret has changed, and that must not stand in the way of a job that needs none of it.
  if (!allSteps(plan).some(({ undo }) => undo)) return [];
  const unmask = (value: Value) => session.secrets.unmask(value);
  const { started_at, zone = "UTC" } = state.job;
  const setup = { now: Date.parse(started_at), zone, load: (output: Value) => loadBlobs(session, output) };
  const undos: WrittenUndo[] = [];

  function visit(program: Program, inputs: Fields, prefix: string): void {
    const scope = new PlanValues(setup, program, inputs);
    scope.addJob(state.job.id, state.job.status, state.job.error);
    for (const { id } of program.steps) {
      const step = state.steps.get(prefix + id);
      if (step) scope.add(id, { ...step, output: storedOutputOf(step, (output) => session.secrets.unmask(output)) });
    }
    for (const step of program.steps) {
      const { undo, nested, optional } = step;
      const take = (path: string, item?: ForEachItem) => {
        const { status, output = null, children } = state.steps.get(path) ?? {};
        if (status === "succeeded" && undo && covers(path)) {
          const variables = { ...item, output: setup.load(unmask(output)) };
          const args = scope.evaluate(undo.with ?? {}, optional, variables) as Fields;
          undos.push({ path, use: undo.use, args });
        } else if (nested && children) {
          const given = mapValues(scope.arguments(step, item), setup.load);
          visit(nested, withDefaults(nested.inputs, given), `${path}/`);
        }
      };
      const path = prefix + step.id;
      if (step.handler && !covers(path)) continue;
      if (step.for_each === undefined) take(path);
      else if (state.steps.get(path)?.children) {
        for (const [index, item] of scope.items(step).entries()) take(`${path}[${index}]`, { item, index });
      }
    }
  }

  visit(unmaskProgram(session.secrets, plan), unmask(state.job.inputs) as Fields, "");
  return undos;
}

/** The jobs that ran a reverse plan of this one, oldest first. A plan cannot become one by its description alone. */
export function undoJobsOf(home: Home, row: JobRow): { row: JobRow; plan: Plan }[] {
  return rollbacksOf(home.db, row).flatMap(({ id, plan_id }) => {
    const plan = readPlan(home.db, plan_id);
    return plan.planner === "rollback" ? { row: currentRow(home, id), plan } : [];
  });
}

/** A step of an undo that has run, or may have. */
export interface MadeUndo {
  job: string;
  status: StepStatus;
}

/**
 * The steps that a job's undos have made, by their descriptions. One that was itself undone afterwards does not count.
 * Unlike a recorded change, a written `undo` cannot tell that it has run, so this is what keeps it from running twice.
 */
export function undosMade(home: Home, store: UndoStore, row: JobRow, exceptJob?: string): Map<string, MadeUndo> {
  const made = new Map<string, MadeUndo>();
  for (const undo of undoJobsOf(home, row).filter((undo) => undo.row.id !== exceptJob)) {
    const { id: job } = undo.row;
    const { steps } = replay(home, undo.row, undo.plan);
    const redone = new Set<string>();
    const inEffect = new Set<string>();
    // A job can be resumed after its handler's rollback, and what it then does again is not undone.
    const since = undo.plan.by_handler ? stepsCalledSince(home.db, row, Date.parse(undo.row.started_at)) : [];
    const doneAgain = new Set(since.flatMap((path) => [...outerPaths(path), path]).map(undoDescription));
    for (const entry of store.journal(job).entries) {
      const [step = ""] = entry.step.split("/");
      if (entry.undone) redone.add(step);
      if (store.entryInEffect(entry)) inEffect.add(step);
    }
    for (const { id, description = "" } of undo.plan.steps) {
      const status = steps.get(id)?.status;
      const hasRun = status === "succeeded" || status === "unknown" || status === "running";
      if (hasRun && !doneAgain.has(description) && (!redone.has(id) || inEffect.has(id)))
        made.set(description, { job, status });
    }
  }
  return made;
}
