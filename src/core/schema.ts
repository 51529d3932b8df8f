import type { Value } from "./value.ts";

export type JsonType = "string" | "number" | "integer" | "boolean" | "array" | "object" | "null";

/** JSON Schema, which is also the type language of expressions. `{}` is a value known only at run time. */
export interface Schema {
  type?: JsonType | JsonType[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  items?: Schema;
  enum?: Value[];
  default?: Value;
  format?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  /** An input that may be left out, or an output field that may be absent. */
  optional?: boolean;
  [keyword: string]: unknown;
}

/** The schema itself, and every schema that its `anyOf`, `oneOf` and `allOf` list, at any depth. */
export function flattenSchema(schema: Schema): Schema[] {
  const parts = [...(schema.allOf ?? []), ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])];
  return [schema, ...parts.flatMap(flattenSchema)];
}

/** The narrowest of JSON Schema's types that a value has. */
export function typeOfValue(value: Value): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return typeof value as JsonType;
}

/** The names of the types that a schema allows. It is empty if the schema says nothing of the type. */
export function typesOf(schema: Schema): string[] {
  return flattenSchema(schema).flatMap(({ type, enum: choices = [] }) => type ?? choices.map(typeOfValue));
}
