import { flattenSchema, type Schema } from "../core/schema.ts";
import { type Fields, isFields, mapValues, own, type Value } from "../core/value.ts";
import type { Inputs } from "./inputs.ts";

const fieldSchema = ({ properties, additionalProperties: others }: Schema, name: string): Schema[] => {
  const schema = own(properties, name) ?? others;
  return typeof schema === "object" ? [schema] : [];
};

/** Changes each text that its schema marks with a `format`, at any depth. A list's format holds for its items. */
export function mapFormat(inputs: Inputs, args: Fields, format: string, change: (text: string) => string): Fields {
  const walk = (value: Value, declared: Schema[]): Value => {
    const schemas = declared.flatMap(flattenSchema);
    const marked = schemas.filter((schema) => schema.format === format);
    if (schemas.length === 0 || value === null || typeof value === "boolean") return value;
    if (typeof value !== "object") return marked.length > 0 ? change(String(value)) : value;
    if (isFields(value)) {
      return mapValues(value, (field, name) =>
        walk(
          field,
          schemas.flatMap((schema) => fieldSchema(schema, name)),
        ),
      );
    }
    const items = [...marked, ...schemas.flatMap(({ items }) => (items ? [items] : []))];
    return items.length > 0 ? value.map((item) => walk(item, items)) : value;
  };
  return walk(args, [{ properties: inputs }]) as Fields;
}

export function withFormat(inputs: Inputs, args: Fields, format: string): string[] {
  const found: string[] = [];
  mapFormat(inputs, args, format, (text) => {
    found.push(text);
    return text;
  });
  return found;
}
