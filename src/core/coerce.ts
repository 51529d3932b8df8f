// Reads text from a command line, a form, a query or a model as the type that its schema names.

import { BehestError } from "./errors.ts";
import { flattenSchema, type Schema, typeOfValue, typesOf } from "./schema.ts";
import { type Fields, mapValues, own, parseJson, toText, type Value } from "./value.ts";

/** The value that a text spells as JSON, or nothing if it is not JSON. */
export function tryParseJson(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Ordinary text can start with a word in brackets, as in `[WIP] Fix it` or `[id].tsx`. */
const BRACKETED_WORD_THEN_TEXT = /^\s*\[[^[\]{"',]*\]\s*[^\s,\]}]/;
/** Ordinary text can start with a brace, as in `{a,b}.txt` or `{{ name }}`, but then no key follows it. */
const OBJECT_START = /^\s*\{\s*(["'“‘]|[\w-]+\s*:|$)/;

/** The list or object that a text sets out to be, whether or not it is sound JSON. */
function attemptedType(text: string): "array" | "object" | undefined {
  if (OBJECT_START.test(text)) return "object";
  return /^\s*\[/.test(text) && !BRACKETED_WORD_THEN_TEXT.test(text) ? "array" : undefined;
}

/** A schema that names no type allows them all. */
function allows(schema: Schema, type: string): boolean {
  const types = typesOf(schema);
  return types.length === 0 || types.includes(type) || (type === "integer" && types.includes("number"));
}

const itemsOf = (schema: Schema): Schema => flattenSchema(schema).find(({ items }) => items)?.items ?? {};

/** Whether the text starts as a list or an object that the schema takes, and yet is not JSON. */
export function isBrokenJson(text: string, schema: Schema): boolean {
  const type = attemptedType(text);
  if (type === undefined || tryParseJson(text) !== undefined) return false;
  return allows(schema, type) || (allows(schema, "array") && allows(itemsOf(schema), type));
}

/** The digits of a number without its point, its exponent and the zeros at either end. */
const digitsOf = (text: string): string => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** Any 15 digits fit in a number. More do only if the number gives those same digits back. */
function refuseRounding(text: string, value: number): void {
  const digits = digitsOf(text);
  if (
    digits.length <= 15 ||
    digits === digitsOf(String(value)) ||
    digits === digitsOf(value.toPrecision(Math.min(digits.length, 100)))
  )
    return;
  throw new BehestError("invalid_argument", `${text} has more digits than a number holds, and would become ${value}.`, {
    suggestion: "Round it first.",
  });
}

/** The value that the text spells as JSON, if the schema takes it and it is not just another text. */
function readAsJson(text: string, schema: Schema): Value | undefined {
  const value = tryParseJson(text);
  if (value === undefined || typeof value === "string" || !allows(schema, typeOfValue(value))) return undefined;
  // A program's flag with an optional value, as in `--color[=WHEN]`, is typed so. The boolean false would leave it out.
  if (typeof value === "boolean" && Array.isArray(schema.type) && schema.type.includes("string")) return undefined;
  const isNumber = typeof value === "number" || typeof value === "bigint";
  // Where text would do as well, 1.10 may be a version and 1e5 a commit.
  if (isNumber && allows(schema, "string") && String(value) !== text) return undefined;
  if (typeof value === "number" && Number.isFinite(value)) refuseRounding(text, value);
  return value === Number.POSITIVE_INFINITY || value === Number.NEGATIVE_INFINITY ? undefined : value;
}

/** JSON's quotes are the way to give a text, such as "null", that would otherwise be read as something else. */
function readAsText(text: string, schema: Schema): string {
  const quoted = tryParseJson(text);
  if (typeof quoted !== "string") return text;
  const needsQuotes = readAsJson(quoted, schema) !== undefined || isBrokenJson(quoted, schema);
  return needsQuotes || typesOf(schema).length === 0 ? quoted : text;
}

/** A text that stands for a list of one item, or of several numbers or choices with commas between them. */
function readAsItems(text: string, items: Schema): Value[] {
  const itemTypes = typesOf(items);
  if (itemTypes.length === 0) return [readAsJson(text, { type: "object" }) ?? text];
  const isNumeric = itemTypes.every((type) => type === "number" || type === "integer");
  // A comma can be part of a text, and even of a choice, but not of a number.
  const splitsAtCommas = items.enum ? !items.enum.includes(text) : isNumeric;
  return (splitsAtCommas ? text.split(",") : [text]).map((item) => coerceText(item, items));
}

/**
 * Text that spells a value which the schema takes is that value. Text that does not fit stays text, so that the
 * checker can say what is wrong with it.
 */
export function coerceText(text: string, schema: Schema): Value {
  const choices = flattenSchema(schema).flatMap((part) => part.enum ?? []);
  const choice = choices.find((value) => value !== null && toText(value) === text);
  if (choice !== undefined) return choice;

  const value = readAsJson(text, schema);
  if (value !== undefined) return value;
  if (allows(schema, "string")) return readAsText(text, schema);
  if (isBrokenJson(text, schema)) return text;
  // A word given for rows is a file's name, and never a table of one row.
  if (schema.format === "rows" && attemptedType(text) === undefined) return text;
  if (allows(schema, "array")) return readAsItems(text, itemsOf(schema));
  return tryParseJson(text) ?? text;
}

/**
 * Coerces the values of a request's fields. They may have come as JSON, where "5" and "null" are meant as text, so a
 * text is changed only if its schema names types and text is not among them, or if it spells a list.
 */
export function coerceFields(values: Fields, schemas: Record<string, Schema>): Fields {
  return mapValues(values, (value, name) => {
    const schema = own(schemas, name) ?? {};
    if (typeof value !== "string" || typesOf(schema).length === 0) return value;
    return allows(schema, "string") && !value.startsWith("[") ? value : coerceText(value, schema);
  });
}
