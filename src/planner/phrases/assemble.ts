import { toJson } from "../../core/value.ts";
import { escapeTemplate } from "../../expression/template.ts";
import type { PlanDefinition } from "../../plan/plan.ts";
import type { StepDefinition } from "../../plan/step.ts";
import type { RequestPart } from "./clauses.ts";
import { isPiped, type Piped, type Reading, type StepLink } from "./reading.ts";

const expression = (source: string): string => `\${{ ${source} }}`;
const access = (field: string): string => (/^[a-z_]\w*$/i.test(field) ? `.${field}` : `[${toJson(field)}]`);

/** Reads run side by side. A change waits for all that was said before it, and all that is said after waits for it. */
export function assemble(parts: RequestPart[], piped?: Piped): PlanDefinition {
  const steps: StepDefinition[] = [];
  const ids = new Map<Reading, string>();
  const consumed = new Set<string>();
  let barrier: string[] = [];

  function add(reading: Reading): string {
    const known = ids.get(reading);
    if (known) return known;
    const step: StepDefinition = { id: "", use: reading.capability.id };
    const args = escapeTemplate({ ...reading.args });
    const sources: string[] = [];
    const refer = ({ from, field, spread }: StepLink): string => {
      if (isPiped(from)) return "inputs.stdin";
      const source = add(from);
      sources.push(source);
      if (!field || spread) consumed.add(source);
      const output = `steps.${source}.output`;
      if (spread === "each") step.for_each = expression(output);
      if (!field) return output;
      return spread === "all"
        ? `${output}.map(row => row${access(field)})`
        : (spread ? "item" : output) + access(field);
    };
    for (const [name, link] of Object.entries(reading.links)) args[name] = expression(refer(link));
    if (Object.keys(args).length > 0) step.with = args;
    const needs = barrier.filter((id) => !sources.includes(id));
    if (needs.length > 0) step.needs = needs;

    const name = (reading.capability.id.split(".").at(-1) as string)
      .replace(/\W/g, "_")
      .replace(/^(?![a-z])/i, "step_");
    step.id = name;
    for (let count = 2; steps.some(({ id }) => id === step.id); count++) step.id = `${name}_${count}`;
    steps.push(step);
    ids.set(reading, step.id);
    return step.id;
  }

  let latest: string[] = [];
  for (const { reading, waits } of parts) {
    const changes = reading.capability.effect !== "read";
    if ((waits || changes) && latest.length > 0) [barrier, latest] = [latest, []];
    latest.push(add(reading));
    if (changes) [barrier, latest] = [latest, []];
  }
  const results = parts.map(({ reading }) => add(reading)).filter((id) => !consumed.has(id));
  return {
    ...(piped && { inputs: { stdin: piped.schema } }),
    steps,
    ...(results.length > 1 && {
      output: Object.fromEntries(results.map((id) => [id, expression(`steps.${id}.output`)])),
    }),
  };
}
