import { type Fault, messageOf } from "../errors.ts";
import type { Schema } from "../expression/schema.ts";
import { didYouMean, suggest } from "../expression/suggest.ts";
import { hasExpression, parseTemplate, references } from "../expression/template.ts";
import { mismatch, typeOf } from "../expression/types.ts";
import { type Fields, mapValues, own, type Value } from "../expression/value.ts";
import { itemsOf } from "../expression/variants.ts";
import { describeCall, openAddresses } from "./action.ts";
import { checkArguments, checkValue, withDefaults } from "./arguments.ts";
import { type Capability, type Effect, gravest, type Inputs, isRequired, type Lookup } from "./capability.ts";
import { sortSteps } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import type { PlanDefinition, Program, Step, StepDefinition } from "./plan.ts";
import { carriesData, type Foresight, preview } from "./preview.ts";

export interface CheckOptions {
  lookup: Lookup;
  /** The ids to suggest from, for one that does not exist. */
  ids?: () => string[];
  /** The values of the plan's inputs, as far as they are given. */
  values?: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
}

export interface Checked {
  program: Program;
  hashes: Record<string, string>;
  faults: Fault[];
}

/** What the checks of a plan and of the plans nested in it share. */
interface Checking extends Pick<CheckOptions, "lookup" | "ids"> {
  hashes: Record<string, string>;
  faults: Fault[];
  stepsLeft: number;
}

type Scope = Record<string, Schema>;

const TEXT: Schema = { type: "string" };
const ERROR: Schema = {
  type: ["object", "null"],
  properties: {
    code: { type: "integer" },
    type: TEXT,
    message: TEXT,
    suggestion: TEXT,
    retryable: { type: "boolean" },
  },
};
const stepType = (output: Schema): Schema => ({ type: "object", properties: { output, status: TEXT, error: ERROR } });
const UNCHECKED_STEP = stepType({});

const exactly = (properties: Scope): Schema => ({ type: "object", properties, additionalProperties: false });
export const inputsType: (inputs: Inputs) => Schema = exactly;

/** Finds every fault of a plan at once, and works out each step's needs, effect and real command. */
export function checkPlan(definition: PlanDefinition, { lookup, ids, values = {}, piped = [] }: CheckOptions): Checked {
  const checking: Checking = { lookup, ids, hashes: {}, faults: [], stepsLeft: LIMITS.steps };
  const inputs = definition.inputs ?? {};
  const later = Object.entries(inputs).filter(([name, input]) => isRequired(input) && !Object.hasOwn(values, name));
  const pending = new Set(later.map(([name]) => name));
  const defaults = Object.entries(inputs).flatMap(([name, input]) =>
    input.default === undefined || input.default === null ? [] : checkValue(`${name}.default`, input, input.default),
  );
  for (const fault of [...checkArguments(inputs, values, pending), ...defaults]) {
    checking.faults.push({ ...fault, place: `inputs.${fault.place}` });
  }
  const foresight = foresee(inputs, values, new Set([...pending, ...piped]), new Set(piped));
  const { program } = new ProgramCheck(checking, definition, foresight, []).run();
  return { program, hashes: checking.hashes, faults: checking.faults };
}

/** A capability's output type. That of a named plan follows from its steps. */
export function outputOf(capability: Capability, lookup: Lookup): Schema | undefined {
  if (capability.output || !capability.steps || capability.select !== undefined) return capability.output;
  const checking: Checking = { lookup, hashes: {}, faults: [], stepsLeft: LIMITS.steps };
  return new ProgramCheck(checking, planOf(capability), { known: {}, data: new Set() }, []).run().type;
}

const planOf = ({ inputs, steps = [], returns }: Capability): PlanDefinition => ({ inputs, steps, output: returns });

function foresee(inputs: Inputs, args: Fields, pending: ReadonlySet<string>, data: ReadonlySet<string>): Foresight {
  const all = { ...mapValues(inputs, () => null), ...withDefaults(inputs, args) };
  return { known: Object.fromEntries(Object.entries(all).filter(([name]) => !pending.has(name))), data };
}

/** A value that is not known yet is taken to be the worst that it could be. */
function effectOf(capability: Capability, args: Fields, pending: ReadonlySet<string>): Effect {
  const raised = Object.entries(capability.inputs).flatMap(([name, { raises }]) => {
    if (typeof raises === "string") return args[name] ? raises : [];
    return pending.has(name) ? Object.values(raises ?? {}) : (own(raises, String(args[name])) ?? []);
  });
  return gravest(capability.effect, ...raised);
}

