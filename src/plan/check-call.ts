import { type Fields, own, toText, type Value } from "../core/value.ts";
import { escapeTemplate, hasExpression } from "../expression/template.ts";
import { mismatch } from "../expression/types.ts";
import { checkArguments, withDefaults } from "./arguments.ts";
import type { Capability } from "./capability.ts";
import type { CheckState, StepContext } from "./check-state.ts";
import { describeCall, openAddresses, summarizeCall } from "./describe-call.ts";
import { type Effect, gravest } from "./effect.ts";
import type { Inputs } from "./inputs.ts";
import { carriesData, fillKnown } from "./known-inputs.ts";
import { checkPaths } from "./lint.ts";

/** A call's arguments as far as they are known. */
export interface KnownArguments {
  args: Fields;
  /** The names of the arguments that are not known yet, and so hold ‹placeholders›. */
  pending: Set<string>;
}

/** The escape with which a text spells out `${{` is the one expression that brings no value in. */
const isLiteral = (template: Value): boolean => !hasExpression(toText(template).replaceAll(escapeTemplate("${{"), ""));

/** Says how a value can reach code that must be literal. */
function adviceOnValues(inputs: Inputs): string {
  const carrier = ["args", "params"].find((name) => own(inputs, name));
  return carrier ? `pass the value in \`${carrier}\`` : "pass the value in another input";
}

export function checkCallArguments(
  state: CheckState,
  place: string,
  { inputs }: Capability,
  templates: Fields,
  context: StepContext,
): KnownArguments {
  const args: Fields = {};
  const pending = new Set<string>();
  for (const [name, template] of Object.entries(templates)) {
    const at = `${place}.${name}`;
    const faultsBefore = state.faults.length;
    if (own(inputs, name)?.literal && !isLiteral(template)) {
      state.fault(at, "is literal text, and cannot hold an expression", adviceOnValues(inputs));
    }
    const type = hasExpression(template) ? state.type(at, template, context.scope, context.step) : {};
    const typed = state.faults.length === faultsBefore;
    const seen = typed ? state.attempt(at, () => fillKnown(template, context.knownInputs)) : undefined;
    args[name] = seen?.value ?? null;
    if (seen?.known) continue;
    pending.add(name);
    const problem = seen && mismatch(type, own(inputs, name) ?? {});
    if (problem) state.fault(at, problem);
  }
  state.report(place, checkArguments(inputs, args, pending));
  return { args: withDefaults(inputs, args), pending };
}

/** The effect of one call. An argument that is not known yet counts as the value that would raise it most. */
function effectOf(capability: Capability, { args, pending }: KnownArguments): Effect {
  const raised = Object.entries(capability.inputs).flatMap(([name, { raises }]) => {
    if (typeof raises === "string") return args[name] ? raises : [];
    return pending.has(name) ? Object.values(raises ?? {}) : (own(raises, String(args[name])) ?? []);
  });
  return gravest(capability.effect, ...raised);
}

/** The arguments that a step's output or piped data can end up in. */
export function dataArguments({ step, knownInputs }: StepContext, { pending }: KnownArguments): Set<string> {
  const itemIsData = step.for_each !== undefined && carriesData(step.for_each, knownInputs);
  return new Set([...pending].filter((name) => carriesData(step.with?.[name] ?? null, knownInputs, itemIsData)));
}

/** Fills in a step's effect, real command and reach. Gives its arguments, unless they are at fault. */
export function checkCall(state: CheckState, capability: Capability, context: StepContext): KnownArguments | undefined {
  const { step } = context;
  const place = `steps.${step.id}`;
  if ((step.retry?.attempts ?? 1) > 1 && !capability.idempotent) {
    const advice = "remove `retry`, or mark the capability `idempotent: true` if that is so";
    state.fault(`${place}.retry`, `${capability.id} is not idempotent, so a retry could do it twice`, advice);
  }
  const faultsBefore = state.faults.length;
  const knownArguments = checkCallArguments(state, `${place}.with`, capability, step.with ?? {}, context);
  if (state.faults.length > faultsBefore) return undefined;

  const { args, pending } = knownArguments;
  state.hashes[capability.id] = capability.hash;
  step.effect = effectOf(capability, knownArguments);
  if (step.effect === "destructive") checkPaths(state, capability, context);
  if (capability.hidden) step.hidden = true;
  state.attempt(`${place}.with`, () => {
    const shown = state.environment.mask?.(args) ?? args;
    step.action = describeCall(capability, shown, pending);
    if (capability.summary) step.summary = summarizeCall(capability, shown, pending);
    const hosts = capability.steps ? [] : openAddresses(capability, args, pending);
    if (hosts.length > 0)
      step.reaches = { hosts, carries_data: dataArguments(context, knownArguments).size > 0 || undefined };
    if (capability.uses_model) step.reaches = { ...step.reaches, model: true };
  });
  return knownArguments;
}
