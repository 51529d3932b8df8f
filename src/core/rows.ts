// Lists that are used as tables.

import { type Fields, isFields, type Value } from "./value.ts";
import { layoutOf, namesOf, setLayout, setSpelling, spellingOf } from "./written.ts";

/** The names of all the rows' fields, in the order in which they first appear. */
export function columnsOf(rows: Value[]): string[] {
  const names = new Set(rows.length === 0 ? layoutOf(rows)?.names : []);
  for (const row of rows) if (isFields(row)) for (const name of namesOf(row)) names.add(name);
  return [...names];
}

/** A list as rows. An item that is not an object becomes a row with the one field `value`. */
export function asRows(items: Value[]): Fields[] {
  if (items.every(isFields)) return items;
  return items.map((value, index) => {
    if (isFields(value)) return value;
    const row = { value };
    const spelling = spellingOf(items, index);
    if (spelling !== undefined) setSpelling(row, "value", spelling);
    return row;
  });
}

/** Gives back `kept`, which is some of `rows`. If it is empty it remembers their columns, so that it has a header. */
export function keepColumns<T extends Value>(rows: Value[], kept: T[]): T[] {
  const [first = rows] = rows;
  if (kept.length > 0 || typeof first !== "object" || first === null) return kept;
  const layout = layoutOf(first) ?? (isFields(first) ? { names: namesOf(first) } : undefined);
  if (layout) setLayout(kept, layout);
  return kept;
}
