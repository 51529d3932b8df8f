import { isFields, type Value } from "../../core/value.ts";

const isTable = (value: Value): boolean =>
  Array.isArray(value) && value.some((item) => isFields(item) || Array.isArray(item));

/** As a table, `{ "data": [{ … }] }` could be one row, or the rows under its key. This gives the keys that lead to those. */
export function keysToRows(value: Value): string[] | undefined {
  if (!isFields(value)) return undefined;
  for (const [key, field] of Object.entries(value)) {
    const inner = isTable(field) ? [] : keysToRows(field);
    if (inner) return [key, ...inner];
  }
  return undefined;
}
