import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { BehestError, faultsError } from "../core/errors.ts";
import { didYouMean } from "../core/suggest.ts";
import { type Fields, mapValues, toJson } from "../core/value.ts";
import { escapeTemplate } from "../expression/template.ts";
import { expandPath } from "../home/paths.ts";
import { completeArguments, missingInputs, withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import { checkPlan, undeclaredFields } from "../plan/check.ts";
import { gravest } from "../plan/effect.ts";
import { isVersionOf } from "../plan/format-1-library.ts";
import { definitionOf, type Plan, type PlanDefinition, type Provenance } from "../plan/plan.ts";
import { readablePlan } from "../policy/ownership.ts";
import { alreadyMasked, type Masked, withMasked } from "../secrets/masked.ts";
import { Secrets } from "../secrets/secrets.ts";
import { newId } from "../store/ids.ts";
import { insertPlan, type StoredPlan } from "../store/plans.ts";
import type { Context } from "./context.ts";
import { noSuchCapability, requireCapability } from "./find-capability.ts";
import { learnCredentials, maskProgram } from "./mask-plan.ts";

export interface NewPlanOptions {
  inputs?: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
  provenance?: Provenance;
  /** The `Secrets` that unmasked the earlier plan or job that this plan comes from, and so knows its credentials. */
  secrets?: Secrets;
}

/** The stored plan that a reference stands for, if the caller may read it. */
export function findPlan(context: Context, reference: string, options?: { toRun: boolean }): StoredPlan {
  try {
    return readablePlan(context, reference, options);
  } catch (error) {
    const suggestion = namedPlanAdvice(context, reference);
    if (!suggestion) throw error;
    throw new BehestError("resource_not_found", `No stored plan has the id ${reference}.`, { suggestion });
  }
}

/** A word that is no id is most likely the name of a saved plan. */
function namedPlanAdvice({ catalog, actor }: Context, reference: string): string | undefined {
  const id = `workflow.${reference}`;
  if (catalog.get(id)) return `The named plan is \`${id}\`.`;
  if (actor.agent || /^([\da-f]*|last)$/i.test(reference)) return undefined;
  const named = catalog.summaries("workflow").map((summary) => summary.id);
  return catalog.trustAdvice ?? didYouMean(id, named);
}

function isJson(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value !== "object" || value === null) return typeof value !== "function" && typeof value !== "symbol";
  return / (Object|Array)\]/.test(Object.prototype.toString.call(value)) && Object.values(value).every(isJson);
}

/** A library's caller can pass anything. Once stored, NaN would be null and a Date or a Map an empty object. */
function refuseNonJson(values: Fields): void {
  const faults = Object.keys(values)
    .filter((name) => !isJson(values[name]))
    .map((place) => ({
      place,
      message: "is not JSON",
      suggestion: "give text, finite numbers, lists and plain objects",
    }));
  if (faults.length > 0) throw faultsError("The input", faults);
}

/** Checks a definition, and makes it a plan that is fit to store. It throws all the plan's faults at once. */
export function checkAndMask(context: Context, definition: PlanDefinition, options: NewPlanOptions = {}): StoredPlan {
  const { catalog, cwd, actor } = context;
  const { inputs: values = {}, piped, provenance = { planner: "author" } } = options;
  refuseNonJson(values);
  const { secrets = new Secrets(context.home) } = options;
  // An agent must not hide a part of a command from its reviewer by calling that a credential.
  const forActions = actor.agent ? new Secrets(context.home) : secrets;
  let missesCapability = false;
  const lookup = (id: string) => {
    missesCapability ||= !catalog.get(id);
    return catalog.get(id);
  };
  const environment = { lookup, ids: catalog.ids, mask: (args: Fields) => forActions.mask(args) };
  const { program, hashes, faults } = checkPlan(definition, { ...environment, values, piped });
  if (missesCapability && catalog.trustAdvice) faults.unshift({ place: "", message: catalog.trustAdvice });
  const capabilities = mapValues(hashes, (_, id) => catalog.get(id));
  learnCredentials(secrets, { program, capabilities, values, piped, request: provenance.request });
  if (faults.length > 0)
    throw faultsError(provenance.planner === "direct" ? "The call" : "The plan", secrets.mask(faults));

  const effect = program.steps.reduce((worst, step) => gravest(worst, step.effect), gravest());
  const { request, planner } = provenance;
  const undeclared = planner === "direct" ? [] : undeclaredFields(definition, { lookup, values, piped });
  // A model's draft has these among its doubts already.
  const allDoubts = [...undeclared, ...(provenance.doubts ?? [])].map(({ suggestion, ...doubt }) => doubt);
  const doubts = [...new Map(allDoubts.map((doubt) => [doubt.place + doubt.message, doubt])).values()];
  const usesProjectPlan = Object.values(capabilities).some((used) => used?.steps && used.origin.layer === "project");
  const written = {
    description: secrets.mask(definition.description),
    ...provenance,
    ...(usesProjectPlan && { from_project: true as const }),
    ...(request !== undefined && { request: secrets.mask(request) }),
    ...(doubts.length > 0 && { doubts: doubts.map((doubt) => ({ ...doubt, message: secrets.redact(doubt.message) })) }),
    ...maskProgram(program, secrets, forActions),
    values: secrets.mask(values),
  };
  const bounds = actor.agent && { root: context.root };
  const created_at = new Date().toISOString();
  return alreadyMasked<Plan>({ id: newId(), ...written, piped, effect, hashes, cwd, actor, ...bounds, created_at });
}

