// This folder has what every other one uses, and it imports none of them: values, errors, schemas and small helpers.
// Start here, with the values that steps take and give, and with errors.ts.

import { isInteger, parse, stringify } from "lossless-json";

/** What steps take and give: JSON, with integers beyond 2^53 as bigints so that they keep their digits. */
export type Value = null | boolean | number | bigint | string | Value[] | Fields;
export type Fields = { [name: string]: Value };

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Looks a name up without reaching `constructor` and the rest of the prototype. */
export const own = <T>(record: Record<string, T> | undefined, name: string): T | undefined =>
  record && Object.hasOwn(record, name) ? record[name] : undefined;

export const parseNumber = (digits: string): number | bigint =>
  isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);

const LONG_INTEGER = /(?:^|[\s:,[])-?\d{16}/;

/** The native parser is ten times faster, so it reads all text that has no digits to lose. */
export function parseJson<T = Value>(text: string): T {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as T;
}

export function toJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? "null";
  } catch {
    // The native writer refuses bigints.
    return stringify(value, null, indent) ?? "null";
  }
}

/** A value as it reads inside text. */
export const toText = (value: Value | undefined): string =>
  value === null || value === undefined ? "" : typeof value === "object" ? toJson(value) : String(value);

export function mapValues<A, B>(record: Record<string, A>, change: (value: A, name: string) => B): Record<string, B> {
  // A copy is three times faster than `Object.fromEntries`, and a field called `__proto__` stays a field of it.
  const mapped: Record<string, A | B> = { ...record };
  for (const name of Object.keys(record)) mapped[name] = change(record[name] as A, name);
  return mapped as Record<string, B>;
}
