// The form that changes a plan's inputs, and the values that are written into its steps.

import { type Fields, isFields, mapValues, own, type Value } from "../../core/value.ts";
import { escapeTemplate, hasExpression } from "../../expression/texts.ts";
import type { Input, Inputs } from "../../plan/inputs.ts";
import { definitionOf, type Plan, toWritten } from "../../plan/plan.ts";
import { post, request } from "../client.ts";
import { useCapabilities, useMe } from "../hooks.ts";
import { InputsForm } from "../parts/inputs.tsx";
import { openPlan } from "../parts/navigate.ts";
import { Waiting } from "../parts/states.tsx";

/** A value that is written into a plan. */
interface Literal {
  /** Its field's name, such as `note › path`. */
  label: string;
  /** The object in the plan's definition that holds it, under `key`. */
  holder: Fields;
  key: string;
  /** The capability that it is an argument of. */
  use?: string;
}

const MERE_REFERENCE = /^\$\{\{\s*[\w.]+\s*\}\}$/;

/** Whether a template has anything in it but references to inputs and other steps. */
function holdsLiteral(template: Value | undefined): boolean {
  if (typeof template === "string") return !MERE_REFERENCE.test(template);
  const parts = Array.isArray(template) || isFields(template) ? Object.values(template) : [];
  return parts.length > 0 ? parts.some(holdsLiteral) : template !== undefined;
}

/** A copy of a plan's definition, and the literals in that copy. */
function literalsOf(plan: Plan) {
  const definition = structuredClone(definitionOf(plan));
  const within = (name: string, holder: object | undefined, keys = Object.keys(holder ?? {}), use?: string) =>
    keys.map((key): Literal => ({ label: `${name} › ${key}`, holder: holder as Fields, key, use }));
  const ofSteps = definition.steps.flatMap((step) => [
    ...within(step.id, step.with, undefined, step.use),
    ...within(`${step.id} step`, step, ["value", "for_each", "if", "wait", "approve", "timeout"]),
    ...within(`${step.id} until`, step.until),
    ...within(`${step.id} undo`, step.undo?.with, undefined, step.undo?.use),
  ]);
  const all = [...ofSteps, ...within("The plan", definition, ["output"])];
  return { definition, literals: all.filter(({ holder, key }) => holdsLiteral(holder[key])) };
}

/** A reverse plan names records that nobody should type, and a changed one would no longer be an undo. */
export const hasLiterals = (plan: Plan): boolean => plan.planner !== "rollback" && literalsOf(plan).literals.length > 0;

/** What a literal's field takes: what its capability declares, or else another value of the same type. */
function inputFor(value: Value, declared: Input | undefined): Input {
  const isTemplate = hasExpression(value);
  if (declared && !isTemplate) return declared;
  const type = Array.isArray(value) ? "array" : typeof value === "bigint" ? "number" : typeof value;
  const description = isTemplate ? "What is inside ${{ }} is worked out when it runs." : undefined;
  return value === null ? { optional: true } : { type: type as Input["type"], description };
}

export function ValuesForm({ plan, onClose }: { plan: Plan; onClose(): void }) {
  const { isOwner } = useMe();
  const literals = isOwner && hasLiterals(plan) ? literalsOf(plan).literals : [];
  const capabilities = useCapabilities(literals.flatMap(({ use }) => use ?? []));
  if (!capabilities) return <Waiting />;

  const byLabel = Object.fromEntries(literals.map((literal) => [literal.label, literal]));
  const written = mapValues(byLabel, ({ holder, key }) => holder[key] as Value);
  const fields: Inputs = mapValues(byLabel, ({ holder, key, use = "" }) =>
    inputFor(holder[key] as Value, own(capabilities.get(use)?.inputs, key)),
  );

  function submit(changed: Fields): Promise<void> {
    const inputs = Object.fromEntries(Object.entries(changed).filter(([name]) => Object.hasOwn(plan.inputs, name)));
    const { definition, literals: inCopy } = literalsOf(plan);
    const edited = inCopy.filter(({ label }) => Object.hasOwn(changed, label));
    if (edited.length === 0) return openPlan(post("plans", { plan: plan.id, inputs }));
    for (const { label, holder, key } of edited) {
      const value = changed[label] as Value;
      // What is typed in the place of plain text stays text, whatever it holds.
      holder[key] = hasExpression(holder[key]) ? value : escapeTemplate(value);
    }
    return openPlan(request(`plans/${plan.id}`, { method: "PUT", body: { plan: toWritten(definition), inputs } }));
  }
  return (
    <InputsForm
      inputs={{ ...plan.inputs, ...fields }}
      values={{ ...plan.values, ...written }}
      submit="Review"
      onCancel={onClose}
      onSubmit={submit}
    />
  );
}