/** The one-step plan of a direct call. The same call has the same id, so that an approval of it finds it again. */
export function directPlan(context: Context, id: string, args: Fields): StoredPlan {
  refuseNonJson(args);
  completeArguments(id, requireCapability(context.catalog, id).inputs, args);
  const steps = [{ id: "call", use: id, with: escapeTemplate(args) as Fields }];
  const draft = checkAndMask(context, { description: id, steps }, { provenance: { planner: "direct" } });
  const call = toJson([draft.steps, draft.hashes, draft.cwd, draft.actor]);
  const callId = createHash("sha256").update(call).digest("hex").slice(0, 16);
  const plan = withMasked<Plan>(draft, alreadyMasked({ id: callId }));
  insertPlan(context.home.db, plan);
  return plan;
}

/** The capabilities that have changed or gone since a plan was checked. */
export const staleCapabilities = ({ catalog }: Context, { hashes }: Plan): string[] =>
  Object.entries(hashes).flatMap(([id, hash]) => (isVersionOf(catalog.get(id), hash) ? [] : id));

/** The capabilities that a plan uses, if each still takes, gives and does what it did when the plan was checked. */
export function capabilitiesOf(context: Context, plan: Plan): Record<string, Capability> {
  const changed = staleCapabilities(context, plan);
  const switchedOff = changed.find((id) => !context.catalog.isEnabled(id));
  if (switchedOff) {
    const { message, suggestion } = noSuchCapability(context.catalog, switchedOff);
    throw new BehestError("validation_error", message, { suggestion, data: { plan } });
  }
  if (changed.length > 0) {
    throw new BehestError(
      "validation_error",
      `The plan is stale: ${changed.join(", ")} changed after it was checked.`,
      {
        suggestion: context.catalog.trustAdvice ?? `Check it again as a new plan with \`behest plan ${plan.id}\`.`,
        data: { plan },
      },
    );
  }
  return Object.fromEntries(Object.keys(plan.hashes).map((id) => [id, context.catalog.get(id) as Capability]));
}

/** Other inputs can change a step's effect or address, so the plan is checked again with them. */
export function withInputs(context: Context, plan: StoredPlan, given: Fields = {}): StoredPlan {
  if (Object.keys(given).length === 0) return plan;
  refuseNonJson(given);
  const secrets = new Secrets(context.home);
  const values = secrets.unmask(plan.values) as Fields;
  const inputs = { ...values, ...given };
  if (isDeepStrictEqual(inputs, values)) return plan;
  const checked = checkAndMask(context, secrets.unmask(definitionOf(plan)), { inputs, piped: plan.piped, secrets });
  return withMasked<Plan>(
    plan,
    alreadyMasked({ steps: checked.steps, effect: checked.effect, values: checked.values }),
  );
}

/** The inputs of a job of this plan. It throws if one that is required has no value. */
export function inputsToRun({ inputs, values }: StoredPlan): Masked<Fields> {
  const missing = missingInputs(inputs, values);
  if (missing.length === 0) return alreadyMasked(withDefaults(inputs, values));
  throw faultsError(
    "The plan's input",
    missing.map((fault) => ({ ...fault, suggestion: `add --input ${fault.place}=…` })),
  );
}

/** The absolute path of a folder to run in. It throws if there is no such folder. */
export function existingFolder(context: Context, path: string): string {
  const folder = expandPath(path, context.cwd);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new BehestError("invalid_argument", `There is no folder ${folder} to run in.`, {
    suggestion: "Name one with --cwd.",
  });
}
