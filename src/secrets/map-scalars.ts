import type { Value } from "../core/value.ts";
import { mapWritten } from "../core/written.ts";

export type Scalar = string | number | bigint;

/** Changes every text and number in a value, and the names of its fields. `field` is the name that one stands under. */
export function mapScalars(value: Value, change: (scalar: Scalar, field: string) => Value, field = ""): Value {
  if (value === null || value === undefined || typeof value === "boolean") return value;
  if (typeof value !== "object") return change(value, field);
  const changeName = (name: string) => String(change(name, ""));
  const copy = Array.isArray(value)
    ? value.map((item) => mapScalars(item, change, field))
    : Object.fromEntries(
        Object.entries(value).map(([name, part]) => [changeName(name), mapScalars(part, change, name)]),
      );
  return mapWritten(value, copy, changeName);
}
