import type { Fault } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Schema } from "../core/schema.ts";
import { suggest } from "../core/suggest.ts";
import type { Fields, Value } from "../core/value.ts";
import { readableReferences } from "../expression/template.ts";
import { mismatch } from "../expression/types.ts";
import { itemsOf } from "../expression/variants.ts";
import { checkArguments, checkValue } from "./arguments.ts";
import type { Capability, Lookup } from "./capability.ts";
import { checkCall, checkCallArguments, dataArguments } from "./check-call.ts";
import {
  checkApproval,
  checkRollback,
  checkUntil,
  checkWait,
  noteRollbackCalls,
  refuseLaterHandler,
} from "./check-flow.ts";
import { type CheckEnvironment, CheckState, type StepContext, type TypeScope } from "./check-state.ts";
import { gravest } from "./effect.ts";
import { sortSteps } from "./graph.ts";
import { hasImportedOutput, trustedOutput } from "./imported-output.ts";
import { isRequired } from "./inputs.ts";
import { type KnownInputs, knownInputsOf } from "./known-inputs.ts";
import { checkBlock, checkCondition } from "./lint.ts";
import { checkApprovalsHold, checkFinallyAfterSuccess } from "./lint-flow.ts";
import type { Doubt, PlanDefinition } from "./plan.ts";
import {
  type CallStep,
  type Handler,
  lastStep,
  type PlanStep,
  type Program,
  ROLLBACK,
  type Step,
  type StepDefinition,
} from "./step.ts";
import { hasStepCondition, spreadingNeeds, stepReferences } from "./step-references.ts";

export interface CheckOptions extends CheckEnvironment {
  /** The values of the plan's inputs, as far as they are given. */
  values?: Fields;
  /** The inputs that hold piped data. */
  piped?: string[];
}

export interface CheckResult {
  program: Program;
  /** The type of the plan's output. */
  type: Schema;
  hashes: Record<string, string>;
  faults: Fault[];
}

/** An object that has these fields and no others, even if there are none. */
export const exactly = (properties: TypeScope): Schema => ({ type: "object", properties, additionalProperties: false });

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
/** Unlike the choices that a service lists, these are all that there are. */
const statusType = (...statuses: string[]): Schema => ({ ...TEXT, allChoices: statuses });
const STEP_STATUS = statusType("succeeded", "failed", "skipped", "blocked", "cancelled", "unknown");
const JOB_STATUS = statusType("succeeded", "failed", "cancelled");
const stepType = (output: Schema): Schema => exactly({ output, status: STEP_STATUS, error: ERROR });
const UNCHECKED_STEP = stepType({});
/** What a handler can read as `job`. */
const jobType = (handler: Handler): Schema =>
  exactly({ id: TEXT, status: JOB_STATUS, error: handler === "on_failure" ? { ...ERROR, type: "object" } : ERROR });

const planOf = ({ inputs, steps = [], returns }: Capability): PlanDefinition => ({ inputs, steps, output: returns });

/** Finds every fault of a plan at once, and works out each step's needs, effect and real command. */
export function checkPlan(definition: PlanDefinition, options: CheckOptions): CheckResult {
  const { values = {}, piped = [] } = options;
  const { inputs = {} } = definition;
  const state = new CheckState(options);
  // These must be given when the plan is run.
  const missing = Object.entries(inputs)
    .filter(([name, input]) => isRequired(input) && !Object.hasOwn(values, name))
    .map(([name]) => name);
  state.report("inputs", checkArguments(inputs, values, new Set(missing)));
  for (const [name, input] of Object.entries(inputs)) {
    if ((input.default ?? null) !== null)
      state.report("inputs", checkValue(`${name}.default`, input, input.default as Value));
  }
  const knownInputs = knownInputsOf(inputs, values, new Set([...missing, ...piped]), new Set(piped));
  const { program, type } = new ProgramCheck(state, definition, knownInputs).run();
  return { program, type, hashes: state.hashes, faults: state.faults };
}

/** For a plan with no faults: the fields that it reads, and that an imported tool's schema does not list. */
export function undeclaredFields(definition: PlanDefinition, options: CheckOptions): Doubt[] {
  const used = definition.steps.flatMap(({ use }) => (use && options.lookup(use)) || []);
  if (!used.some(hasImportedOutput)) return [];
  const { faults } = checkPlan(definition, { ...options, outputOf: ({ output }) => output });
  return faults.map(({ place, message, suggestion }) => ({
    place,
    // A stored doubt has only its message.
    message: `${message} in an imported schema, which may be incomplete${suggestion ? ` (${suggestion})` : ""}`,
    suggestion: "correct it, or keep it if the tool is known to give it",
  }));
}

