import type { Schema } from "../expression/schema.ts";
import { parseJson, type Value } from "../expression/value.ts";

export const typesOf = (schema: Schema): string[] => [
  ...[schema.type ?? schema.enum?.map((choice) => typeof choice) ?? []].flat(),
  ...[...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap(typesOf),
];

function asJson(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** A word of a command line or a form as its schema's type. What does not fit stays text, for the checker to report. */
export function typed(text: string, schema: Schema): Value {
  const types = typesOf(schema);
  if (types.includes("string")) return types.includes("array") && text.startsWith("[") ? (asJson(text) ?? text) : text;
  // With no type to go by, 1.10 may be a version and 1e5 a commit.
  if (types.length === 0 && /^-?\d/.test(text) && String(asJson(text)) !== text) return text;
  if (!types.includes("array")) return asJson(text) ?? text;
  const list = asJson(text);
  if (Array.isArray(list)) return list;
  const items = schema.items ?? { type: "string" };
  // A comma can be part of a text, but not of a number or a choice.
  const splits = items.enum || items.type === "number" || items.type === "integer";
  return (splits ? text.split(",") : [text]).map((item) => typed(item, items));
}
