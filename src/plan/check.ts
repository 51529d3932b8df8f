import type { Fault } from "../errors.ts";
import type { Schema } from "../expression/schema.ts";
import { suggest } from "../expression/suggest.ts";
import { readableReferences } from "../expression/template.ts";
import { mismatch } from "../expression/types.ts";
import type { Fields, Value } from "../expression/value.ts";
import { itemsOf } from "../expression/variants.ts";
import { checkArguments, checkValue } from "./arguments.ts";
import { type Capability, gravest, isRequired, type Lookup } from "./capability.ts";
import { checkCall, checkWith, dataArguments, type Site } from "./check-call.ts";
import { checkBlock, checkCondition } from "./check-slips.ts";
import { Checking, type Scope, type Surroundings } from "./checking.ts";
import { sortSteps } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import type { PlanDefinition, Program, Step, StepDefinition } from "./plan.ts";
import { type Foresight, foresee } from "./preview.ts";

export interface CheckOptions extends Surroundings {
  /** The values of the plan's inputs, as far as they are given. */
  values?: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
}

export interface Checked {
  program: Program;
  /** Of its output. */
  type: Schema;
  hashes: Record<string, string>;
  faults: Fault[];
}

/** An object that has these fields and no others, even if there are none. */
export const exactly = (properties: Scope): Schema => ({ type: "object", properties, additionalProperties: false });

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
const stepType = (output: Schema): Schema => exactly({ output, status: TEXT, error: ERROR });
const UNCHECKED_STEP = stepType({});

const planOf = ({ inputs, steps = [], returns }: Capability): PlanDefinition => ({ inputs, steps, output: returns });

/** Finds every fault of a plan at once, and works out each step's needs, effect and real command. */
export function checkPlan(definition: PlanDefinition, options: CheckOptions): Checked {
  const { values = {}, piped = [] } = options;
  const { inputs = {} } = definition;
  const checking = new Checking(options);
  const later = Object.entries(inputs).flatMap(([name, input]) =>
    isRequired(input) && !Object.hasOwn(values, name) ? name : [],
  );
  checking.report("inputs", checkArguments(inputs, values, new Set(later)));
  for (const [name, input] of Object.entries(inputs)) {
    if ((input.default ?? null) !== null)
      checking.report("inputs", checkValue(`${name}.default`, input, input.default as Value));
  }
  const foresight = foresee(inputs, values, new Set([...later, ...piped]), new Set(piped));
  const { program, type } = new ProgramCheck(checking, definition, foresight).run();
  return { program, type, hashes: checking.hashes, faults: checking.faults };
}

/** A capability's output type. That of a named plan follows from its steps. */
export function outputOf(capability: Capability, lookup: Lookup): Schema | undefined {
  if (capability.output || !capability.steps || capability.select !== undefined) return capability.output;
  return new ProgramCheck(new Checking({ lookup }), planOf(capability), { known: {}, data: new Set() }).run().type;
}

class ProgramCheck {
  readonly #stepTypes: Scope = Object.create(null);
  readonly #scope: Scope;
  readonly #mayBeNull = new Set<string>();

  constructor(
    readonly checking: Checking,
    readonly definition: PlanDefinition,
    readonly foresight: Foresight,
  ) {
    this.#scope = { inputs: exactly(definition.inputs ?? {}), steps: exactly(this.#stepTypes) };
  }

