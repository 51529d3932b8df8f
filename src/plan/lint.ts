import type { Schema } from "../core/schema.ts";
import { own, type Value } from "../core/value.ts";
import { type Expression, parseTemplate, references } from "../expression/template.ts";
import { typeOf } from "../expression/types.ts";
import { isOnly, variants } from "../expression/variants.ts";
import type { Capability } from "./capability.ts";
import type { CheckState, StepContext, TypeScope } from "./check-state.ts";

// Checks for mistakes that are well typed, and would run with a meaning that nobody intends.

/** Whether the plan or a schema says that this can be null. */
function isNullable({ node, source }: Expression, { scope, mayBeNull, knownInputs }: StepContext): boolean {
  const template = `\${{ ${source} }}`;
  const { type, optional } = typeOf(template, scope);
  if (variants(type).some((variant) => variant.type === "null")) return true;
  if (node.kind !== "member") return false;
  const [[root, name = "", ...fields] = []] = references(template);
  if (root === "inputs" && fields.length === 0) return own(knownInputs.known, name) === null || optional.length > 0;
  return optional.length > 0 || (root === "steps" && mayBeNull.has(name) && fields.join() === "output");
}

/** `option` says where in the step the condition is written. */
export function checkCondition(state: CheckState, context: StepContext, option: string, condition?: Value): void {
  const { step, scope } = context;
  if (condition === undefined) return;
  const place = `steps.${step.id}.${option}`;
  const faultsBefore = state.faults.length;
  const type = state.type(place, condition, scope, step);
  if (state.faults.length > faultsBefore || typeof condition === "boolean") return;
  const [only, ...others] = typeof condition === "string" ? parseTemplate(condition) : [];
  if (typeof only !== "object" || others.length > 0) {
    const what = typeof condition === "string" ? "is text, which is always true" : "is not a condition";
    state.fault(place, what, "write the whole condition as one `${{ … }}`");
  } else if (isOnly(type, "array") && !isNullable(only, context)) {
    state.fault(place, "is a list, which is true even when it is empty", "add `.length > 0`");
  }
}

/** YAML's `>` and `|` end a text with a newline, which turns a list or an object into JSON text. */
export function checkBlock(state: CheckState, place: string, template: Value | undefined, scope: TypeScope): void {
  if (typeof template !== "string" || !template.endsWith("}}\n")) return;
  const { type } = typeOf(template.slice(0, -1), scope);
  if (!isOnly(type, "array") && !isOnly(type, "object")) return;
  state.fault(place, "ends in a newline, which makes it text", "write `>-` or `|-`, or use `JSON.stringify`");
}

const isPath = ({ format, items }: Schema): boolean => (items?.format ?? format) === "path";

/** Null becomes empty text, so deleting `build/${{ name }}` with no name would delete the whole of build/. */
export function checkPaths(state: CheckState, { inputs }: Capability, context: StepContext): void {
  const { step } = context;
  for (const [name, template] of Object.entries(step.with ?? {})) {
    if (step.if !== undefined || !isPath(own(inputs, name) ?? {})) continue;
    const texts = [template].flat().map((text) => (typeof text === "string" ? parseTemplate(text) : []));
    for (const part of texts.filter((parts) => parts.length > 1).flat()) {
      if (typeof part === "string" || !isNullable(part, context)) continue;
      state.fault(
        `steps.${step.id}.with.${name}`,
        `\`${part.source.trim()}\` can be null, which would leave another path to be destroyed`,
        "give it a default with `??`, or give the step an `if`",
      );
    }
  }
}
