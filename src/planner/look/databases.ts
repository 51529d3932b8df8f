// The files that declare their own columns: SQLite and Parquet.

import { withDuckDb } from "../../builtins/query/packages.ts";
import { withScratch } from "../../builtins/query/scratch.ts";
import { toValue } from "../../builtins/query/sqlite-rows.ts";
import { linkTo, quoteName, quoteText } from "../../builtins/query/table.ts";
import { RowMaker } from "../../core/row-maker.ts";
import { type Fields, toJson, type Value } from "../../core/value.ts";
import { setLayout } from "../../core/written.ts";
import type { Home } from "../../home/home.ts";
import { UserDatabase } from "../../store/user-database.ts";
import { looksLikeData } from "../shapes.ts";
import { tableOf, UNREAD } from "./datasets.ts";
import { START_BYTES } from "./file-start.ts";
import type { Column, Dataset } from "./sight.ts";

const MOST_TABLES = 100;
const MOST_ROWS = 50;
const LOCK_WAIT_MS = 200;
const PARQUET_MS = 2000;

function declaredTable(columns: Required<Pick<Column, "name" | "type">>[], cells: Value[][], isWhole: boolean) {
  const layout = { names: columns.map(({ name }) => name) };
  const maker = new RowMaker(layout);
  const rows: Fields[] = cells.map((row) => maker.make(row));
  if (rows.length === 0) setLayout(rows, layout);
  const shown = columns.map((column) => (looksLikeData(column.name) ? { ...column, name: undefined } : column));
  return tableOf(rows, isWhole, shown);
}

function firstRows(rows: Iterable<unknown[]>): { cells: Value[][]; isWhole: boolean } {
  const cells: Value[][] = [];
  let bytes = 0;
  for (const row of rows) {
    cells.push(row.map(toValue));
    bytes += toJson(cells.at(-1)).length;
    if (cells.length === MOST_ROWS || bytes > START_BYTES) return { cells, isWhole: false };
  }
  return { cells, isWhole: true };
}

function readSqliteTable(database: UserDatabase, name: string): Dataset | undefined {
  try {
    const { columns, isStored } = database.describe(name);
    // The first row of a view can take any time to work out.
    const { cells, isWhole } = isStored
      ? firstRows(database.read(quoteName(name)).rows)
      : { cells: [], isWhole: false };
    const declared = columns.map(({ name, type, parent }) => ({
      name,
      type: type || "any",
      detail: parent ? `refers to ${toJson(parent)}` : undefined,
    }));
    return declaredTable(declared, cells, isWhole);
  } catch {
    // A broken view, or a table that needs an extension, does not hide the others.
    return undefined;
  }
}

export function readSqlite(file: string): Dataset[] {
  const database = new UserDatabase(file, LOCK_WAIT_MS);
  try {
    const read = (name: string, at: number) => (at < MOST_TABLES && readSqliteTable(database, name)) || UNREAD;
    return database.tableNames().map((name, at) => ({ ...read(name, at), name }));
  } finally {
    database.close();
  }
}

export async function readParquet(home: Home, file: string): Promise<Dataset[]> {
  const { Database } = await withDuckDb(() => import("../../builtins/query/engine.ts"));
  return withScratch(home, async (scratch) => {
    const database = await Database.open(scratch, AbortSignal.timeout(PARQUET_MS));
    try {
      const from = `read_parquet(${quoteText(linkTo(scratch, file).link)}, hive_partitioning = false)`;
      const result = await database.connection.runAndReadAll(`FROM ${from} LIMIT ${MOST_ROWS}`);
      // The type of an enum lists its values.
      const typeAt = (at: number) => String(result.columnType(at)).replace(/ENUM\(.*/s, "VARCHAR");
      const columns = result.columnNames().map((name, at) => ({ name, type: typeAt(at) }));
      return [{ ...declaredTable(columns, result.getRowsJson() as Value[][], false), hasSqlTypes: true }];
    } finally {
      database.close();
    }
  });
}
