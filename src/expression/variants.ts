// Types are JSON Schemas. This file breaks a schema into its alternatives, called variants, and combines them again.

import type { JsonType, Schema } from "../core/schema.ts";
import { mapValues, own, type Value } from "../core/value.ts";
import { KIND_NAMES, type Kind, kindOf } from "./operators.ts";

export const ANY: Schema = {};
export const TEXT: Schema = { type: "string" };
export const NUMBER: Schema = { type: "number" };
export const INTEGER: Schema = { type: "integer" };
export const BOOLEAN: Schema = { type: "boolean" };
export const NULL: Schema = { type: "null" };

export const listOf = (items: Schema): Schema => ({ type: "array", items });
export const recordOf = (values: Schema): Schema => ({ type: "object", additionalProperties: values });
export const tupleOf = (...items: Schema[]): Schema => ({ ...listOf(union(items)), prefixItems: items });

/** One alternative of a schema: a single type with no reference or combinator left. With no type, it is anything. */
export interface Variant extends Schema {
  type?: JsonType;
}

const TYPES = new Set<unknown>(["string", "number", "integer", "boolean", "array", "object", "null"]);
const MAX_VARIANTS = 24;
/** Schemas come from outside and may refer to themselves. One that takes more steps than this is left to run time. */
const MAX_STEPS = 200;

export const kindOfVariant = ({ type }: Variant): Kind | undefined => (type === "integer" ? "number" : type);
export const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A part of a schema, with the definitions that its references need. */
export function within(parent: Schema, part: unknown): Schema {
  if (!isSchema(part)) return ANY;
  const { $defs, definitions } = parent;
  return $defs || definitions
    ? { ...($defs ? { $defs } : {}), ...(definitions ? { definitions } : {}), ...part }
    : part;
}

function resolveReference(schema: Schema, reference: string): Schema {
  const [root, ...path] = reference.split("/").map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = path.reduce<unknown>((holder, name) => (isSchema(holder) ? own(holder, name) : undefined), schema);
  return root === "#" && path.length > 1 ? within(schema, found) : ANY;
}

function typesOf(schema: Schema): JsonType[] {
  if (schema.type) return [schema.type].flat().filter((type) => TYPES.has(type));
  const values = "const" in schema ? [schema.const as Value] : schema.enum;
  if (Array.isArray(values)) return [...new Set(values.map(kindOf))];
  return schema.properties ? ["object"] : schema.items ? ["array"] : [];
}

/** The type of the values that fit both variants. The list is empty if there are none. */
function intersect(a: Variant, b: Variant): Variant[] {
  if (a.type && b.type && kindOfVariant(a) !== kindOfVariant(b)) return [];
  const both: Variant = { ...a, ...b, type: b.type ?? a.type };
  if (a.properties && b.properties) {
    const merged = mapValues(b.properties, (field, name): Schema => {
      const other = own(a.properties, name);
      return other ? { allOf: [other, field], optional: other.optional && field.optional } : field;
    });
    both.properties = { ...a.properties, ...merged };
  }
  if (Array.isArray(a.required) && Array.isArray(b.required)) both.required = [...a.required, ...b.required];
  return [both];
}

function expand(schema: Schema, allowance: { steps: number }): Variant[] {
  if (--allowance.steps < 0) return [{}];
  const { $ref, anyOf, oneOf, allOf, nullable, type: _, ...rest } = schema;
  const types = typesOf(schema);
  const parts = (list: unknown): Variant[][] =>
    Array.isArray(list) ? list.map((part) => expand(within(schema, part), allowance)) : [];
  const constraints = [parts(anyOf).flat(), parts(oneOf).flat(), ...parts(allOf)];
  if (typeof $ref === "string") constraints.push(expand(resolveReference(schema, $ref), allowance));
  let found: Variant[] = types.length > 0 ? types.map((type) => ({ ...rest, type })) : [rest];
  for (const constraint of constraints) {
    if (constraint.length > 0) found = found.flatMap((a) => constraint.flatMap((b) => intersect(a, b)));
    if (found.length === 0 || found.length > MAX_VARIANTS) return [{}];
  }
  return nullable === true ? [...found, { type: "null" }] : found;
}

export function variants(schema: Schema): Variant[] {
  if (!isSchema(schema) || schema === ANY) return [{}];
  const plain =
    TYPES.has(schema.type) && !(schema.$ref || schema.anyOf || schema.oneOf || schema.allOf || schema.nullable);
  return plain ? [schema as Variant] : expand(schema, { steps: MAX_STEPS });
}

