// Turns the calls that a request's clauses were read as into the steps of a plan.

import { mapValues, toJson } from "../../core/value.ts";
import { asTemplate, escapeTemplate } from "../../expression/template.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import type { StepDefinition } from "../../plan/step.ts";
import type { RequestPart } from "./clauses.ts";
import { isPiped, type Piped, type Reading, type StepLink } from "./reading.ts";

const fieldAccess = (field: string): string => (/^[a-z_]\w*$/i.test(field) ? `.${field}` : `[${toJson(field)}]`);

/** The expression by which an input reads a link, given the one for the whole output. */
function linkSource({ field, spread, isJoined, lacksLineEnd }: StepLink, output: string): string {
  if (isJoined) return `${output}.map(line => line + "\\n").join("")`;
  if (lacksLineEnd) return `${output} && ${output} + "\\n"`;
  if (!field) return output;
  if (spread === "all") return `${output}.map(row => row${fieldAccess(field)})`;
  return (spread === "each" ? "item" : output) + fieldAccess(field);
}

/** The last part of the capability's id, with a number if another step has that name. */
function stepIdFor({ capability }: Reading, steps: StepDefinition[]): string {
  const lastPart = capability.id.split(".").at(-1) as string;
  const name = lastPart.replace(/\W/g, "_").replace(/^(?![a-z])/i, "step_");
  let id = name;
  for (let count = 2; steps.some((step) => step.id === id); count++) id = `${name}_${count}`;
  return id;
}

/** Reads run side by side. A change waits for all that was said before it, and all that is said after waits for it. */
export function assemble(parts: RequestPart[], piped?: Piped): PlanDefinition {
  const steps: StepDefinition[] = [];
  const stepOf = new Map<Reading, StepDefinition>();
  /** The steps whose whole output another step takes. It is not also shown. */
  const consumed = new Set<string>();
  /** The steps that a new one has to wait for, and those that were added since. */
  let previousStage: string[] = [];
  let currentStage: string[] = [];

  /** Adds a call's step, after those of the calls that it reads. */
  function addStep(reading: Reading): StepDefinition {
    const known = stepOf.get(reading);
    if (known) return known;
    const step: StepDefinition = { id: "", use: reading.capability.id };
    const args = { ...escapeTemplate(reading.args), ...mapValues(reading.expressions, asTemplate) };
    const sourceIds: string[] = [];
    for (const [name, link] of Object.entries(reading.links)) {
      if (isPiped(link.from)) {
        args[name] = asTemplate(linkSource(link, "inputs.stdin"));
        continue;
      }
      const source = addStep(link.from);
      const output = `steps.${source.id}.output`;
      args[name] = asTemplate(linkSource(link, output));
      sourceIds.push(source.id);
      if (!link.field || link.spread) consumed.add(source.id);
      if (link.spread === "each") step.for_each = asTemplate(output);
      const { exactArgs } = link.from;
      if (link.spread && Object.keys(exactArgs).length > 0) source.with = { ...source.with, ...exactArgs };
    }
    if (Object.keys(args).length > 0) step.with = args;
    const after = previousStage.filter((id) => !sourceIds.includes(id));
    if (after.length > 0) step.after = after;

    step.id = stepIdFor(reading, steps);
    steps.push(step);
    stepOf.set(reading, step);
    return step;
  }

  function startStage(): void {
    if (currentStage.length === 0) return;
    previousStage = currentStage;
    currentStage = [];
  }

  for (const { reading, waits } of parts) {
    const isChange = reading.capability.effect !== "read";
    if (waits || isChange) startStage();
    currentStage.push(addStep(reading).id);
    if (isChange) startStage();
  }
  const results = parts.map(({ reading }) => addStep(reading).id).filter((id) => !consumed.has(id));
  const output = Object.fromEntries(results.map((id) => [id, asTemplate(`steps.${id}.output`)]));
  return { ...(piped && { inputs: { stdin: piped.schema } }), steps, ...(results.length > 1 && { output }) };
}