class ProgramCheck {
  readonly #stepTypes: Record<string, Schema> = Object.create(null);
  readonly #scope: Scope;

  constructor(
    readonly checking: Checking,
    readonly definition: PlanDefinition,
    readonly foresight: Foresight,
    /** The named plans that this one is inside. */
    readonly within: string[],
  ) {
    this.#scope = { inputs: exactly(definition.inputs ?? {}), steps: exactly(this.#stepTypes) };
  }

  run(): { program: Program; type: Schema } {
    const { inputs = {}, steps: written, output } = this.definition;
    this.checking.stepsLeft -= written.length;
    if (this.checking.stepsLeft < 0) {
      this.#fault("steps", `a plan has at most ${LIMITS.steps} steps, nested ones included`, "use `for_each`");
      return { program: { inputs, steps: [] }, type: {} };
    }
    for (const { id } of written) {
      if (id in this.#stepTypes)
        this.#fault(`steps.${id}`, `a duplicate of the step id \`${id}\``, "rename one of them");
      this.#stepTypes[id] = UNCHECKED_STEP;
    }
    const steps = written.map((step): Step => ({ ...step, needs: this.#needsOf(step), effect: "read" }));
    const { sorted, faults } = sortSteps(steps);
    this.#report("", faults);
    for (const step of sorted) this.#stepTypes[step.id] = stepType(this.#checkStep(step));

    const program: Program = { inputs, steps, output };
    const last = this.#stepTypes[steps.at(-1)?.id ?? ""]?.properties?.output ?? {};
    return { program, type: output === undefined ? last : this.#type("output", output, this.#scope, program) };
  }

  #needsOf(step: StepDefinition): string[] {
    const needs = new Set<string>();
    for (const id of step.needs ?? []) {
      if (id in this.#stepTypes) needs.add(id);
      else
        this.#fault(`steps.${step.id}.needs`, `there is no step \`${id}\``, suggest(id, Object.keys(this.#stepTypes)));
    }
    for (const template of [step.with, step.value, step.if, step.for_each]) {
      for (const [root, id] of readableReferences(template)) {
        if (root !== "steps") continue;
        if (id === undefined)
          this.#fault(`steps.${step.id}`, "reads `steps` as a whole", "name the step, as in `steps.ID`");
        else if (id in this.#stepTypes) needs.add(id);
      }
    }
    return [...needs];
  }

  /** Fills the step in, and gives the type of its output. */
  #checkStep(step: Step): Schema {
    const place = `steps.${step.id}`;
    const scope = step.for_each === undefined ? this.#scope : this.#itemScope(step, step.for_each);
    if (step.if !== undefined) {
      const type = this.#type(`${place}.if`, step.if, scope, step);
      if (type.type === "string" && parseTemplate(String(step.if)).some((part) => typeof part === "string")) {
        this.#fault(`${place}.if`, "is text, which is always true", "write the whole condition as one `${{ … }}`");
      }
    }
    if ((step.use === undefined) === (step.value === undefined) || (step.with && step.use === undefined)) {
      this.#fault(place, "a step has either `use` (and `with`) or `value`");
      return {};
    }
    const output =
      step.use === undefined
        ? this.#type(`${place}.value`, step.value ?? null, scope, step)
        : this.#checkUse(step, step.use, scope);
    if (step.undo) {
      const undo = this.#find(`${place}.undo.use`, step.undo.use);
      if (undo) this.#checkArguments(`${place}.undo.with`, undo, step.undo.with ?? {}, { ...scope, output }, step);
    }
    return step.for_each === undefined ? output : { type: "array", items: output };
  }

  #itemScope(step: Step, template: Value): Scope {
    const place = `steps.${step.id}.for_each`;
    const list = this.#type(place, template, this.#scope, step);
    const problem = mismatch(list, { type: "array" });
    if (problem) this.#fault(place, problem, "`for_each` takes a list");
    if (Array.isArray(template) && template.length > LIMITS.fan_out) {
      this.#fault(place, `has more than ${LIMITS.fan_out} items`);
    }
    return { ...this.#scope, item: itemsOf(list), index: { type: "integer" } };
  }

  #checkUse(step: Step, id: string, scope: Scope): Schema {
    const place = `steps.${step.id}`;
    const capability = this.#find(`${place}.use`, id);
    const templates = step.with ?? {};
    const faultsBefore = this.checking.faults.length;
    if (!capability) {
      this.#type(`${place}.with`, templates, scope, step);
      return {};
    }
    this.checking.hashes[id] = capability.hash;
    const { args, pending } = this.#checkArguments(`${place}.with`, capability, templates, scope, step);
    const sound = this.checking.faults.length === faultsBefore;
    step.effect = effectOf(capability, args, pending);
    if (capability.hidden) step.hidden = true;
    if ((step.retry?.attempts ?? 1) > 1 && !capability.idempotent) {
      const advice = "remove `retry`, or mark the capability `idempotent: true` if that is so";
      this.#fault(`${place}.retry`, `${id} is not idempotent, so a retry could do it twice`, advice);
    }
    if (!sound) return capability.output ?? {};

    const itemIsData = step.for_each !== undefined && carriesData(step.for_each, this.foresight);
    const isData = (name: string) => carriesData(templates[name] ?? null, this.foresight, itemIsData);
    this.#attempt(`${place}.with`, () => {
      step.action = describeCall(capability, args, pending);
      const hosts = capability.steps ? [] : openAddresses(capability, args, pending);
      if (hosts.length > 0) step.reaches = { hosts, carries_data: [...pending].some(isData) || undefined };
      if (capability.uses_model) step.reaches = { ...step.reaches, model: true };
    });
    if (!capability.steps) return capability.output ?? {};
    const data = new Set([...pending].filter(isData));
    const inferred = this.#checkNested(step, capability, {
      ...foresee(capability.inputs, args, pending, data),
      partial: args,
    });
    return capability.output ?? (capability.select === undefined ? inferred : {});
  }

