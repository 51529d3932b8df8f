// Has DuckDB bind a draft's query to the first rows of its tables, just as `data.query` will. Nothing is run.

import { withDuckDb } from "../../builtins/query/packages.ts";
import { type Scratch, withScratch } from "../../builtins/query/scratch.ts";
import { StagedRows } from "../../builtins/query/staged-rows.ts";
import type { Statement } from "../../builtins/query/statement.ts";
import { distinctNames, type Part, quoteName, type Table } from "../../builtins/query/table.ts";
import { sourcesOf } from "../../builtins/query/tables.ts";
import { originalNames } from "../../builtins/query/views.ts";
import { BehestError } from "../../core/errors.ts";
import type { Schema } from "../../core/schema.ts";
import { type Fields, isFields, own, toText } from "../../core/value.ts";
import { hasExpression } from "../../expression/template.ts";
import { itemsOf, listOf } from "../../expression/variants.ts";
import type { Step } from "../../plan/step.ts";
import { rowsOf, tableShape } from "./datasets.ts";
import { type Dataset, hasAllNames, hidesColumns } from "./sight.ts";
import type { StepFiles, TableData } from "./step-files.ts";

const BIND_MS = 5000;

/** A fault lists a table's columns, so a table whose names are data is not checked. */
function showsItsNames(dataset: Dataset): boolean {
  const row = dataset.shape.type === "array" ? itemsOf(dataset.shape) : dataset.shape;
  return !hidesColumns(dataset) && row.properties !== undefined;
}

function partsOf({ datasets }: TableData, scratch: Scratch, fileColumn: string | undefined): Part[] {
  const constant = fileColumn ? { name: fileColumn, text: "" } : undefined;
  const staged = new StagedRows(scratch.newFile());
  const typed: Part[] = [];
  for (const dataset of datasets) {
    const { columns = [], hasSqlTypes } = dataset;
    if (hasSqlTypes) {
      const nulls = columns.map(({ name = "", type }) => `NULL::${type} AS ${quoteName(name)}`);
      typed.push({ from: `(SELECT ${nulls.join(", ")})`, constant });
      continue;
    }
    staged.startFile(constant);
    for (const { name = "" } of columns) staged.column(name);
    for (const row of rowsOf(dataset)) staged.add(row);
  }
  return [staged.finish(), ...typed];
}

/** The query's tables, if the data of each is known. */
async function knownTables(files: StepFiles, step: Step, statement: Statement, scratch: Scratch) {
  const tables: (Table & TableData)[] = [];
  for (const { wanted, given } of sourcesOf((step.with?.tables ?? {}) as Fields | string, statement)) {
    const { schema, name } = wanted;
    const data = await files.tableOf(step, given, schema ?? name, schema ? name : undefined);
    if (!data?.datasets.every(showsItsNames)) return undefined;
    const fileColumn = isFields(given) ? toText(own(given, "file_column") ?? "") : undefined;
    tables.push({ ...wanted, ...data, parts: partsOf(data, scratch, fileColumn) });
  }
  return tables;
}

const allAre = (tables: TableData[], test: (dataset: Dataset) => boolean): boolean =>
  tables.every(({ datasets, isComplete }) => isComplete && datasets.every(test));

function report(files: StepFiles, step: Step, error: BehestError, tables: TableData[]): void {
  // The fields of a struct may be keys that are data.
  const message = error.message.replace(/STRUCT\(.*/s, "STRUCT…").replace(/\.$/, "");
  const fault = { place: `steps.${step.id}.with.sql`, message, suggestion: error.suggestion };
  const isCertain = allAre(tables, error.missingField ? hasAllNames : ({ isWhole }) => isWhole);
  // With no rows, nothing is known of the types.
  const hasEvidence = tables.every(({ datasets }) => datasets.some((dataset) => rowsOf(dataset).length > 0));
  if (isCertain) files.faults.push(fault);
  else if (hasEvidence) files.doubts.push(fault);
}

/** Notes what is wrong with a `data.query` step, and gives the type of its result if that is certain. */
export async function checkQuery(files: StepFiles, step: Step): Promise<Schema | undefined> {
  // If DuckDB is not installed, the step itself says so.
  const engine = await withDuckDb(() => import("../../builtins/query/engine.ts")).catch(() => undefined);
  const { sql, tables: given } = step.with ?? {};
  if (!engine || hasExpression(sql ?? null)) return undefined;
  return withScratch(files.look.home, async (scratch) => {
    const database = await engine.Database.open(scratch, AbortSignal.timeout(BIND_MS));
    let tables: (Table & TableData)[] | undefined = [];
    try {
      const statement = await engine.parseStatement(database, toText(sql));
      // An expression may give the names of the tables too.
      if (typeof given === "string" && hasExpression(given)) return undefined;
      tables = await knownTables(files, step, statement, scratch);
      if (!tables) return undefined;
      const query = await engine.bindQuery(database, statement, tables);
      // Until its parameters have values, DuckDB may not know a result's columns.
      const isKnown = query.parameterCount === 0 && originalNames(statement, tables).size === 0;
      if (!isKnown || !allAre(tables, hasAllNames)) return undefined;
      const names = distinctNames(Array.from({ length: query.columnCount }, (_, at) => query.columnName(at)));
      return listOf(tableShape(Object.fromEntries(names.map((name) => [name, {}]))));
    } catch (error) {
      if (error instanceof BehestError && error.type === "validation_error") report(files, step, error, tables ?? []);
      return undefined;
    } finally {
      database.close();
    }
  });
}
