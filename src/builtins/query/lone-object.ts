// A file that holds one object is a table of one row. This refuses a query that may as well mean a list in that object.

import { BehestError } from "../../core/errors.ts";
import { type Fields, isFields, type Value } from "../../core/value.ts";
import { valueAt } from "../../formats/key-path.ts";
import { keysToRows } from "../data/wrapped-rows.ts";
import type { Statement } from "./statement.ts";
import { quoteName, sameName } from "./table.ts";

const SUMMARIES = ["count_star", "count", "sum", "avg", "mean", "median", "min", "max"];

/** The names, in lower case, that only the object has, and none of the rows under these keys. */
function outerNames(data: Fields, keys: string[]): string[] {
  const rows = valueAt(data, keys) as Value[];
  const isInRows = (name: string) => rows.some((row) => isFields(row) && Object.hasOwn(row, name));
  return [...keys, ...Object.keys(data).filter((name) => !isInRows(name))].map((name) => name.toLowerCase());
}

/** The keys that lead to the list that the query may mean: one with the table's name, or one that it seems to sum up. */
function keysToMeantList(data: Fields, alias: string, { functions, columns }: Statement): string[] | undefined {
  const namesake = Object.keys(data).find((key) => sameName(key, alias) && Array.isArray(data[key]));
  if (namesake !== undefined) return [namesake];
  const keys = SUMMARIES.some((name) => functions.has(name)) ? keysToRows(data) : undefined;
  return keys && !outerNames(data, keys).some((name) => columns.has(name)) ? keys : undefined;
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
