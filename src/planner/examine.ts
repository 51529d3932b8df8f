import type { Catalog } from "../catalog/catalog.ts";
import type { Secrets } from "../drivers/secrets.ts";
import type { Fault } from "../errors.ts";
import { type Fields, isFields, own, toJson, type Value } from "../expression/value.ts";
import { checkPlan } from "../plan/check.ts";
import type { Doubt, PlanDefinition } from "../plan/plan.ts";
import { advise } from "./advice.ts";
import type { Drafted } from "./answer.ts";
import { droppedCalls, inventedIds, repeatedChanges, unusedValues } from "./doubts.ts";
import type { Task } from "./draft.ts";
import { placeholders } from "./grounding.ts";
import { literalsOf } from "./literals.ts";

const PLAIN_BRACKETS = 50;

/** Most drafts are a few calls and nothing else. Loading zod to confirm that would be a tenth of `ask`'s own time. */
function isPlain(plan: Fields): plan is Fields & PlanDefinition {
  const { steps, output, description = "", ...rest } = plan;
  const isCall = (step: Value) => {
    const { id, use, with: args = {}, ...more } = isFields(step) ? step : ({} as Fields);
    const named = typeof id === "string" && /^\w+$/.test(id) && typeof use === "string";
    return named && isFields(args) && Object.keys(more).length === 0;
  };
  const small = toJson(plan).split(/[{[]/).length < PLAIN_BRACKETS;
  const bare = typeof description === "string" && Object.keys(rest).length === 0;
  return small && bare && Array.isArray(steps) && steps.length > 0 && steps.every(isCall);
}

export interface Examined {
  definition?: PlanDefinition;
  faults: Fault[];
  doubts?: Doubt[];
}

/** The plan with the inputs at hand, and all that is wrong with it. */
export async function examine(
  catalog: Catalog,
  { plan, uses }: Drafted,
  task: Task,
  candidates: string[],
  secrets: Secrets,
): Promise<Examined> {
  const parsed = isPlain(plan) ? { definition: plan, faults: [] } : (await import("../plan/shapes.ts")).parsePlan(plan);
  if (!parsed.definition) return { faults: parsed.faults.map(({ path, ...fault }) => fault) };
  const inputs = { ...parsed.definition.inputs, ...task.inputs };
  const definition = { ...parsed.definition, inputs };
  const values = Object.fromEntries(Object.entries(task.values ?? {}).filter(([name]) => own(inputs, name)));
  // The values count as unknown, so that no fault quotes them to the model.
  const { faults } = checkPlan(definition, {
    lookup: catalog.get,
    ids: catalog.ids,
    values,
    piped: Object.keys(values),
  });
  for (const { id, use } of definition.steps.flatMap((step) => [step, { ...step, use: step.undo?.use }])) {
    const capability = catalog.get(use ?? "");
    if (capability && (capability.hidden || !catalog.isAvailable(capability))) {
      const why = capability.hidden ? "is not offered" : "needs a program that is not installed";
      faults.push({ place: `steps.${id}.use`, message: `\`${use}\` ${why}`, suggestion: "use a listed capability" });
    }
  }
  const advised = <T extends Fault>(all: T[]) =>
    all.map((fault) => advise(fault, definition.steps, candidates, catalog.get));
  if (faults.length > 0) return { faults: advised(faults) };

  const { request, earlier } = task;
  const said = `${request} ${earlier ?? ""}`;
  const literals = literalsOf(definition, catalog.get);
  const doubts = [
    ...inventedIds(definition, literals, said, catalog.get),
    ...droppedCalls(definition, uses, catalog.get),
    ...repeatedChanges(definition, catalog.get),
    // A follow-up may name a value in order to be rid of it.
    ...(earlier === undefined ? unusedValues(definition, secrets.redact(request)) : []),
  ];
  const invented = placeholders(literals, said);
  return { definition, faults: advised([...invented, ...(task.check?.(definition) ?? [])]), doubts: advised(doubts) };
}