  #checkNested(step: Step, capability: Capability, foresight: Foresight): Schema {
    const place = `steps.${step.id}`;
    const within = [...this.within, capability.id];
    if (this.within.includes(capability.id)) this.#fault(place, `a cycle of named plans: ${within.join(" → ")}`);
    else if (within.length > LIMITS.nesting) this.#fault(place, `plans nest at most ${LIMITS.nesting} deep`);
    else if (this.checking.stepsLeft >= 0) {
      const { program, type } = new ProgramCheck(this.checking, planOf(capability), foresight, within).run();
      step.nested = program;
      step.effect = program.steps.reduce((worst, inner) => gravest(worst, inner.effect), step.effect);
      return type;
    }
    return {};
  }

  /** Gives the arguments as far as they are known, and the names of those that are not. */
  #checkArguments(place: string, { inputs }: Capability, templates: Fields, scope: Scope, step: Step) {
    const args: Fields = {};
    const pending = new Set<string>();
    for (const [name, template] of Object.entries(templates)) {
      const faultsBefore = this.checking.faults.length;
      const type = hasExpression(template) ? this.#type(`${place}.${name}`, template, scope, step) : {};
      const seen =
        this.checking.faults.length === faultsBefore
          ? this.#attempt(`${place}.${name}`, () => preview(template, this.foresight))
          : undefined;
      args[name] = seen?.value ?? null;
      if (seen?.known) continue;
      pending.add(name);
      const problem = seen && mismatch(type, own(inputs, name) ?? {});
      if (problem) this.#fault(`${place}.${name}`, problem);
    }
    this.#report(place, checkArguments(inputs, args, pending));
    return { args: withDefaults(inputs, args), pending };
  }

  #find(place: string, id: string): Capability | undefined {
    const { lookup, ids, faults } = this.checking;
    const capability = lookup(id);
    if (capability) return capability;
    // A suggestion reads the whole catalogue, so a plan with thousands of faults gets only the first few.
    const nearest = faults.length < 20 ? didYouMean(id, ids?.() ?? []) : undefined;
    this.#fault(place, `there is no capability \`${id}\``, nearest ?? "find one with `behest search`");
    return undefined;
  }

  /** Types a template, and notes on its owner the optional fields that it reads. */
  #type(place: string, template: Value, scope: Scope, owner: { optional?: string[] }): Schema {
    const { type, faults, optional } = typeOf(template, scope);
    this.#report(place, faults);
    if (optional.length > 0) owner.optional = [...new Set([...(owner.optional ?? []), ...optional])];
    return type;
  }

  #attempt<T>(place: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#fault(place, messageOf(error));
      return undefined;
    }
  }

  #report(prefix: string, faults: Fault[]): void {
    for (const { place, message, suggestion } of faults) {
      this.#fault([prefix, place].filter(Boolean).join("."), message, suggestion);
    }
  }

  #fault(place: string, message: string, suggestion?: string): void {
    this.checking.faults.push({ place: [...this.within, place].join(" › "), message, suggestion });
  }
}

/** A template that does not parse makes no edge. Typing it reports the fault. */
function readableReferences(template: Value | undefined): string[][] {
  try {
    return template === undefined ? [] : references(template);
  } catch {
    return [];
  }
}
