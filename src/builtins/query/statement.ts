// Has DuckDB parse a query, without any table, and says what it names. All but one SELECT is refused here.

import { BehestError } from "../../core/errors.ts";
import type { Database } from "./database.ts";
import type { TableName } from "./table.ts";

/** These make rows out of their arguments. Others read files, or change DuckDB's settings and write logs. */
const ROW_FUNCTIONS = new Set(["unnest", "range", "generate_series", "json_each", "json_tree"]);

/** The names of columns and functions are in lower case, since SQL ignores their case. */
export interface Statement {
  sql: string;
  tables: TableName[];
  /** The names that a WITH defines. One can be that of a table too. */
  defined: Set<string>;
  columns: Set<string>;
  /** Those of the columns that are tied to a table, as in `sales.amount` or by USING. */
  tied: Set<string>;
  /** The columns that are sorted or compared by size as they stand, with no cast around them. */
  ordered: Set<string>;
  /** The names that AS gives. */
  aliases: Set<string>;
  /** For each column that is written as `sales.amount`, its name by its place in the query. */
  qualifiedAt: Map<number, string>;
  /** The names that the query does more with than select them. */
  operands: Set<string>;
  functions: Set<string>;
}

/** The fields of DuckDB's syntax tree that matter here. */
interface SyntaxNode {
  type?: unknown;
  function?: { function_name: string };
  function_name?: string;
  schema_name?: string;
  table_name?: string;
  column_names?: string[];
  using_columns?: string[];
  show_type?: string;
  alias?: string;
  query?: object;
  orders?: { expression: SyntaxNode }[];
  arguments?: { expression: SyntaxNode }[];
  left?: SyntaxNode;
  right?: SyntaxNode;
  input?: SyntaxNode;
  query_location?: number;
  cte_map?: { map?: { key: string }[] };
}

type Parsed =
  | { error: false; statements: object[] }
  | { error: true; error_type: string; error_message: string; position?: string };

const fault = (message: string, suggestion: string) => new BehestError("validation_error", message, { suggestion });

/** Every node of a tree, with the name of the field that holds it. */
function* nodesOf(tree: unknown, field = ""): Generator<[SyntaxNode, string]> {
  if (typeof tree !== "object" || tree === null) return;
  if (Array.isArray(tree)) {
    for (const item of tree) yield* nodesOf(item, field);
    return;
  }
  yield [tree, field];
  for (const [name, part] of Object.entries(tree)) yield* nodesOf(part, name);
}

function refuseUnparsed(sql: string, parsed: Parsed & { error: true }): never {
  if (parsed.error_type !== "parser") {
    throw fault(
      "data.query runs only a SELECT.",
      "To save its rows, pass them to `data.write`. A PIVOT must list its values, as in `ON year IN (2025, 2026)`.",
    );
  }
  const line = sql.slice(0, Number(parsed.position ?? 0)).split("\n").length;
  throw fault(
    `The query cannot be read, in line ${line}: ${parsed.error_message}.`,
    "Correct it. A name with spaces goes in double quotes, and text in single ones.",
  );
}

/** The expressions that a node puts in order, if it sorts, takes an extreme, or compares by size. */
function orderedBy(node: SyntaxNode): (SyntaxNode | undefined)[] {
  if (/^COMPARE_(LESS|GREATER|BETWEEN)/.test(String(node.type))) return [node.left, node.right, node.input];
  const takesExtreme = /^(min|max|median|least|greatest)$/i.test(node.function_name ?? "");
  const operands = takesExtreme ? node.arguments : node.orders;
  return operands?.map(({ expression }) => expression) ?? [];
}

function noteColumns(statement: Statement, node: SyntaxNode, isSelected: boolean): void {
  const { column_names: path = [], using_columns: joinedOn = [], query_location: position = -1 } = node;
  const qualified = path.length > 1 ? path.slice(-1) : [];
  for (const name of [...path.slice(-1), ...joinedOn]) {
    statement.columns.add(name.toLowerCase());
    if (!isSelected) statement.operands.add(name.toLowerCase());
  }
  for (const name of [...qualified, ...joinedOn]) statement.tied.add(name.toLowerCase());
  for (const name of qualified) statement.qualifiedAt.set(position, name);
  for (const operand of orderedBy(node)) {
    const name = operand?.column_names?.at(-1);
    if (name) statement.ordered.add(name.toLowerCase());
  }
}

export async function parseStatement(database: Database, sql: string): Promise<Statement> {
  const reader = await database.connection.runAndReadAll(
    "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)",
    [sql],
  );
  const parsed: Parsed = JSON.parse(String(reader.value(0, 0)));
  if (parsed.error) refuseUnparsed(sql, parsed);
  const { statements = [] } = parsed;
  if (statements.length !== 1) {
    throw fault(
      `data.query runs one SELECT, but \`sql\` has ${statements.length}.`,
      "Join several with WITH or UNION ALL.",
    );
  }

  const statement: Statement = {
    sql,
    tables: [],
    defined: new Set(),
    columns: new Set(),
    tied: new Set(),
    ordered: new Set(),
    aliases: new Set(),
    qualifiedAt: new Map(),
    operands: new Set(),
    functions: new Set(),
  };
  for (const [node, field] of nodesOf(statements)) {
    const called = node.function?.function_name.toLowerCase() ?? "";
    if (node.type === "TABLE_FUNCTION" && !ROW_FUNCTIONS.has(called)) {
      throw fault(
        `A query reads only its \`tables\`, so it cannot call ${called}().`,
        'Name the file in `tables`, as in { "sales": "sales.csv" }, and select FROM sales.',
      );
    }
    for (const { key } of node.cte_map?.map ?? []) statement.defined.add(key.toLowerCase());
    if (node.show_type && !node.query)
      throw fault("A query has no tables but those of `tables`.", "`DESCRIBE name` lists one's columns.");
    if (node.type === "BASE_TABLE") statement.tables.push({ schema: node.schema_name, name: node.table_name ?? "" });
    if (node.function_name) statement.functions.add(node.function_name.toLowerCase());
    if (node.show_type === "SUMMARY") statement.functions.add("summarize");
    if (node.alias) statement.aliases.add(node.alias.toLowerCase());
    noteColumns(statement, node, field === "select_list");
  }
  return statement;
}
