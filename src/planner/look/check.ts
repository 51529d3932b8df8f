// Checks a draft against the files that it reads. What is certainly wrong is a fault. What only the start of a large
// file lacks is a doubt, since the rest may have it.

import { looseName } from "../../builtins/data/rows.ts";
import type { Fault } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { suggest } from "../../core/suggest.ts";
import { own, toJson } from "../../core/value.ts";
import { hasExpression } from "../../expression/template.ts";
import { typeOf } from "../../expression/types.ts";
import { additionalFieldsOf, itemsOf, present } from "../../expression/variants.ts";
import type { Capability, Lookup } from "../../plan/capability.ts";
import { type CheckOptions, checkPlan } from "../../plan/check.ts";
import type { StepContext } from "../../plan/check-state.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import type { Step } from "../../plan/step.ts";
import { MISSING } from "./bounds.ts";
import type { Look } from "./index.ts";
import { type Findings, StepFiles } from "./step-files.ts";

/** These give back some of the rows that they are given. */
const KEEPS_ROWS = /^data\.(sort|top|last|filter)$/;
const READS_ITS_PATH = /^(fs\.(list|find|sizes|read|head|tail|checksum)|text\.(search|files|occurrences|count))$/;
const TESTS_FOR_ABSENCE = /\?[?.]|\|\||&&| \? |!\w|\b(if|typeof|undefined|null|attempt)\b/;

/** What is wrong with a column's name, by the rules of the `data.*` steps: case and spacing may differ, and `a.b` goes into a. */
function columnFault(rows: Schema, name: string): Omit<Fault, "place"> | undefined {
  const objects = present(rows).flatMap((variant) =>
    variant.type === "array" ? present(itemsOf(variant)) : [variant],
  );
  if (objects.some((object) => object.type !== "object" || additionalFieldsOf(object))) return undefined;
  const names = objects.flatMap(({ properties = {} }) => Object.keys(properties));
  const wanted = [name, name.split(/[.[]/)[0] ?? ""].map(looseName);
  if (names.some((known) => wanted.includes(looseName(known)))) return undefined;
  return { message: `there is no field \`${name}\``, suggestion: suggest(name, names) };
}

function columnFaults({ inputs }: Capability, step: Step, rows: Schema): Fault[] {
  return Object.entries(step.with ?? {}).flatMap(([input, name]) => {
    const isColumn = own(inputs, input)?.format === "field" && typeof name === "string" && !hasExpression(name);
    const fault = isColumn && columnFault(rows, name);
    return fault ? { place: `steps.${step.id}.with.${input}`, ...fault } : [];
  });
}

/** The plan's faults, if its steps give these types. */
function faultsWith(outputs: Map<string, Schema>, definition: PlanDefinition, options: CheckOptions): Fault[] {
  const found: Fault[] = [];
  const outputOf = (capability: Capability, { step, scope }: StepContext) => {
    const { builtin = "" } = capability;
    const given = builtin === "data.get" ? step.with?.value : step.with?.rows;
    if (!builtin.startsWith("data.") || given === undefined) return outputs.get(step.id);
    const rows = typeOf(given, scope).type;
    found.push(...columnFaults(capability, step, rows));
    return KEEPS_ROWS.test(builtin) && present(rows).every(({ type }) => type === "array") ? rows : undefined;
  };
  const { faults } = checkPlan(definition, { ...options, outputOf });
  return [...found, ...faults];
}

/** `steps` are those of the definition, which has passed its ordinary check. */
export async function checkAgainstFiles(
  look: Look,
  definition: PlanDefinition,
  steps: Step[],
  options: CheckOptions,
): Promise<Findings> {
  const files = new StepFiles(look, steps, options.lookup);
  const mayAllowForAbsence = TESTS_FOR_ABSENCE.test(toJson([definition.steps, definition.output ?? ""]));
  const certain = new Map<string, Schema>();
  const likely = new Map<string, Schema>();
  for (const step of steps) {
    const builtin = options.lookup(step.use ?? "")?.builtin;
    const dataset = builtin === "data.read" ? await files.readBy(step) : undefined;
    // A table has all its columns in every row, but a plan may rightly allow for a key that a document lacks.
    const isCertain = dataset?.columns !== undefined || (dataset?.isWhole && !mayAllowForAbsence);
    if (dataset) (isCertain ? certain : likely).set(step.id, dataset.shape);
    const result = builtin === "query.run" && (await (await import("./check-sql.ts")).checkQuery(files, step));
    if (result) certain.set(step.id, result);
  }
  const faults = [...files.faults, ...faultsWith(certain, definition, options)];
  const isOpen = faults.length === 0 && likely.size > 0;
  const unproven = isOpen ? faultsWith(new Map([...certain, ...likely]), definition, options) : [];
  const doubts = [...files.doubts, ...unproven].map(({ place, message, suggestion }) => ({
    place,
    message: `${message.replace(/[.?]$/, "")}, as far as the data was looked at`,
    suggestion: `${suggestion?.replace(/[.?]$/, "") ?? "correct it"}, or keep it if other records may differ`,
  }));
  return { faults: [...new Map(faults.map((fault) => [toJson(fault), fault])).values()], doubts };
}

/** The paths that a read would fail on, if the request does not give them. One that it gives may be there by the run. */
export function inventedPaths(look: Look, steps: Step[], lookup: Lookup, said: string): Fault[] {
  const files = new StepFiles(look, steps, lookup);
  return steps.flatMap((step) => {
    const { path } = step.with ?? {};
    const mustExist = READS_ITS_PATH.test(step.use ?? "") && step.if === undefined && step.on_error !== "continue";
    if (!mustExist || typeof path !== "string" || hasExpression(path) || said.includes(path)) return [];
    const place = look.bounds.find(path);
    if (!("obstacle" in place) || place.obstacle !== MISSING || files.mayChangeBefore(step, path)) return [];
    const suggestion = "give a file or folder that is there, and any pattern as `glob`";
    return { place: `steps.${step.id}.with.path`, message: `\`${path}\` does not exist`, suggestion };
  });
}
