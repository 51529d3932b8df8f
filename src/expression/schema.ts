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
