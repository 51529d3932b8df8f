// The rows of a table or a view in a SQLite file. DuckDB would have to fetch an extension to read them.

import { CallFailure } from "../../core/call-failure.ts";
import { RowMaker } from "../../core/row-maker.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, parseNumber, type Value } from "../../core/value.ts";
import { setLayout } from "../../core/written.ts";
import { UserDatabase } from "../../store/user-database.ts";
import { quoteName, sameName } from "./table.ts";

const BATCH_ROWS = 2000;

export interface WantedTable {
  /** The table that the user asked for, if any. */
  table?: string;
  /** What the query calls the file. */
  alias: string;
}

function chooseTable(names: string[], { table, alias }: WantedTable): string {
  const wanted = table ?? (names.length === 1 ? (names[0] as string) : alias);
  const found = names.find((name) => sameName(name, wanted));
  if (found !== undefined) return found;
  throw new CallFailure(`It has no table \`${wanted}\`: ${suggest(wanted, names)}`, {
    suggestion: `Name one in the query, as in \`FROM ${alias}.${names[0] ?? "TABLE"}\`.`,
  });
}

export function toValue(cell: unknown): Value {
  if (typeof cell === "bigint") return parseNumber(String(cell));
  if (typeof cell === "number" && !Number.isFinite(cell)) return String(cell);
  return Buffer.isBuffer(cell) ? cell.toString("hex") : (cell as Value);
}

/** The rows, some thousands at a time. */
export function* sqliteRows(file: string, wanted: WantedTable): Generator<Fields[]> {
  const database = new UserDatabase(file);
  try {
    const { names, rows } = database.read(quoteName(chooseTable(database.tableNames(), wanted)));
    const maker = new RowMaker({ names });
    let batch: Fields[] = [];
    // This keeps the columns of a table that has no rows.
    setLayout(batch, { names });
    for (const cells of rows) {
      if (batch.push(maker.make(cells.map(toValue))) < BATCH_ROWS) continue;
      yield batch;
      batch = [];
    }
    yield batch;
  } finally {
    database.close();
  }
}
