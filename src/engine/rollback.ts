import type { Session } from "../drivers/session.ts";
import { escapeTemplate } from "../expression/template.ts";
import { type Fields, mapValues, type Value } from "../expression/value.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { JobEvent } from "../plan/job.ts";
import type { PlanDefinition, Program, StepDefinition } from "../plan/plan.ts";
import type { JobFold } from "./fold.ts";
import { type Item, Scope } from "./scope.ts";
import { loaded, outputOf, unmasked } from "./storable.ts";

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
export function rollbackOf(session: Session, plan: Program, fold: JobFold, events: JobEvent[]) {
  const { undos, remaining } = collect(session, plan, fold);
  const finishedAt = new Map(
    events.flatMap((event) => (event.type === "step.finished" ? [[event.step, event.seq]] : [])),
  );
  undos.sort((a, b) => (finishedAt.get(b.path) ?? 0) - (finishedAt.get(a.path) ?? 0));

  const idOf = (index: number) => `undo_${index + 1}_${undos[index]?.path.replace(/\W+/g, "_").replace(/_$/, "")}`;
  const steps = undos.map(
    ({ path, use, args }, index): StepDefinition => ({
      id: idOf(index),
      description: `Undo ${path}`,
      use,
      with: escapeTemplate(args) as Fields,
      ...(index > 0 && { needs: [idOf(index - 1)] }),
    }),
  );
  const definition: PlanDefinition = { description: `Roll back job ${fold.job.id}`, steps };
  return { definition, remaining };
}

function collect(session: Session, plan: Program, fold: JobFold) {
  const unmask = (value: Value) => session.secrets.unmask(value);
  const setting = { now: Date.parse(fold.job.started_at), load: (output: Value) => loaded(session, output) };
  const undos: Undo[] = [];
  const remaining: Remainder[] = [];

  function visit(program: Program, inputs: Fields, prefix: string): void {
    const scope = new Scope(setting, program, inputs);
    for (const { id } of program.steps) {
      const step = fold.steps.get(prefix + id);
      if (step) scope.add(id, { ...step, output: outputOf(step, (output) => session.secrets.unmask(output)) });
    }
    for (const step of program.steps) {
      const { undo, nested, effect, optional } = step;
      const take = (path: string, item?: Item) => {
        const { status, output = null, children } = fold.steps.get(path) ?? {};
        if (status === "succeeded" && undo) {
          const variables = { ...item, output: setting.load(unmask(output)) };
          const args = scope.evaluate(undo.with ?? {}, optional, variables) as Fields;
          undos.push({ path, use: undo.use, args });
        } else if (nested && children) {
          const given = mapValues(scope.arguments(step, item), setting.load);
          visit(nested, withDefaults(nested.inputs, given), `${path}/`);
        } else if (status === "unknown")
          remaining.push({ step: path, reason: "it is not known whether it took effect" });
        else if (status === "succeeded" && effect !== "read")
          remaining.push({ step: path, reason: "it names no undo" });
      };
      const path = prefix + step.id;
      if (step.for_each === undefined) take(path);
      else if (fold.steps.get(path)?.children) {
        for (const [index, item] of scope.items(step).entries()) take(`${path}[${index}]`, { item, index });
      }
    }
  }

  visit(unmasked(session, plan), unmask(fold.job.inputs) as Fields, "");
  return { undos, remaining };
}
