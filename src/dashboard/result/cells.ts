// How one value of a result is written for people, and how two of them are ordered.

import type { Schema } from "../../core/schema.ts";
import { toText, type Value } from "../../core/value.ts";
import { showSize } from "../../plan/preview-wording.ts";

export const isNumber = (value: Value): value is number | bigint =>
  typeof value === "number" || typeof value === "bigint";

/** These numbers name something, and separators would make them hard to recognise or to copy. */
export const isIdentifier = (name: string): boolean =>
  /(^|[_ .-])(id|number|no|code|port|pid|zip|year|line|index|phone)$/i.test(name) || /[a-z]Id$/.test(name);

const ZONED_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** The moment that a text names, if it has a time zone. Without one it could be any of several. */
const momentOf = (value: Value): number =>
  typeof value === "string" && ZONED_TIME.test(value) ? Date.parse(value) : Number.NaN;

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const collator = new Intl.Collator(undefined, { numeric: true });

/** Separates thousands from 10,000 on, and keeps every digit. */
const showNumber = (value: number | bigint): string =>
  String(value).replace(/(?<=^-?)\d{5,}/, (whole) => BigInt(whole).toLocaleString("en"));

export function showCell(value: Value, name: string, { format }: Schema = {}): string {
  if (typeof value === "number" && format === "bytes") return showSize(value);
  if (isNumber(value)) return isIdentifier(name) ? String(value) : showNumber(value);
  if (!Number.isNaN(momentOf(value))) return times.format(momentOf(value));
  const isPlainList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return isPlainList ? value.join(", ") : toText(value);
}

/** What a cell is sorted by: a number for numbers and moments, and otherwise its text. */
export function sortKeyOf(value: Value): number | bigint | string {
  if (isNumber(value)) return value;
  const moment = momentOf(value);
  return Number.isNaN(moment) ? toText(value) : moment;
}

/** Numbers come before texts. */
export function compareKeys(a: number | bigint | string, b: number | bigint | string): number {
  if (typeof a === "string" && typeof b === "string") return collator.compare(a, b);
  if (typeof a === "string" || typeof b === "string") return typeof a === "string" ? 1 : -1;
  return Number(a > b) - Number(a < b);
}
