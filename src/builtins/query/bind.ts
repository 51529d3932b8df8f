// Checks a query against its tables' columns, and gives it ready to run. No row is read here.

import type { DuckDBPreparedStatement } from "@duckdb/node-api";
import { BehestError } from "../../core/errors.ts";
import { didYouMean } from "../../core/suggest.ts";
import { type Database, type DuckDbError, detailsOf, summaryOf } from "./database.ts";
import { orderedAmong, type Statement } from "./statement.ts";
import { sameName, spell, type Table } from "./table.ts";
import { refuseOrderAsText } from "./text-order.ts";
import { createViews, viewName } from "./views.ts";

const MOST_COLUMNS_SHOWN = 30;

interface Described {
  table: string;
  columns: { name: string; type: string }[];
}

async function describe({ connection }: Database, table: Table): Promise<Described> {
  const rows = (await connection.runAndReadAll(`DESCRIBE ${viewName(table)}`)).getRows();
  const columns = rows.map(([name, type]) => ({ name: String(name), type: String(type).replace(/\(.*/s, "") }));
  return { table: table.schema ? `${table.schema}.${table.name}` : table.name, columns };
}

function listColumns({ table, columns }: Described): string {
  const shown = columns.slice(0, MOST_COLUMNS_SHOWN).map(({ name, type }) => `${spell(name)} (${type})`);
  return `${table} has ${shown.join(", ")}${columns.length > shown.length ? ", …" : ""}.`;
}

function explainFault(details: DuckDbError, statement: Statement, tables: Described[]): BehestError {
  const { error_subtype: subtype, position } = details;
  const known = tables.flatMap(({ columns }) => columns.map((column) => column.name));
  // DuckDB does not name a missing column that comes after its table's name, but it says where that is.
  const name = subtype === "COLUMN_NOT_FOUND" ? details.name : statement.qualifiedAt.get(Number(position));
  const listed = tables.map(listColumns).join(" ");
  if (name && !known.some((column) => sameName(column, name))) {
    const nearest = didYouMean(name, known);
    return new BehestError("validation_error", `There is no column \`${name}\`${nearest ? `: ${nearest}` : "."}`, {
      suggestion: listed || "Text goes in single quotes.",
      missingField: true,
    });
  }
  const advice =
    subtype === "NO_MATCHING_FUNCTION" ? " Convert with `x::DATE`, `x::VARCHAR` or `try_cast(x AS DOUBLE)`." : "";
  return new BehestError("validation_error", `The query does not fit its tables: ${summaryOf(details)}`, {
    suggestion: listed + advice || "Correct the query.",
    failsAgain: true,
  });
}

export async function bindQuery(
  database: Database,
  statement: Statement,
  tables: Table[],
): Promise<DuckDBPreparedStatement> {
  const parts = tables.flatMap((table) => table.parts);
  refuseOrderAsText(statement.ordered, statement, parts);
  await database.confineTo(parts.flatMap(({ file }) => file ?? []));
  const query = await prepare(database, statement, tables);
  const selected = Array.from({ length: query.columnCount }, (_, at) => query.columnName(at).toLowerCase());
  refuseOrderAsText(new Set(orderedAmong(selected, statement.orderedPlaces)), statement, parts);
  return query;
}

async function prepare(database: Database, statement: Statement, tables: Table[]): Promise<DuckDBPreparedStatement> {
  await createViews(database, statement, tables, { typesDates: false });
  try {
    return await database.connection.prepare(statement.sql);
  } catch (error) {
    // Dates are text, as `data.read` gives them, unless the query makes sense only if they are dates.
    await createViews(database, statement, tables, { typesDates: true });
    return database.connection.prepare(statement.sql).catch(async (errorWithDates) => {
      const details = detailsOf(errorWithDates);
      if (!details) throw error;
      const described: Described[] = [];
      for (const table of tables) described.push(await describe(database, table));
      throw explainFault(details, statement, described);
    });
  }
}
