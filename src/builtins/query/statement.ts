// Has DuckDB parse a query, without any table, and says what it names. All but one SELECT is refused here.

import { BehestError } from "../../core/errors.ts";
import type { Database } from "./database.ts";
import type { TableName } from "./table.ts";

/** These make rows out of their arguments. Others read files, or change DuckDB's settings and write logs. */
const ROW_FUNCTIONS = new Set(["unnest", "range", "generate_series", "json_each", "json_tree"]);

/** For each function that picks a value by its size, the arguments that it compares. */
const COMPARED_ARGUMENTS: [name: RegExp, start: number, end?: number][] = [
  [/^(least|greatest)$/i, 0],
  [/^(min|max|median|quantile|quantile_disc)$/i, 0, 1],
  [/^(arg_?(min|max)|(min|max)_by)$/i, 1, 2],
];

/** A place in a select list, from 1. */
type Place = number | "all";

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
  /** The places of the result's columns that it is sorted by, as in `ORDER BY 2`. */
  orderedPlaces: Place[];
  /** The names that AS gives. */
  aliases: Set<string>;
  /** Those of them that stand for something worked out, and not for a cell as its table has it. */
  computed: Set<string>;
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
  node?: SyntaxNode;
  select_list?: SyntaxNode[];
  modifiers?: SyntaxNode[];
  literal?: { text?: string };
  orders?: { expression: SyntaxNode }[];
  arguments?: { expression: SyntaxNode }[];
  left?: SyntaxNode;
  right?: SyntaxNode;
  input?: SyntaxNode;
  query_location?: number;
  cte_map?: { map?: { key: string }[] };
}

type Parsed =
  | { error: false; statements: SyntaxNode[] }
  | { error: true; error_type: string; error_message: string; position?: string };

const fault = (message: string, suggestion: string) =>
  new BehestError("validation_error", message, { suggestion, failsAgain: true });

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
  const [picks, start, end] = COMPARED_ARGUMENTS.find(([name]) => name.test(node.function_name ?? "")) ?? [];
  const operands = picks ? node.arguments?.slice(start, end) : node.orders;
  const selected = orderedAmong(node.select_list ?? [], orderedPlacesOf(node));
  // What a star stands for is not known here, so the places after one are not either.
  const hasStar = node.select_list?.some(({ type }) => type === "STAR");
  return [...(operands?.map(({ expression }) => expression) ?? []), ...(hasStar ? [] : selected)];
}

function orderedPlacesOf({ modifiers = [] }: SyntaxNode): Place[] {
  return modifiers
    .flatMap(({ orders = [] }) => orders)
    .flatMap(({ expression: { type, literal } }): Place[] => {
      if (type === "STAR") return ["all"];
      return type === "VALUE_CONSTANT" ? [Number(literal?.text)] : [];
    });
}

export const orderedAmong = <Item>(selected: Item[], places: Place[]): Item[] =>
  selected.filter((_, at) => places.includes("all") || places.includes(at + 1));

const columnNameOf = (node?: SyntaxNode): string | undefined => node?.column_names?.at(-1)?.toLowerCase();

/** `renamed` gets each column that AS only gives another name. */
function noteAlias(statement: Statement, node: SyntaxNode, renamed: [alias: string, column: string][]): void {
  if (!node.alias) return;
  const alias = node.alias.toLowerCase();
  const column = columnNameOf(node);
  statement.aliases.add(alias);
  if (column) renamed.push([alias, column]);
  // `max(price) AS price` is still one of the column's own cells.
  else if (!orderedBy(node).map(columnNameOf).includes(alias)) statement.computed.add(alias);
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
    const name = columnNameOf(operand);
    if (name) statement.ordered.add(name);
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
    orderedPlaces: orderedPlacesOf(statements[0]?.node ?? {}),
    aliases: new Set(),
    computed: new Set(),
    qualifiedAt: new Map(),
    operands: new Set(),
    functions: new Set(),
  };
  const renamed: [alias: string, column: string][] = [];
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
    noteAlias(statement, node, renamed);
    noteColumns(statement, node, field === "select_list");
  }
  for (const [alias, column] of renamed) if (statement.ordered.has(alias)) statement.ordered.add(column);
  return statement;
}
