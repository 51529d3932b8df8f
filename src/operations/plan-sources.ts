// The four things that a plan can be made from: a definition, a plan file, a capability, and a stored plan.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { fileUses, isPlanPath, withAbsoluteUses } from "../catalog/plan-paths.ts";
import { BehestError, faultsError, faultsOf } from "../core/errors.ts";
import { type Fields, mapValues, own, toText, type Value } from "../core/value.ts";
import { asTemplate } from "../expression/template.ts";
import { expandPath } from "../home/paths.ts";
import { checkPlan } from "../plan/check.ts";
import { isRequired } from "../plan/inputs.ts";
import { definitionOf, type PlanDefinition, type Provenance } from "../plan/plan.ts";
import { occurrences } from "../planner/literals.ts";
import { isLocalPerson } from "../policy/roles.ts";
import { Secrets } from "../secrets/secrets.ts";
import { inputSource } from "../sources/source.ts";
import type { StoredPlan } from "../store/plans.ts";
import { checkAndMask, findPlan, type NewPlanOptions } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { requireCapability } from "./find-capability.ts";
import { contextOfPlan } from "./plan-context.ts";
import { refuseMarks } from "./refuse-marks.ts";

/** Checks the shape of a definition that came from outside. With a wrong shape, its other faults are reported too. */
export async function parseDefinition({ catalog, home }: Context, data: unknown): Promise<PlanDefinition> {
  const { parsePlan, withoutMalformedOptions } = await import("../plan/plan-schema.ts");
  const { definition, faults } = parsePlan(data);
  if (definition) return definition;
  const readable = withoutMalformedOptions(data);
  const otherFaults = readable ? checkPlan(readable, { lookup: catalog.get, ids: catalog.ids }).faults : [];
  throw faultsError("The plan", [...faults, ...new Secrets(home).mask(otherFaults)]);
}

/** Whether a reference is the path of a plan file. Others than a local person send definitions, and never a path. */
export function isPlanFile({ actor, catalog, cwd }: Context, reference: string): boolean {
  if (!isLocalPerson(actor) || !/[./]/.test(reference) || (!isPlanPath(reference) && catalog.get(reference)))
    return false;
  return /^\.|\/|\.(ya?ml|json)$/i.test(reference) || existsSync(expandPath(reference, cwd));
}

async function planFromFile(caller: Context, file: string, options: NewPlanOptions): Promise<StoredPlan> {
  const { isProjectFile, locateFaults, readPlanFile, withUsedFiles } = await import("./plan-files.ts");
  const { data } = await readPlanFile(file);
  refuseMarks(data);
  const context = await withUsedFiles(caller, fileUses(data), { from: file, planFolder: dirname(file) });
  const provenance: Provenance = { planner: "author", ...(isProjectFile(caller, file) && { from_project: true }) };
  try {
    return checkAndMask(context, await parseDefinition(context, data), { ...options, provenance });
  } catch (error) {
    const faults = faultsOf(error);
    throw faults ? faultsError("The plan", await locateFaults(context, file, faults)) : error;
  }
}

/** A definition has no file, so its paths start at the working folder. Only a local person has behest read a file. */
async function planFromDefinition(caller: Context, written: unknown, options: NewPlanOptions): Promise<StoredPlan> {
  const [use] = fileUses(written);
  if (!use) return checkAndMask(caller, await parseDefinition(caller, written), options);
  if (!isLocalPerson(caller.actor)) {
    throw new BehestError("denied", `Only a person on this machine can have a plan use a file, such as ${use.file}.`, {
      suggestion: "Use a named plan, `workflow.NAME`, or write its steps into this plan.",
    });
  }
  const { withUsedFiles } = await import("./plan-files.ts");
  const data = withAbsoluteUses(written, caller.cwd);
  const context = await withUsedFiles(caller, fileUses(data), { planFolder: caller.cwd });
  return checkAndMask(context, await parseDefinition(context, data), options);
}

/** Whether a title names an input's old value, which a new one has replaced. */
function describesOtherValue(title: string, old: Value | undefined, value: Value): boolean {
  if (old === undefined || old === "" || toText(old) === toText(value)) return false;
  return occurrences(toText(old), title, "i") > 0;
}

/** A plan of one call. A required input that has no value yet becomes an input of the plan. */
function planFromCapability(context: Context, id: string, given: Fields = {}): StoredPlan {
  const { description: summary, inputs: declared } = requireCapability(context.catalog, id);
  // A plan that was saved as "the last 5 commits" is not that when it is called with another number.
  const changesDescribedValue = Object.entries(given).some(([name, value]) =>
    describesOtherValue(summary, own(declared, name)?.default, value),
  );
  const description = changesDescribedValue || summary === "" ? undefined : summary;
  const wanted = Object.entries(declared).filter(([name, input]) => isRequired(input) || Object.hasOwn(given, name));
  const inputs = Object.fromEntries(wanted);
  const step = {
    id: id.split(".").at(-1) as string,
    use: id,
    with: mapValues(inputs, (_, name) => asTemplate(inputSource(name))),
  };
  return checkAndMask(context, { description, inputs, steps: [step] }, { inputs: given });
}

/** A stored plan, checked again as a new one. */
async function planFromStored(caller: Context, reference: string, given: Fields = {}): Promise<StoredPlan> {
  const secrets = new Secrets(caller.home);
  const parent = secrets.unmask(findPlan(caller, reference, { toRun: true }));
  const { model, doubts, from_project, undoes_job, piped, cwd, values, inputs } = parent;
  const context = await contextOfPlan(caller, parent);
  const changesRequestedValue = Object.entries(given).some(([name, value]) =>
    describesOtherValue(parent.request ?? "", own(values, name) ?? own(inputs, name)?.default, value),
  );
  const request = changesRequestedValue ? undefined : parent.request;
  const planner = parent.planner === "direct" ? "author" : parent.planner;
  const provenance = { planner, request, model, doubts, from_project, undoes_job, parent: parent.id };
  return checkAndMask({ ...context, cwd }, definitionOf(parent), {
    inputs: { ...values, ...given },
    piped,
    provenance,
    secrets,
  });
}

/** A new plan, checked and not yet stored. */
export async function planFrom(
  context: Context,
  source: unknown,
  options: Omit<NewPlanOptions, "provenance">,
): Promise<StoredPlan> {
  if (typeof source !== "string") return planFromDefinition(context, source, options);
  if (isPlanFile(context, source)) return planFromFile(context, expandPath(source, context.cwd), options);
  if (source.includes(".")) return planFromCapability(context, source, options.inputs);
  return planFromStored(context, source, options.inputs);
}
