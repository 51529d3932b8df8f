import { type Fields, isFields, type Value } from "../../core/value.ts";

const USUAL_KEY_OF_ROWS = /^(data|items|results|rows|records|values?|entries|hits)$/i;
const KEY_OF_A_PAGE = /^(total|count|page|per_?page|next|prev|limit|offset|cursor|has_?more|meta|links)/i;

/** An empty list does not show what it would hold, so only the keys tell a page with no rows from a record. */
function holdsRows(object: Fields, key: string): boolean {
  const list = object[key];
  if (!Array.isArray(list)) return false;
  if (list.length > 0) return list.some((item) => isFields(item) || Array.isArray(item));
  return (
    USUAL_KEY_OF_ROWS.test(key) || Object.keys(object).every((other) => other === key || KEY_OF_A_PAGE.test(other))
  );
}

/** As a table, `{ "data": [{ … }] }` could be one row, or the rows under its key. This gives the keys that lead to those. */
export function keysToRows(value: Value): string[] | undefined {
  if (!isFields(value)) return undefined;
  for (const [key, field] of Object.entries(value)) {
    const inner = holdsRows(value, key) ? [] : keysToRows(field);
    if (inner) return [key, ...inner];
  }
  return undefined;
}
