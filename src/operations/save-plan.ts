// Keeps a stored plan as the capability `workflow.NAME`.

import { existsSync } from "node:fs";
import { parseDocument } from "yaml";
import { BehestError } from "../core/errors.ts";
import { type Fields, own, toJson, toText } from "../core/value.ts";
import { toYaml } from "../home/documents.ts";
import { readText, writePrivate } from "../home/files.ts";
import { type Capability, NAME } from "../plan/capability.ts";
import type { Plan, PlanDefinition } from "../plan/plan.ts";
import { occurrences, standalone } from "../planner/literals.ts";
import { argumentsOfLoneCall, toNamedPlan } from "../planner/named-plan.ts";
import { findStoredMark } from "../secrets/marks.ts";
import { findPlan } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { refuseMarks } from "./plan-sources.ts";
import type { PlansInputs } from "./table/plans.ts";

const isJsonFile = (file: string): boolean => /\.json$/i.test(file);

/** The comment also tells the file from one of the first release, in which `needs` gave order alone. */
const toFileText = (file: string, definition: PlanDefinition, plan: Plan): string =>
  isJsonFile(file) ? toJson(definition, 2) : `# Saved from plan ${plan.id}.\n${toYaml(definition)}`;

/** The named plan's file with other defaults. Its steps and its comments stay as they are. */
function withDefaults(existing: Capability, file: string, values: Fields, plan: Plan): string {
  const { description, examples, inputs, steps = [], returns: output } = existing;
  const isOwnFile = existing.origin.file === file;
  const text = isOwnFile ? readText(file) : toFileText(file, { description, examples, inputs, steps, output }, plan);
  const document = parseDocument(text);
  for (const [name, value] of Object.entries(values)) {
    document.setIn(["inputs", name, "default"], value);
    // "The last 5 commits" must not go on describing a plan that now gives 2.
    const old = toText(own(inputs, name)?.default ?? "");
    const exampleTexts = (examples ?? []).map((_, at) => ["examples", at]);
    for (const path of old ? [["description"], ...exampleTexts] : []) {
      const wording = document.getIn(path);
      if (typeof wording !== "string" || occurrences(old, wording) !== 1) continue;
      const reworded = wording.replace(standalone([old]), () => toText(value));
      document.setIn(path, reworded);
    }
  }
  return isJsonFile(file) ? toJson(document.toJS(), 2) : document.toString({ lineWidth: 0 });
}

/** A secret is never written to the file, so an input that held one has to be given on each call. */
function withoutSecretDefaults(definition: PlanDefinition): PlanDefinition {
  for (const input of Object.values(definition.inputs ?? {})) {
    if (findStoredMark(toJson(input.default))) delete input.default;
  }
  refuseMarks(definition);
  return definition;
}

export function savePlan(context: Context, { id: reference, name, overwrite }: PlansInputs["save"]) {
  const { catalog, home } = context;
  if (!NAME.test(name)) {
    throw new BehestError("invalid_argument", `\`${name}\` is not a name.`, {
      suggestion: "Use letters, digits, _ and -.",
    });
  }
  const id = `workflow.${name}`;
  const plan = findPlan(context, reference);
  const existing = catalog.get(id);
  const isUsersOwn = existing?.origin.layer === "user" && existing.origin.file.startsWith(home.file("plans"));
  const file = isUsersOwn ? existing.origin.file : home.file("plans", `${name}.yaml`);

  // Saved as it stands, a plan that calls this name would call itself, and the steps that it meant would be lost.
  const callsItself = existing?.steps !== undefined && Object.hasOwn(plan.hashes, id);
  const newDefaults = callsItself ? argumentsOfLoneCall(plan, id) : undefined;
  if (callsItself && !newDefaults) {
    throw new BehestError("invalid_argument", `Plan ${plan.id} calls ${id}, so under that name it would call itself.`, {
      suggestion: "Choose another name.",
    });
  }
  if (!overwrite && (existing || existsSync(file))) {
    const message = existsSync(file) ? `${file} exists.` : `There is already a ${existing?.origin.layer} plan ${id}.`;
    const question = newDefaults ? `Make these values the defaults of ${id}?` : `Replace ${id}?`;
    throw new BehestError("invalid_argument", message, {
      suggestion: `Choose another name, or add --overwrite to ${newDefaults ? "change its defaults" : "replace it"}.`,
      data: { question },
    });
  }

  if (existing && newDefaults) {
    refuseMarks(newDefaults);
    writePrivate(file, withDefaults(existing, file, newDefaults, plan));
    return { id, file, inputs: Object.keys(existing.inputs) };
  }
  const definition = withoutSecretDefaults(toNamedPlan(plan, catalog.get));
  writePrivate(file, toFileText(file, definition, plan));
  return { id, file, inputs: Object.keys(definition.inputs ?? {}) };
}