/** A capability's output type. That of a named plan follows from its steps. */
export function outputOf(capability: Capability, lookup: Lookup): Schema | undefined {
  if (capability.output || !capability.steps || capability.select !== undefined) return capability.output;
  return new ProgramCheck(new CheckState({ lookup }), planOf(capability), { known: {}, data: new Set() }).run().type;
}

class ProgramCheck {
  readonly #stepTypes: TypeScope = Object.create(null);
  readonly #scope: TypeScope;
  readonly #mayBeNull = new Set<string>();
  readonly #mayBeSkipped = new Set<string>();

  constructor(
    readonly state: CheckState,
    readonly definition: PlanDefinition,
    readonly knownInputs: KnownInputs,
  ) {
    this.#scope = { inputs: exactly(definition.inputs ?? {}), steps: exactly(this.#stepTypes) };
  }

  run(): { program: Program; type: Schema } {
    const { state } = this;
    const { inputs = {}, steps: written, output } = this.definition;
    state.stepsLeft -= written.length;
    if (state.stepsLeft < 0) {
      state.fault("steps", `a plan has at most ${LIMITS.steps} steps, nested ones included`, "use `for_each`");
      return { program: { inputs, steps: [] }, type: {} };
    }
    state.handlers = new Map(written.flatMap(({ id, handler }) => (handler ? [[id, handler]] : [])));
    for (const { id } of written) {
      if (id in this.#stepTypes) state.fault(`steps.${id}`, `a duplicate of the step id \`${id}\``, "rename one");
      this.#stepTypes[id] = UNCHECKED_STEP;
    }
    const steps = written.map((step) => this.#declare(step));
    const { sorted, faults } = sortSteps(steps);
    state.report("", faults);
    const outerUndoCalls = state.undoCalls;
    const undoCalls: Step[] = [];
    if (outerUndoCalls || steps.some(({ use }) => use === ROLLBACK)) state.undoCalls = undoCalls;
    for (const step of sorted) this.#stepTypes[step.id] = stepType(this.#checkStep(step));
    checkApprovalsHold(state, steps);
    noteRollbackCalls(state, steps, undoCalls);
    for (const call of undoCalls) outerUndoCalls?.push(call);
    state.undoCalls = outerUndoCalls;

    checkBlock(state, "output", output, this.#scope);
    for (const [root, id = ""] of readableReferences(output))
      if (root === "steps") refuseLaterHandler(state, undefined, id);
    const program: Program = { inputs, steps, output };
    const lastStepType = this.#stepTypes[lastStep(program)?.id ?? ""]?.properties?.output ?? {};
    return { program, type: output === undefined ? lastStepType : state.type("output", output, this.#scope, program) };
  }

  /** Decides a step's kind. Its effect, its command and a named plan's steps are filled in when it is checked. */
  #declare(written: StepDefinition): Step {
    const { id, use, value, wait, approve } = written;
    const writtenNeeds = written.needs?.length ? { written_needs: written.needs } : {};
    const step = { ...written, needs: this.#needsOf(written), ...writtenNeeds, effect: "read" as const };
    const kinds = [use, value, wait, approve].filter((part) => part !== undefined);
    if (kinds.length !== 1 || (use === undefined && written.with)) {
      this.state.fault(`steps.${id}`, "a step has either `use` (and `with`) or `value`, `wait` or `approve`");
    }
    if (wait !== undefined) return { ...step, kind: "wait", wait };
    if (approve !== undefined) return { ...step, kind: "approve", approve };
    if (use === undefined) return { ...step, kind: "value", value: value ?? null };
    const isNamedPlan = this.state.environment.lookup(use)?.steps !== undefined;
    return isNamedPlan
      ? { ...step, kind: "plan", use, nested: { inputs: {}, steps: [] } }
      : { ...step, kind: "call", use };
  }

  #needsOf(step: StepDefinition): string[] {
    const { state } = this;
    const place = `steps.${step.id}`;
    const needs = new Set<string>();
    for (const option of ["needs", "after"] as const) {
      for (const id of step[option] ?? []) {
        if (id in this.#stepTypes) needs.add(id);
        else state.fault(`${place}.${option}`, `there is no step \`${id}\``, suggest(id, Object.keys(this.#stepTypes)));
      }
    }
    for (const [, id] of stepReferences(step)) {
      if (id === undefined) state.fault(place, "reads `steps` as a whole", "name the step, as in `steps.ID`");
      else if (id === step.id && step.until) {
        state.fault(place, `cannot read \`steps.${id}\`, which is itself`, "in `until`, write `output`");
      } else if (id in this.#stepTypes) needs.add(id);
    }
    return [...needs].filter((id) => !refuseLaterHandler(state, step, id));
  }

  /** Fills the step in, and gives the type of its output. */
  #checkStep(step: Step): Schema {
    const { state, knownInputs } = this;
    const { handler } = step;
    const outerScope = handler ? { ...this.#scope, job: jobType(handler) } : this.#scope;
    const scope = step.for_each === undefined ? outerScope : this.#itemScope(step, step.for_each, outerScope);
    // For a handler, any step may have failed or not have run.
    const context = { step, scope, knownInputs, mayBeNull: handler ? new Set(step.needs) : this.#mayBeNull };
    checkCondition(state, context, "if", step.if);
    checkRollback(state, step);
    const skippedWith = spreadingNeeds(step).filter((id) => handler || this.#mayBeSkipped.has(id));
    if (skippedWith.length > 0) step.skipped_with = skippedWith;
    const mayBeSkipped = hasStepCondition(step) || skippedWith.length > 0;
    if (mayBeSkipped) this.#mayBeSkipped.add(step.id);
    if (mayBeSkipped || step.if !== undefined || step.on_error === "continue") this.#mayBeNull.add(step.id);
    const output = this.#outputType(step, context);
    checkFinallyAfterSuccess(state, step);
    checkUntil(state, context, step.use === undefined ? undefined : state.environment.lookup(step.use), output);
    this.#checkUndo(step, { ...context, scope: { ...scope, output } });
    return step.for_each === undefined ? output : { type: "array", items: output };
  }

  #checkUndo({ id, undo, for_each, handler }: Step, context: StepContext): void {
    const { state } = this;
    const capability = undo && state.find(`steps.${id}.undo.use`, undo.use);
    if (!capability) return;
    const faultsBefore = state.faults.length;
    checkCallArguments(state, `steps.${id}.undo.with`, capability, undo.with ?? {}, context);
    if (!state.undoCalls || handler || state.faults.length > faultsBefore) return;
    // A handler may make this call with nobody asked, so it is shown and judged with the plan.
    const call = { ...this.#declare({ id, ...undo }), needs: [], ...(for_each !== undefined && { for_each }) };
    this.#outputType(call, { ...context, step: call });
    state.undoCalls.push(call);
  }

  #outputType(step: Step, context: StepContext): Schema {
    switch (step.kind) {
      case "value":
        checkBlock(this.state, `steps.${step.id}.value`, step.value, context.scope);
        return this.state.type(`steps.${step.id}.value`, step.value, context.scope, step);
      case "call":
      case "plan":
        return this.#checkUse(step, context);
      case "wait":
        return checkWait(this.state, step, context);
      case "approve":
        return checkApproval(this.state, step, context);
    }
  }

  #itemScope(step: Step, template: Value, scope: TypeScope): TypeScope {
    const { state } = this;
    const place = `steps.${step.id}.for_each`;
    const list = state.type(place, template, scope, step);
    const problem = mismatch(list, { type: "array" });
    if (problem) state.fault(place, problem, "`for_each` takes a list");
    if (Array.isArray(template) && template.length > LIMITS.fan_out) {
      state.fault(place, `has more than ${LIMITS.fan_out} items`, "split the list");
    }
    return { ...scope, item: itemsOf(list), index: { type: "integer" } };
  }

  #checkUse(step: CallStep | PlanStep, context: StepContext): Schema {
    const { state } = this;
    const { scope } = context;
    const capability = state.find(`steps.${step.id}.use`, step.use);
    if (!capability) state.type(`steps.${step.id}.with`, step.with ?? {}, scope, step);
    const knownArguments = capability && checkCall(state, capability, context);
    if (!capability) return {};
    if (!knownArguments || step.kind === "call") {
      const known = state.within.length === 0 ? state.environment.outputOf?.(capability, context) : undefined;
      return known ?? trustedOutput(capability);
    }
    const knownInputs = knownInputsOf(
      capability.inputs,
      knownArguments.args,
      knownArguments.pending,
      dataArguments(context, knownArguments),
    );
    const inferred = this.#checkNested(step, capability, { ...knownInputs, partial: knownArguments.args });
    return capability.output ?? (capability.select === undefined ? inferred : {});
  }

  #checkNested(step: PlanStep, capability: Capability, knownInputs: KnownInputs): Schema {
    const { state } = this;
    const { within, handlers } = state;
    const place = `steps.${step.id}`;
    if (within.includes(capability.id)) {
      state.fault(place, `a cycle of named plans: ${[...within, capability.id].join(" → ")}`);
    } else if (within.length >= LIMITS.nesting) state.fault(place, `plans nest at most ${LIMITS.nesting} deep`);
    else if (state.stepsLeft >= 0) {
      within.push(capability.id);
      const { program, type } = new ProgramCheck(state, planOf(capability), knownInputs).run();
      within.pop();
      state.handlers = handlers;
      step.nested = program;
      step.effect = program.steps.reduce((worst, inner) => gravest(worst, inner.effect), step.effect);
      return type;
    }
    return {};
  }
}
