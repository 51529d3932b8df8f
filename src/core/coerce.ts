import { type Schema, typesOf } from "./schema.ts";
import { type Fields, mapValues, own, parseJson, type Value } from "./value.ts";

/** The value that a text spells as JSON, or nothing if it is not JSON. */
export function tryParseJson(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/**
 * Reads text from a command line, a form, a query or a model as the type that its schema names.
 * Text that does not fit stays text, so that the checker can say what is wrong with it.
 */
export function coerceText(text: string, schema: Schema): Value {
  const types = typesOf(schema);
  const takesList = types.includes("array");
  if (types.includes("string") && !(takesList && text.startsWith("["))) return text;

  const parsed = tryParseJson(text);
  // With no type to go by, 1.10 may be a version and 1e5 a commit.
  const wouldLoseSpelling = types.length === 0 && /^-?\d/.test(text) && String(parsed) !== text;
  if (wouldLoseSpelling) return text;
  if (!takesList || types.includes("string") || Array.isArray(parsed)) return parsed ?? text;

  const items = schema.items ?? { type: "string" };
  // A comma can be part of a text, but not of a number or a choice.
  const splitsAtCommas = items.enum || items.type === "number" || items.type === "integer";
  return (splitsAtCommas ? text.split(",") : [text]).map((item) => coerceText(item, items));
}

/** Coerces those of the values that are text and have a declared type. The others are left as they are. */
export function coerceFields(values: Fields, schemas: Record<string, Schema>): Fields {
  return mapValues(values, (value, name) => {
    const schema = own(schemas, name) ?? {};
    return typeof value === "string" && typesOf(schema).length > 0 ? coerceText(value, schema) : value;
  });
}
