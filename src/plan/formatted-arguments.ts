import { flattenSchema, type Schema } from "../core/schema.ts";
import { type Fields, isFields, mapValues, own, toJson, type Value } from "../core/value.ts";
import { keepWritten } from "../core/written.ts";
import type { Inputs } from "./inputs.ts";

const fieldSchema = ({ properties, additionalProperties: others }: Schema, name: string): Schema[] => {
  const schema = own(properties, name) ?? others;
  return typeof schema === "object" ? [schema] : [];
};

const formatsBySchema = new WeakMap<object, Set<string>>();

/** Whether a format is anywhere in a schema, or in a capability's inputs. A long plan asks this often, so it is cached. */
export function hasFormat(schema: object, format: string): boolean {
  let formats = formatsBySchema.get(schema);
  if (!formats) {
    formats = new Set(Array.from(toJson(schema).matchAll(/"format":"([^"]*)"/g), ([, found = ""]) => found));
    formatsBySchema.set(schema, formats);
  }
  return formats.has(format);
}

/**
 * Changes each text that its schema marks with a `format`, at any depth. A list's format holds for its items.
 * `change` is also given the name of the input or field that holds the text.
 */
export function mapFormat(
  inputs: Inputs,
  args: Fields,
  format: string,
  change: (text: string, name: string) => string,
): Fields {
  const walk = (value: Value, declared: Schema[], name: string): Value => {
    const schemas = declared.flatMap(flattenSchema);
    const marked = schemas.filter((schema) => schema.format === format);
    if (schemas.length === 0 || value === null || typeof value === "boolean") return value;
    if (typeof value !== "object") return marked.length > 0 ? change(String(value), name) : value;
    if (isFields(value)) {
      const schemasOf = (key: string) => schemas.flatMap((schema) => fieldSchema(schema, key));
      return mapValues(value, (field, key) => walk(field, schemasOf(key), key));
    }
    const itemSchemas = [...marked, ...schemas.flatMap(({ items }) => (items ? [items] : []))];
    if (itemSchemas.length === 0) return value;
    const items = value.map((item) => walk(item, itemSchemas, name));
    return keepWritten(value, items);
  };
  return walk(args, [{ properties: inputs }], "") as Fields;
}

/** The texts among a call's arguments that their schemas mark with a format. */
export function withFormat(inputs: Inputs, args: Fields, format: string): string[] {
  const found: string[] = [];
  if (!hasFormat(inputs, format)) return found;
  mapFormat(inputs, args, format, (text) => {
    found.push(text);
    return text;
  });
  return found;
}
