import type { Fault } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import { suggest } from "../core/suggest.ts";
import { isFields, mapValues, own, toJson, toText, type Value } from "../core/value.ts";
import { ExpressionError } from "./error.ts";
import { Inference, typeOfList, typeOfLiteral } from "./infer.ts";
import { kindOf } from "./operators.ts";
import { showType } from "./show-type.ts";
import { parseTemplate } from "./template.ts";
import {
  ANY,
  additionalFieldsOf,
  itemsOf,
  kindOfVariant,
  listOf,
  NUMBER,
  present,
  recordOf,
  TEXT,
  union,
  type Variant,
  variants,
  within,
} from "./variants.ts";

export { showType };

export interface Typing {
  type: Schema;
  /** Each `place` is a path inside the template, such as `rows[0].name`, and empty for the template itself. */
  faults: Fault[];
  /** The names of the fields that it reads and a schema declares optional, for `render`. */
  optional: string[];
}

/** The type of what a template renders to, and all that is wrong with it whatever the values in scope are. */
export function typeOf(template: Value, scope: Record<string, Schema>): Typing {
  const faults = new Map<string, Fault>();
  let place = "";
  const report = (message: string, suggestion?: string): void => {
    faults.set(place + message, { place, message, suggestion });
  };
  const inference = new Inference(scope, report);

  function typeOfText(text: string): Schema {
    try {
      const types = parseTemplate(text).map((part) =>
        typeof part === "string" ? typeOfLiteral(part) : inference.type(part.node),
      );
      return types.length === 1 ? (types[0] as Schema) : TEXT;
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      report(error.message, error.suggestion);
      return ANY;
    }
  }

  function walk(value: Value, path: string): Schema {
    place = path;
    if (typeof value === "string") return typeOfText(value);
    if (Array.isArray(value)) return typeOfList(value.map((item, index) => walk(item, `${path}[${index}]`)));
    if (!isFields(value)) return typeOfLiteral(value ?? null);
    const properties = mapValues(value, (field, name) => walk(field, path ? `${path}.${name}` : name));
    return { type: "object", properties, additionalProperties: false };
  }

  const type = walk(template, "");
  return { type, faults: [...faults.values()], optional: [...inference.optional] };
}

const MAX_COMPARED_DEPTH = 6;

function conflict(actual: Variant, wanted: Variant, depth: number): string | undefined {
  if (!actual.type || !wanted.type) return undefined;
  if (kindOfVariant(actual) !== kindOfVariant(wanted))
    return `expected ${showType(wanted, 1)}, got ${showType(actual, 1)}`;
  const known = actual.const as Value | undefined;
  if (wanted.type === "integer" && typeof known === "number" && !Number.isInteger(known))
    return `expected integer, got ${known}`;
  if (wanted.enum && known !== undefined && !wanted.enum.includes(known)) {
    return `${toJson(known)} is not one of the choices; ${suggest(toText(known), wanted.enum.map(toText))}`;
  }
  if (actual.type === "array") {
    const reason = mismatch(itemsOf(actual), itemsOf(wanted), depth + 1);
    return reason && `in each item, ${reason}`;
  }
  if (actual.type !== "object") return undefined;
  for (const [name, field] of Object.entries(wanted.properties ?? {})) {
    const given = own(actual.properties, name);
    const reason = given && mismatch(within(actual, given), within(wanted, field), depth + 1);
    if (reason) return `in \`${name}\`, ${reason}`;
  }
  const required = Array.isArray(wanted.required) && !additionalFieldsOf(actual) ? wanted.required : [];
  const missing = required.find((name) => !own(actual.properties, name));
  return missing && `the field \`${missing}\` is missing`;
}

/** Why no value of the actual type can fit the wanted type. Gives nothing if some value might. */
export function mismatch(actual: Schema, wanted: Schema, depth = 0): string | undefined {
  if (depth > MAX_COMPARED_DEPTH) return undefined;
  const choices = variants(wanted);
  const given = present(actual);
  if (given[0]?.type === "null" && (depth > 0 || wanted.optional || wanted.default !== undefined)) return undefined;
  let closest: string | undefined;
  for (const variant of given) {
    for (const choice of choices) {
      const reason = conflict(variant, choice, depth);
      if (!reason) return undefined;
      if (kindOfVariant(variant) === kindOfVariant(choice)) closest ??= reason;
    }
  }
  return closest ?? `expected ${showType(wanted, 1)}, got ${showType(actual, 1)}`;
}

const MAX_INFERRED_DEPTH = 8;
/** An object with more names than this is a table keyed by data, and its names are values too. */
const MAX_INFERRED_FIELDS = 200;

function inferAll(values: Value[], depth: number): Schema {
  if (depth > MAX_INFERRED_DEPTH) return {};
  const types = [...new Set(values.map(kindOf))].map((kind): Schema => {
    if (kind === "array") return listOf(inferAll(values.filter(Array.isArray).flat(), depth + 1));
    if (kind !== "object") return kind === "number" ? NUMBER : { type: kind };
    const objects = values.filter(isFields);
    const columns = new Map<string, Value[]>();
    for (const object of objects) {
      for (const [name, field] of Object.entries(object)) {
        const column = columns.get(name);
        if (column) column.push(field);
        else columns.set(name, [field]);
      }
    }
    if (columns.size > MAX_INFERRED_FIELDS) return recordOf(inferAll([...columns.values()].flat(), depth + 1));
    const fields = [...columns].map(([name, column]) => {
      const type = inferAll(column, depth + 1);
      return [name, column.length < objects.length ? { ...type, optional: true } : type];
    });
    return { type: "object", properties: Object.fromEntries(fields) };
  });
  // A field seen only as null may hold anything another time.
  return types.every(({ type }) => type === "null") ? {} : union(types);
}

/** The names and types in a value, and never the values themselves. */
export const inferSchema = (value: Value): Schema => inferAll([value], 0);
