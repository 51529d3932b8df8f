import { isBlob } from "../core/blob.ts";
import type { Schema } from "../core/schema.ts";
import { mapValues, parseJson, toJson, type Value } from "../core/value.ts";
import { inferSchema } from "../expression/types.ts";

/** A key that is data and not a field's name: a long text, an email, a date, a path or an id. */
const DATUM = /.{60}|@.*\.|\d{4}|\d\D{1,3}\d+\D{1,3}\d|\/.*[/.]|^[A-Za-z]{1,4}[-_]\d+$/;
const IDENTIFIER = /^[\p{L}_$@][\p{L}\d_$-]*$/u;

const typesIn = (properties: Record<string, Schema>) =>
  new Set(Object.values(properties).map(({ optional, ...type }) => toJson(type)));

/** Whether an object is a table whose keys are data, such as counts by author, and not a record with fields. */
function isKeyedByData(properties: Record<string, Schema>): boolean {
  const fields = Object.entries(properties);
  if (fields.some(([name]) => DATUM.test(name) || !IDENTIFIER.test(name))) return true;
  if (fields.length < 2 || typesIn(properties).size > 1) return false;
  const [, first] = fields[0] as [string, Schema];
  const allVary = fields.every(([, { optional }]) => optional);
  const allNames = first.type === "number" && fields.every(([name]) => /^\p{Lu}/u.test(name));
  return first.type === "object" || allVary || allNames;
}

function withoutData(schema: Schema, inRows = false): Schema {
  const { properties, items, anyOf, additionalProperties: others } = schema;
  if (anyOf) return { ...schema, anyOf: anyOf.map((variant) => withoutData(variant, inRows)) };
  if (items) return { ...schema, items: withoutData(items, true) };
  if (typeof others === "object") return { ...schema, additionalProperties: withoutData(others) };
  if (!properties) return schema;
  // The keys that every row of a list has are its columns, however they are spelt.
  const columns = inRows && Object.entries(properties).every(([name, { optional }]) => !optional && !DATUM.test(name));
  if (columns || !isKeyedByData(properties)) {
    return { ...schema, properties: mapValues(properties, (field) => withoutData(field)) };
  }
  const [only, ...more] = typesIn(properties);
  const values = only && more.length === 0 ? withoutData(parseJson<Schema>(only)) : {};
  return { type: "object", additionalProperties: values, ...(schema.optional && { optional: true }) };
}

/** The field names and types that some values have in common, and nothing of the values themselves. */
export function shapeOf(samples: Value[]): Schema | undefined {
  const loaded = samples.filter((sample) => sample !== null && !isBlob(sample));
  return loaded.length > 0 ? withoutData(inferSchema(loaded).items ?? {}) : undefined;
}
