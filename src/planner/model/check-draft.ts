import type { Catalog } from "../../catalog/catalog.ts";
import type { Fault } from "../../core/errors.ts";
import { own } from "../../core/value.ts";
import { checkPlan } from "../../plan/check.ts";
import type { Doubt, PlanDefinition } from "../../plan/plan.ts";
import { parsePlan } from "../../plan/plan-schema.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { literalsOf } from "../literals.ts";
import { withRelativeDays } from "../relative-time.ts";
import { advise } from "./advice.ts";
import { droppedCalls, frozenTimes, inventedIds, repeatedChanges, unusedValues } from "./doubts.ts";
import type { Drafted } from "./parse-reply.ts";
import { placeholders } from "./placeholders.ts";
import type { DraftTask } from "./task.ts";

export interface DraftCheck {
  definition?: PlanDefinition;
  faults: Fault[];
  doubts?: Doubt[];
}

/** The plan with the inputs at hand, and all that is wrong with it. */
export function checkDraft(
  catalog: Catalog,
  { plan, uses }: Drafted,
  task: DraftTask,
  candidates: string[],
  secrets: Secrets,
): DraftCheck {
  const parsed = parsePlan(plan);
  if (!parsed.definition) return { faults: parsed.faults.map(({ path, ...fault }) => fault) };
  const inputs = { ...parsed.definition.inputs, ...task.inputs };
  const { request, earlier } = task;
  const said = `${request} ${earlier ?? ""}`;
  const definition = withRelativeDays({ ...parsed.definition, inputs }, said, new Date(), catalog.get);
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

  const literals = literalsOf(definition, catalog.get);
  const doubts = [
    ...inventedIds(definition, literals, said, catalog.get),
    ...frozenTimes(literals, said),
    ...droppedCalls(definition, uses, catalog.get),
    ...repeatedChanges(definition, catalog.get),
    // A follow-up may name a value in order to be rid of it.
    ...(earlier === undefined ? unusedValues(definition, secrets.redact(request)) : []),
  ];
  const invented = placeholders(literals, said);
  return { definition, faults: advised([...invented, ...(task.check?.(definition) ?? [])]), doubts: advised(doubts) };
}
