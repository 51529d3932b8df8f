// SQL could spell a secret in another way, so an agent's query must not see one. DuckDB reads a Parquet file by itself,
// so the file's text is looked through first. If it holds a secret, the query is given a copy with marks.

import { type Fields, toJson, type Value } from "../../core/value.ts";
import type { Database } from "./database.ts";
import { batchesOf } from "./result.ts";
import type { QueryCall } from "./scratch.ts";
import { StagedRows } from "./staged-rows.ts";
import { type Part, quoteName, type Table } from "./table.ts";

/** The types that can hold text, also inside a list or a struct. */
const HOLDS_TEXT = /\b(VARCHAR|BLOB|JSON|ENUM|VARIANT|UUID)\b/;

interface Selected {
  name: string;
  sql: string;
  holdsText: boolean;
}

async function columnsOf({ connection }: Database, { from }: Part): Promise<Selected[]> {
  const described = (await connection.runAndReadAll(`DESCRIBE FROM ${from}`)).getRows();
  return described.map(([name, type]) => {
    const holdsText = HOLDS_TEXT.test(String(type));
    const column = quoteName(String(name));
    // As JSON, a blob is the text in it. Otherwise it would be hexadecimal, which no mask knows.
    return { name: String(name), holdsText, sql: holdsText && type !== "VARCHAR" ? `to_json(${column})` : column };
  });
}

async function* rowsOf(call: QueryCall, { connection }: Database, { from }: Part, columns: Selected[]) {
  const result = await connection.stream(`SELECT ${columns.map(({ sql }) => sql).join(", ")} FROM ${from}`);
  const toRow = (cells: Value[]): Fields =>
    Object.fromEntries(columns.map(({ name }, at) => [name, cells[at] ?? null]));
  for await (const batch of batchesOf(result, call.signal)) yield batch.map(toRow);
}

async function holdsSecret(call: QueryCall, database: Database, part: Part, columns: Selected[]): Promise<boolean> {
  const textColumns = columns.filter(({ holdsText }) => holdsText);
  if (textColumns.length === 0) return false;
  let isFound = false;
  // The result is read to its end, since DuckDB starts no other query while one is open.
  for await (const rows of rowsOf(call, database, part, textColumns)) {
    isFound ||= toJson(call.session.outputForPlan(rows)) !== toJson(rows);
  }
  return isFound;
}

async function masked(call: QueryCall, database: Database, part: Part): Promise<Part> {
  const columns = await columnsOf(database, part);
  if (!(await holdsSecret(call, database, part, columns))) return part;
  const staged = new StagedRows(call.scratch.newFile());
  staged.startFile(part.constant);
  for await (const rows of rowsOf(call, database, part, columns)) {
    for (const row of call.session.outputForPlan(rows) as Fields[]) staged.add(row);
  }
  return staged.finish();
}

/** Replaces each Parquet file that holds a secret. Those are the parts that declare their own columns. */
export async function maskParquet(call: QueryCall, database: Database, tables: Table[]): Promise<void> {
  for (const { parts } of tables) {
    for (const [at, part] of parts.entries()) if (!part.columns) parts[at] = await masked(call, database, part);
  }
}
