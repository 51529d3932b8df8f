// Gives each table to DuckDB as a view, with the types that suit the query.

import { exactType } from "./column-type.ts";
import type { Database } from "./database.ts";
import type { Statement } from "./statement.ts";
import {
  type Column,
  checkFileColumn,
  distinctNames,
  type Part,
  quoteName,
  quoteText,
  type Table,
  type TableName,
} from "./table.ts";

/** These give a value between two others, and DuckDB would cut it to the decimals that those have. */
const INTERPOLATING = ["median", "mad", "quantile_cont", "percentile_cont", "summarize"];
const SPARE_DECIMALS = 4;

interface ViewOptions {
  /** Whether text that holds ISO dates becomes dates. */
  typesDates: boolean;
}

export const viewName = ({ schema, name }: TableName): string => [schema ?? [], name].flat().map(quoteName).join(".");

function expressionOf(column: Column, statement: Statement, { typesDates }: ViewOptions): string {
  const { name, sql, unmixed, dateType, scale } = column;
  const isOperand = statement.operands.has(name.toLowerCase());
  if (unmixed && isOperand) return unmixed;
  if (dateType && typesDates && isOperand) return `nullif(${sql}, '')::${dateType}`;
  if (!scale) return sql;
  const interpolates = INTERPOLATING.some((called) => statement.functions.has(called));
  return `${sql}::${exactType(scale + (interpolates ? SPARE_DECIMALS : 0))}`;
}

function selectFrom({ from, columns, constant }: Part, statement: Statement, options: ViewOptions): string {
  const names = distinctNames(columns?.map(({ name }) => name) ?? []);
  const items = columns?.map((column, at) => {
    const name = names[at] as string;
    return `${expressionOf({ ...column, name }, statement, options)} AS ${quoteName(name)}`;
  }) ?? ["*"];
  if (constant) {
    checkFileColumn(constant, names);
    items.push(`${quoteText(constant.text)} AS ${quoteName(constant.name)}`);
  }
  return `SELECT ${items.join(", ")} FROM ${from}`;
}

/** An empty list does not say what its columns are. It is given those that the query names and no other table has. */
function selectNothing(statement: Statement, tables: Table[]): string {
  const known = tables.flatMap(({ parts }) => parts.flatMap(({ columns = [] }) => columns));
  const taken = new Set(known.map(({ name }) => name.toLowerCase()));
  // Beside another table, a made-up column could hide a name that the query gives with AS.
  if (tables.length > 1) for (const alias of statement.aliases) taken.add(alias);
  const names = [...statement.columns].filter((name) => statement.tied.has(name) || !taken.has(name));
  const items = names.map((name) => `NULL AS ${quoteName(name)}`);
  return `SELECT ${items.join(", ") || "NULL AS value"} WHERE false`;
}

/** For each column that its view has to rename, and that the query does not name, what its file calls it. */
export function originalNames(statement: Statement, tables: Table[]): Map<string, string> {
  const originals = new Map<string, string>();
  for (const { columns = [] } of tables.flatMap(({ parts }) => parts)) {
    const wanted = columns.map(({ name }) => name);
    for (const [at, name] of distinctNames(wanted).entries()) {
      if (name !== wanted[at] && !statement.columns.has(name.toLowerCase())) originals.set(name, wanted[at] as string);
    }
  }
  return originals;
}

export async function createViews(
  { connection }: Database,
  statement: Statement,
  tables: Table[],
  options: ViewOptions,
): Promise<void> {
  for (const table of tables) {
    const filled = table.parts.filter(({ columns }) => columns?.length !== 0);
    const selects = filled.map((part) => selectFrom(part, statement, options));
    const rows = selects.join(" UNION ALL BY NAME ") || selectNothing(statement, tables);
    if (table.schema) await connection.run(`CREATE SCHEMA IF NOT EXISTS ${quoteName(table.schema)}`);
    await connection.run(`CREATE OR REPLACE VIEW ${viewName(table)} AS ${rows}`);
  }
}
