import type { Schema } from "../core/schema.ts";
import { toJson } from "../core/value.ts";
import { kindOf } from "./operators.ts";
import { additionalFieldsOf, isOptional, itemsOf, kindOfVariant, type Variant, variants, within } from "./variants.ts";

interface Limits {
  fields: number;
  choices: number;
}

const FOR_PEOPLE: Limits = { fields: 40, choices: 12 };
const NO_LIMITS: Limits = { fields: Number.POSITIVE_INFINITY, choices: Number.POSITIVE_INFINITY };

function showVariant(variant: Variant, depth: number, limits: Limits): string[] {
  if (!variant.type) return ["any"];
  const choices = variant.enum?.filter((choice) => kindOf(choice) === kindOfVariant(variant)) ?? [];
  if (choices.length > 0) {
    return [
      ...choices.slice(0, limits.choices).map((choice) => toJson(choice)),
      ...(choices.length > limits.choices ? ["…"] : []),
    ];
  }
  if (variant.type === "array") {
    // A nested list uses up a level of depth, so that a schema which refers to itself comes to an end.
    const items = itemsOf(variant);
    const nested = variants(items).some(({ type }) => type === "array");
    const shown = depth < 0 ? ["any"] : showVariants(items, nested ? depth - 1 : depth, limits);
    return [shown.length > 1 ? `(${shown.join(" | ")})[]` : `${shown[0]}[]`];
  }
  if (variant.type !== "object") return [variant.type];
  if (depth <= 0) return ["object"];
  const listed = Object.entries(variant.properties ?? {});
  const others = additionalFieldsOf(variant);
  if (listed.length === 0) {
    const values = others ? showVariants(others, depth - 1, limits).join(" | ") : "any";
    return [values === "any" ? "object" : `Record<string, ${values}>`];
  }
  const fields = listed.slice(0, limits.fields).map(([name, field]) => {
    const label = /^[A-Za-z_$][\w$]*$/.test(name) ? name : toJson(name);
    const type = showVariants(within(variant, field), depth - 1, limits).join(" | ");
    return `${label}${isOptional(variant, name) ? "?" : ""}: ${type}`;
  });
  if (others || listed.length > limits.fields) fields.push("…");
  return [`{ ${fields.join(", ")} }`];
}

function showVariants(schema: Schema, depth: number, limits: Limits): string[] {
  const shown = new Set(variants(schema).flatMap((variant) => showVariant(variant, depth, limits)));
  return shown.has("any") ? ["any"] : [...shown];
}

/** A schema as TypeScript would write it, with `depth` levels of objects spelt out. `whole` cuts no list short. */
export const showType = (schema: Schema, depth = 3, { whole = false } = {}): string =>
  showVariants(schema, depth, whole ? NO_LIMITS : FOR_PEOPLE).join(" | ");
