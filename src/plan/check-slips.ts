import type { Schema } from "../expression/schema.ts";
import { type Expression, parseTemplate, references } from "../expression/template.ts";
import { typeOf } from "../expression/types.ts";
import { own, type Value } from "../expression/value.ts";
import { isOnly, variants } from "../expression/variants.ts";
import type { Capability } from "./capability.ts";
import type { Site } from "./check-call.ts";
import type { Checking, Scope } from "./checking.ts";

// Slips that are well typed, and would run with a meaning that nobody intends.

/** Whether the plan or a schema says that this can be null. */
function isNullable({ node, source }: Expression, { scope, mayBeNull, foresight }: Site): boolean {
  const template = `\${{ ${source} }}`;
  const { type, optional } = typeOf(template, scope);
  if (variants(type).some((variant) => variant.type === "null")) return true;
  if (node.kind !== "member") return false;
  const [[root, name = "", ...fields] = []] = references(template);
  if (root === "inputs" && fields.length === 0) return own(foresight.known, name) === null || optional.length > 0;
  return optional.length > 0 || (root === "steps" && mayBeNull.has(name) && fields.join() === "output");
}

export function checkCondition(checking: Checking, site: Site): void {
  const { step, scope } = site;
  if (step.if === undefined) return;
  const place = `steps.${step.id}.if`;
  const faultsBefore = checking.faults.length;
  const type = checking.type(place, step.if, scope, step);
  if (checking.faults.length > faultsBefore || typeof step.if === "boolean") return;
  const [only, ...others] = typeof step.if === "string" ? parseTemplate(step.if) : [];
  if (typeof only !== "object" || others.length > 0) {
    const what = typeof step.if === "string" ? "is text, which is always true" : "is not a condition";
    checking.fault(place, what, "write the whole condition as one `${{ … }}`");
  } else if (isOnly(type, "array") && !isNullable(only, site)) {
    checking.fault(place, "is a list, which is true even when it is empty", "add `.length > 0`");
  }
}

/** YAML's `>` and `|` end a text with a newline, which turns a list or an object into JSON text. */
export function checkBlock(checking: Checking, place: string, template: Value | undefined, scope: Scope): void {
  if (typeof template !== "string" || !template.endsWith("}}\n")) return;
  const { type } = typeOf(template.slice(0, -1), scope);
  if (!isOnly(type, "array") && !isOnly(type, "object")) return;
  checking.fault(place, "ends in a newline, which makes it text", "write `>-` or `|-`, or use `JSON.stringify`");
}

const isPath = ({ format, items }: Schema): boolean => (items?.format ?? format) === "path";

/** Null is nothing in a text, so `build/${{ name }}` with no name is the whole of build/. */
export function checkPaths(checking: Checking, { inputs }: Capability, site: Site): void {
  const { step } = site;
  for (const [name, template] of Object.entries(step.with ?? {})) {
    if (step.if !== undefined || !isPath(own(inputs, name) ?? {})) continue;
    const texts = [template].flat().map((text) => (typeof text === "string" ? parseTemplate(text) : []));
    for (const part of texts.filter((parts) => parts.length > 1).flat()) {
      if (typeof part === "string" || !isNullable(part, site)) continue;
      checking.fault(
        `steps.${step.id}.with.${name}`,
        `\`${part.source.trim()}\` can be null, which would leave another path to be destroyed`,
        "give it a default with `??`, or give the step an `if`",
      );
    }
  }
}
