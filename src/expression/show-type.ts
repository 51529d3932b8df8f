import type { Schema } from "../core/schema.ts";
import { toJson } from "../core/value.ts";
import { kindOf } from "./operators.ts";
import { additionalFieldsOf, isOptional, itemsOf, kindOfVariant, type Variant, variants, within } from "./variants.ts";

const MAX_SHOWN_FIELDS = 40;
const MAX_SHOWN_CHOICES = 12;

function showVariant(variant: Variant, depth: number): string[] {
  if (!variant.type) return ["any"];
  const choices = variant.enum?.filter((choice) => kindOf(choice) === kindOfVariant(variant)) ?? [];
  if (choices.length > 0) {
    return [
      ...choices.slice(0, MAX_SHOWN_CHOICES).map((choice) => toJson(choice)),
      ...(choices.length > MAX_SHOWN_CHOICES ? ["…"] : []),
    ];
  }
  if (variant.type === "array") {
    // A nested list uses up a level of depth, so that a schema which refers to itself comes to an end.
    const items = itemsOf(variant);
    const nested = variants(items).some(({ type }) => type === "array");
    const shown = depth < 0 ? ["any"] : showVariants(items, nested ? depth - 1 : depth);
    return [shown.length > 1 ? `(${shown.join(" | ")})[]` : `${shown[0]}[]`];
  }
  if (variant.type !== "object") return [variant.type];
  if (depth <= 0) return ["object"];
  const listed = Object.entries(variant.properties ?? {});
  const others = additionalFieldsOf(variant);
  if (listed.length === 0) {
    const values = others ? showType(others, depth - 1) : "any";
    return [values === "any" ? "object" : `Record<string, ${values}>`];
  }
  const fields = listed.slice(0, MAX_SHOWN_FIELDS).map(([name, field]) => {
    const label = /^[A-Za-z_$][\w$]*$/.test(name) ? name : toJson(name);
    return `${label}${isOptional(variant, name) ? "?" : ""}: ${showType(within(variant, field), depth - 1)}`;
  });
  if (others || listed.length > MAX_SHOWN_FIELDS) fields.push("…");
  return [`{ ${fields.join(", ")} }`];
}

function showVariants(schema: Schema, depth: number): string[] {
  const shown = new Set(variants(schema).flatMap((variant) => showVariant(variant, depth)));
  return shown.has("any") ? ["any"] : [...shown];
}

/** A schema as TypeScript would write it, with `depth` levels of objects spelt out. */
export const showType = (schema: Schema, depth = 3): string => showVariants(schema, depth).join(" | ");
