import { type Fields, mapValues, type Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { escapeTemplate } from "../expression/template.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { JobEvent } from "../plan/job.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import type { Program, StepDefinition } from "../plan/step.ts";
import { rollbackTitle } from "../store/job-rollbacks.ts";
import type { JobState } from "./job-state.ts";
import { type ForEachItem, PlanValues } from "./plan-values.ts";
import { loadBlobs, storedOutputOf, unmaskProgram } from "./stored-values.ts";

interface Undo {
  path: string;
  use: string;
  args: Fields;
}

/** A step that had, or may have had, an effect that the rollback does not take back. */
export interface Remainder {
  step: string;
  reason: string;
}

/** The `undo` calls of a job's finished steps as a plan, the latest first, each waiting for the one before it. */
export function rollbackOf(session: Session, plan: Program, state: JobState, events: Iterable<JobEvent>) {
  const { undos, remaining } = collect(session, plan, state);
  const finishedAt = new Map<string, number>();
  for (const event of events) if (event.type === "step.finished") finishedAt.set(event.step, event.seq);
  undos.sort((a, b) => (finishedAt.get(b.path) ?? 0) - (finishedAt.get(a.path) ?? 0));

  const idOf = (index: number) => `undo_${index + 1}_${undos[index]?.path.replace(/\W+/g, "_").replace(/_$/, "")}`;
  const steps = undos.map(
    ({ path, use, args }, index): StepDefinition => ({
      id: idOf(index),
      description: `Undo ${path}`,
      use,
      with: escapeTemplate(args) as Fields,
      ...(index > 0 && { after: [idOf(index - 1)] }),
    }),
  );
  const definition: PlanDefinition = { description: rollbackTitle(state.job.id), steps };
  return { definition, remaining };
}

function collect(session: Session, plan: Program, state: JobState) {
  const unmask = (value: Value) => session.secrets.unmask(value);
  const { started_at, zone = "UTC" } = state.job;
  const setup = { now: Date.parse(started_at), zone, load: (output: Value) => loadBlobs(session, output) };
  const undos: Undo[] = [];
  const remaining: Remainder[] = [];

  function visit(program: Program, inputs: Fields, prefix: string): void {
    const scope = new PlanValues(setup, program, inputs);
    for (const { id } of program.steps) {
      const step = state.steps.get(prefix + id);
      if (step) scope.add(id, { ...step, output: storedOutputOf(step, (output) => session.secrets.unmask(output)) });
    }
    for (const step of program.steps) {
      const { undo, nested, effect, optional } = step;
      const take = (path: string, item?: ForEachItem) => {
        const { status, output = null, children } = state.steps.get(path) ?? {};
        if (status === "succeeded" && undo) {
          const variables = { ...item, output: setup.load(unmask(output)) };
          const args = scope.evaluate(undo.with ?? {}, optional, variables) as Fields;
          undos.push({ path, use: undo.use, args });
        } else if (nested && children) {
          const given = mapValues(scope.arguments(step, item), setup.load);
          visit(nested, withDefaults(nested.inputs, given), `${path}/`);
        } else if (status === "unknown")
          remaining.push({ step: path, reason: "it is not known whether it took effect" });
        else if (status === "succeeded" && effect !== "read")
          remaining.push({ step: path, reason: "it names no undo" });
      };
      const path = prefix + step.id;
      if (step.for_each === undefined) take(path);
      else if (state.steps.get(path)?.children) {
        for (const [index, item] of scope.items(step).entries()) take(`${path}[${index}]`, { item, index });
      }
    }
  }

  visit(unmaskProgram(session.secrets, plan), unmask(state.job.inputs) as Fields, "");
  return { undos, remaining };
}
