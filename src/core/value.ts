// This folder has what every other one uses, and it imports none of them: values, errors, schemas and small helpers.
// Start here, with the values that steps take and give, and with errors.ts.

import { parseNumber, readJson, toJson } from "./json.ts";
import { keepWritten } from "./written.ts";

export { parseNumber, toJson };

/** What steps take and give: JSON, with integers beyond 2^53 as bigints so that they keep their digits. */
export type Value = null | boolean | number | bigint | string | Value[] | Fields;
export type Fields = { [name: string]: Value };

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Looks a name up without reaching `constructor` and the rest of the prototype. */
export const own = <T>(record: Record<string, T> | undefined, name: string): T | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

export const parseJson = <T = Value>(text: string): T => readJson(text) as T;

/** A value as it reads inside text. */
export const toText = (value: Value | undefined): string =>
  value === null || value === undefined ? "" : typeof value === "object" ? toJson(value) : String(value);

export function mapValues<A, B>(record: Record<string, A>, change: (value: A, name: string) => B): Record<string, B> {
  // A copy is three times faster than `Object.fromEntries`, and a field called `__proto__` stays a field of it.
  const mapped: Record<string, A | B> = { ...record };
  for (const name of Object.keys(record)) mapped[name] = change(record[name] as A, name);
  return keepWritten(record, mapped as Record<string, B>);
}

/**
 * Applies `change` to each item of a list or each field of an object. If it changes none of them, the result is the
 * value itself, so that a walk over a large table does not copy it.
 */
export function mapParts(value: Value, change: (part: Value) => Value): Value {
  if (typeof value !== "object" || value === null) return value;
  const parts = value as Fields;
  let copy: Fields | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const changed = change(parts[key] as Value);
    if (Object.is(changed, parts[key])) continue;
    copy ??= keepWritten(value, Array.isArray(value) ? [...value] : { ...value }) as Fields;
    copy[key] = changed;
  }
  return copy ?? value;
}

/** Each text in a value, at any depth. Names of fields are left out. */
export function* textsIn(value: Value | undefined): Generator<string> {
  if (typeof value === "string") yield value;
  else if (typeof value === "object" && value !== null) for (const part of Object.values(value)) yield* textsIn(part);
}
