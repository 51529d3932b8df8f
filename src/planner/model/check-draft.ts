import type { Catalog } from "../../catalog/catalog.ts";
import { type Fault, toBehestError } from "../../core/errors.ts";
import { own } from "../../core/value.ts";
import { checkPlan, undeclaredFields } from "../../plan/check.ts";
import type { Doubt, PlanDefinition } from "../../plan/plan.ts";
import { parsePlan } from "../../plan/plan-schema.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { literalsOf } from "../literals.ts";
import { checkAgainstFiles, inventedPaths } from "../look/check.ts";
import { withRelativeDays } from "../relative-time.ts";
import { advise } from "./advice.ts";
import {
  droppedCalls,
  frozenTimes,
  inventedIds,
  missingSchedule,
  repeatedChanges,
  unusedPlaces,
  unusedValues,
} from "./doubts.ts";
import type { Drafted } from "./parse-reply.ts";
import { placeholders } from "./placeholders.ts";
import type { DraftTask } from "./task.ts";

export interface DraftCheck {
  definition?: PlanDefinition;
  faults: Fault[];
  doubts?: Doubt[];
  /** The faults are names that the files lack, which no other form of plan would mend. */
  contradictsFiles?: boolean;
}

async function cronFaults(schedule: string | undefined, { checkCron }: DraftTask): Promise<Fault[]> {
  try {
    if (schedule !== undefined) await checkCron?.(schedule);
    return [];
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    return [{ place: "schedule", message: message.replace(/\.$/, ""), suggestion }];
  }
}

/** The plan with the inputs at hand, and all that is wrong with it. */
export async function checkDraft(
  catalog: Catalog,
  { plan, uses, schedule }: Drafted,
  task: DraftTask,
  candidates: string[],
  secrets: Secrets,
): Promise<DraftCheck> {
  const parsed = parsePlan(plan);
  if (!parsed.definition) return { faults: parsed.faults.map(({ path, ...fault }) => fault) };
  const inputs = { ...parsed.definition.inputs, ...task.inputs };
  const { request, earlier } = task;
  const said = `${request} ${earlier ?? ""}`;
  const definition = withRelativeDays({ ...parsed.definition, inputs }, said, new Date(), catalog.get);
  const values = Object.fromEntries(Object.entries(task.values ?? {}).filter(([name]) => own(inputs, name)));
  // The values count as unknown, so that no fault quotes them to the model.
  const options = { lookup: catalog.get, ids: catalog.ids, values, piped: Object.keys(values) };
  const { program, faults } = checkPlan(definition, options);
  faults.push(...(await cronFaults(schedule, task)));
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

  const againstFiles = task.look && (await checkAgainstFiles(task.look, definition, program.steps, options));
  if (againstFiles?.faults.length) return { faults: againstFiles.faults, contradictsFiles: true };

  const literals = literalsOf(definition, catalog.get);
  const exists = (path: string) => task.look?.sights.some(({ target }) => target.endsWith(path)) === true;
  // A follow-up may name a value in order to be rid of it.
  const asked = earlier === undefined ? secrets.redact(request) : "";
  const doubts = [
    ...undeclaredFields(definition, options),
    ...(schedule === undefined ? missingSchedule(request) : []),
    ...inventedIds(definition, literals, said, catalog.get),
    ...frozenTimes(literals, said),
    ...droppedCalls(definition, uses, catalog.get),
    ...repeatedChanges(definition, catalog.get),
    ...unusedValues(definition, asked, exists),
    ...unusedPlaces(definition, asked, task.look?.named ?? [], catalog.get),
  ];
  const invented = placeholders(literals, said);
  if (task.look && invented.length === 0) invented.push(...inventedPaths(task.look, program.steps, catalog.get, said));
  return {
    definition,
    faults: advised([...invented, ...(task.check?.(definition) ?? [])]),
    doubts: [...advised(doubts), ...(againstFiles?.doubts ?? [])],
  };
}
