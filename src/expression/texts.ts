// What can be done with the texts of a template without parsing them. The dashboard uses this, and has no parser.

import { isFields, mapValues, type Value } from "../core/value.ts";

export const OPEN = "${{";

export function hasExpression(value: unknown): boolean {
  if (typeof value === "string") return value.includes(OPEN);
  return typeof value === "object" && value !== null && Object.values(value).some(hasExpression);
}

export function mapTexts(value: Value, change: (text: string) => Value): Value {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  return isFields(value) ? mapValues(value, (field) => mapTexts(field, change)) : value;
}

/** A template that renders as exactly this value, for text from outside that must stay text. */
export const escapeTemplate = <T extends Value>(value: T): T =>
  mapTexts(value, (text) => text.replaceAll(OPEN, () => `${OPEN} "${OPEN}" }}`)) as T;
