// A file that holds one object is a table of one row. This refuses a query that may as well mean a list in that object.

import { BehestError } from "../../core/errors.ts";
import { type Fields, isFields, type Value } from "../../core/value.ts";
import { keysToRows } from "../data/wrapped-rows.ts";
import type { Statement } from "./statement.ts";
import { quoteName, sameName } from "./table.ts";

/** The keys that lead to the list that the query may mean: one with the table's name, or one that it seems to count. */
function keysToMeantList(data: Fields, alias: string, { functions, columns }: Statement): string[] | undefined {
  const namesake = Object.keys(data).find((key) => sameName(key, alias) && Array.isArray(data[key]));
  if (namesake !== undefined) return [namesake];
  const keys = functions.has("count_star") ? keysToRows(data) : undefined;
  const namesAKey = [...Object.keys(data), ...(keys ?? [])].some((key) => columns.has(key.toLowerCase()));
  return namesAKey ? undefined : keys;
}

export function checkLoneObject(data: Value, table: { file: string; alias: string }, statement: Statement): void {
  const { file, alias } = table;
  const keys = isFields(data) && keysToMeantList(data, alias, statement);
  if (!keys) return;
  const list = `SELECT unnest(${keys.map(quoteName).join(".")}, recursive := true) FROM doc`;
  throw new BehestError(
    "validation_error",
    `The table ${alias} could be all of ${file} as one row, or its list \`${keys.join(".")}\`.`,
    { suggestion: `Call the table doc. Its list is then (${list}).` },
  );
}