/** The variants other than null, since a null is caught at run time. A type that can only be null keeps it. */
export function present(schema: Schema): Variant[] {
  const all = variants(schema);
  const others = all.filter(({ type }) => type !== "null");
  return others.length > 0 ? others : all;
}

export const nameOfType = (type: Schema): string =>
  [...new Set(present(type).map((variant) => KIND_NAMES[kindOfVariant(variant) ?? "null"]))].join(" or ");

export const mayBe = (schema: Schema, kind: Kind): boolean =>
  variants(schema).some((variant) => !variant.type || kindOfVariant(variant) === kind);

export const isOnly = (schema: Schema, kind: Kind): boolean =>
  variants(schema).every((variant) => kindOfVariant(variant) === kind);

const fieldNames = ({ properties }: Variant): string => Object.keys(properties ?? {}).join();

/** A type can repeat its parts, and so double with each level. What lies past this many unions is left to run time. */
const MAX_INNER_UNIONS = 10_000;
/** Set while a union is being worked out. */
let innerUnionsLeft: number | undefined;

/** The type of the values that fit any of the schemas. */
export function union(schemas: Schema[]): Schema {
  if (schemas.length === 1) return schemas[0] as Schema;
  if (innerUnionsLeft !== undefined) return innerUnionsLeft-- > 0 ? unite(schemas) : ANY;
  innerUnionsLeft = MAX_INNER_UNIONS;
  try {
    return unite(schemas);
  } finally {
    innerUnionsLeft = undefined;
  }
}

function unite(schemas: Schema[]): Schema {
  const groups = new Map<string, Set<Variant>>();
  for (const variant of schemas.flatMap(variants)) {
    if (!variant.type) return ANY;
    const key = variant.type === "object" ? `{${fieldNames(variant)}` : variant.type;
    groups.set(key, (groups.get(key) ?? new Set()).add(variant));
  }
  if (groups.size === 0 || groups.size > MAX_VARIANTS) return ANY;
  const merged = [...groups.values()].flatMap((group) => merge([...group]));
  if (merged.length > MAX_VARIANTS) return ANY;
  return merged.length === 1 ? (merged[0] as Schema) : { anyOf: merged };
}

/**
 * Merges variants of one type; objects must have the same fields. Those with references may be recursive, so they stay
 * apart.
 */
function merge(group: Variant[]): Schema[] {
  const [first = {}] = group;
  if (group.length === 1) return group;
  if (first.type !== "array" && first.type !== "object") return [{ type: first.type }];
  if (group.some((variant) => variant.$defs || variant.definitions)) return group;
  if (first.type === "array") {
    const filled = group.filter(({ maxItems }) => maxItems !== 0);
    return filled.length > 1 ? [listOf(union(filled.map(itemsOf)))] : [filled[0] ?? first];
  }
  const properties = mapValues(first.properties ?? {}, (_, name) => {
    const type = union(group.map((variant) => within(variant, own(variant.properties, name))));
    return group.some((variant) => isOptional(variant, name)) ? { ...type, optional: true } : type;
  });
  const others = group.map(additionalFieldsOf).filter(isSchema);
  return [{ type: "object", properties, additionalProperties: others.length > 0 && union(others) }];
}

export const orNull = (schema: Schema): Schema => union([schema, NULL]);

export function itemsOf(schema: Schema): Schema {
  const lists = variants(schema).filter(({ type, maxItems }) => !type || (type === "array" && maxItems !== 0));
  return union(
    lists.flatMap((list) =>
      [...(Array.isArray(list.prefixItems) ? list.prefixItems : []), list.items].map((item) => within(list, item)),
    ),
  );
}

export const isOptional = ({ properties, required }: Variant, name: string): boolean =>
  own(properties, name)?.optional === true || (Array.isArray(required) && !required.includes(name));

/** The type of the fields that an object does not list, or nothing if its list is complete. */
export function additionalFieldsOf(variant: Variant): Schema | undefined {
  const { additionalProperties: others, patternProperties } = variant;
  if (patternProperties) return ANY;
  if (others === undefined) return fieldNames(variant) === "" ? ANY : undefined;
  return others === false ? undefined : within(variant, others);
}

/** The type of any field of an object. */
export function valuesOf(schema: Schema): Schema {
  const objects = variants(schema).filter(({ type }) => !type || type === "object");
  return union(
    objects.flatMap((object) => {
      const listed = Object.values(object.properties ?? {});
      if (listed.length > 100) return [ANY];
      const others = additionalFieldsOf(object);
      return [...listed.map((field) => within(object, field)), ...(others ? [others] : [])];
    }),
  );
}
