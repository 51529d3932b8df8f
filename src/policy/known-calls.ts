import { type Fields, mapValues, own, type Value } from "../core/value.ts";
import { references, render } from "../expression/template.ts";
import { withDefaults } from "../plan/arguments.ts";
import type { Capability } from "../plan/capability.ts";
import type { Program, Step } from "../plan/step.ts";

/** A job that is about to start, with its true values. */
export interface PendingJob {
  program: Program;
  capabilities: Record<string, Capability | undefined>;
  inputs: Fields;
  now: number;
}

/** A call with those of its arguments that are known before the job starts. */
export interface KnownCall {
  capability: Capability;
  args: Fields;
}

interface KnownNames {
  inputs: Fields;
  item?: Value;
}

/** The value of a template that reads only names which are known. One that fails is left for its step to report. */
function knownValue(template: Value, names: KnownNames, now: number): Value | undefined {
  const isKnown = ([root, name = ""]: string[]) =>
    root === "inputs" ? own(names.inputs, name) !== undefined : root === "item" && "item" in names;
  try {
    return references(template).every(isKnown) ? render(template, { ...names }, { now }) : undefined;
  } catch {
    return undefined;
  }
}

function knownArguments(step: Step, capability: Capability, names: KnownNames, now: number): Fields {
  const args = withDefaults(capability.inputs, {});
  for (const [name, template] of Object.entries(step.with ?? {})) {
    const value = knownValue(template, names, now);
    if (value === undefined) delete args[name];
    else if (value !== null) args[name] = value;
  }
  return args;
}

/** The names that each run of a step can read. A run that its `if` is known to skip is left out. */
function namesForEachItem(step: Step, { inputs, now }: PendingJob): KnownNames[] {
  const items = step.for_each === undefined ? undefined : knownValue(step.for_each, { inputs }, now);
  const runs = Array.isArray(items) ? items.map((item) => ({ inputs, item })) : [{ inputs }];
  return runs.filter((names) => step.if === undefined || knownValue(step.if, names, now) !== false);
}

function* callsIn(job: PendingJob, eachItem: boolean): Generator<KnownCall> {
  for (const step of job.program.steps) {
    const capability = step.use === undefined ? undefined : own(job.capabilities, step.use);
    if (!capability) continue;
    for (const names of eachItem ? namesForEachItem(step, job) : [{ inputs: job.inputs }]) {
      const args = knownArguments(step, capability, names, job.now);
      yield { capability, args };
      if (step.kind === "plan") yield* callsIn({ ...job, program: step.nested, inputs: args }, eachItem);
    }
  }
}

/** Every call of a job, nested ones included. With `eachItem`, a `for_each` over a known list gives one for each item. */
export function knownCalls(job: PendingJob, { eachItem = false } = {}): Generator<KnownCall> {
  const inputs = { ...mapValues(job.program.inputs, () => null), ...job.inputs };
  return callsIn({ ...job, inputs }, eachItem);
}