  run(): { program: Program; type: Schema } {
    const { checking } = this;
    const { inputs = {}, steps: written, output } = this.definition;
    checking.stepsLeft -= written.length;
    if (checking.stepsLeft < 0) {
      checking.fault("steps", `a plan has at most ${LIMITS.steps} steps, nested ones included`, "use `for_each`");
      return { program: { inputs, steps: [] }, type: {} };
    }
    for (const { id } of written) {
      if (id in this.#stepTypes) checking.fault(`steps.${id}`, `a duplicate of the step id \`${id}\``, "rename one");
      this.#stepTypes[id] = UNCHECKED_STEP;
    }
    const steps = written.map((step): Step => ({ ...step, needs: this.#needsOf(step), effect: "read" }));
    const { sorted, faults } = sortSteps(steps);
    checking.report("", faults);
    for (const step of sorted) this.#stepTypes[step.id] = stepType(this.#checkStep(step));

    checkBlock(checking, "output", output, this.#scope);
    const program: Program = { inputs, steps, output };
    const last = this.#stepTypes[steps.at(-1)?.id ?? ""]?.properties?.output ?? {};
    return { program, type: output === undefined ? last : checking.type("output", output, this.#scope, program) };
  }

  #needsOf(step: StepDefinition): string[] {
    const { checking } = this;
    const place = `steps.${step.id}`;
    const needs = new Set<string>();
    for (const id of step.needs ?? []) {
      if (id in this.#stepTypes) needs.add(id);
      else checking.fault(`${place}.needs`, `there is no step \`${id}\``, suggest(id, Object.keys(this.#stepTypes)));
    }
    for (const [root, id] of [step.with, step.value, step.if, step.for_each].flatMap(readableReferences)) {
      if (root !== "steps") continue;
      if (id === undefined) checking.fault(place, "reads `steps` as a whole", "name the step, as in `steps.ID`");
      else if (id in this.#stepTypes) needs.add(id);
    }
    return [...needs];
  }

  /** Fills the step in, and gives the type of its output. */
  #checkStep(step: Step): Schema {
    const { checking, foresight } = this;
    const place = `steps.${step.id}`;
    const scope = step.for_each === undefined ? this.#scope : this.#itemScope(step, step.for_each);
    const site = { step, scope, foresight, mayBeNull: this.#mayBeNull };
    checkCondition(checking, site);
    if (step.if !== undefined || step.on_error === "continue") this.#mayBeNull.add(step.id);
    if ((step.use === undefined) === (step.value === undefined) || (step.with && step.use === undefined)) {
      checking.fault(place, "a step has either `use` (and `with`) or `value`");
      return {};
    }
    checkBlock(checking, `${place}.value`, step.value, scope);
    const output =
      step.use === undefined
        ? checking.type(`${place}.value`, step.value ?? null, scope, step)
        : this.#checkUse(step.use, site);
    const undo = step.undo && checking.find(`${place}.undo.use`, step.undo.use);
    if (undo)
      checkWith(checking, `${place}.undo.with`, undo, step.undo?.with ?? {}, { ...site, scope: { ...scope, output } });
    return step.for_each === undefined ? output : { type: "array", items: output };
  }

  #itemScope(step: Step, template: Value): Scope {
    const { checking } = this;
    const place = `steps.${step.id}.for_each`;
    const list = checking.type(place, template, this.#scope, step);
    const problem = mismatch(list, { type: "array" });
    if (problem) checking.fault(place, problem, "`for_each` takes a list");
    if (Array.isArray(template) && template.length > LIMITS.fan_out) {
      checking.fault(place, `has more than ${LIMITS.fan_out} items`, "split the list");
    }
    return { ...this.#scope, item: itemsOf(list), index: { type: "integer" } };
  }

  #checkUse(id: string, site: Site): Schema {
    const { checking } = this;
    const { step, scope } = site;
    const capability = checking.find(`steps.${step.id}.use`, id);
    if (!capability) checking.type(`steps.${step.id}.with`, step.with ?? {}, scope, step);
    const foreseen = capability && checkCall(checking, capability, site);
    if (!foreseen || !capability.steps) return capability?.output ?? {};
    const foresight = foresee(capability.inputs, foreseen.args, foreseen.pending, dataArguments(site, foreseen));
    const inferred = this.#checkNested(step, capability, { ...foresight, partial: foreseen.args });
    return capability.output ?? (capability.select === undefined ? inferred : {});
  }

  #checkNested(step: Step, capability: Capability, foresight: Foresight): Schema {
    const { checking } = this;
    const { within } = checking;
    const place = `steps.${step.id}`;
    if (within.includes(capability.id)) {
      checking.fault(place, `a cycle of named plans: ${[...within, capability.id].join(" → ")}`);
    } else if (within.length >= LIMITS.nesting) checking.fault(place, `plans nest at most ${LIMITS.nesting} deep`);
    else if (checking.stepsLeft >= 0) {
      within.push(capability.id);
      const { program, type } = new ProgramCheck(checking, planOf(capability), foresight).run();
      within.pop();
      step.nested = program;
      step.effect = program.steps.reduce((worst, inner) => gravest(worst, inner.effect), step.effect);
      return type;
    }
    return {};
  }
}
