// Opens the tables that a query names. A file's rows are those that `data.read` gives, and come from the same code.

import { BehestError } from "../../core/errors.ts";
import { asRows } from "../../core/rows.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, isFields, own, type Value } from "../../core/value.ts";
import { layoutOf } from "../../core/written.ts";

import { maskCredentialColumns } from "../../drivers/agent-view.ts";
import { queryFormatOf } from "../data/formats.ts";
import { cannotRead, type ReadInputs, readData } from "../data/read.ts";
import { checkFile } from "../files/inspect.ts";
import { pace } from "../files/pace.ts";
import { kindOfFile, readRange } from "../files/read-text.ts";
import { checkLoneObject } from "./lone-object.ts";
import type { QueryCall } from "./scratch.ts";
import { StagedRows } from "./staged-rows.ts";
import type { Statement } from "./statement.ts";
import { linkTo, type Part, quoteText, sameName, type Table, type TableName } from "./table.ts";
import { filesOf } from "./table-files.ts";

/** A file or a glob with its settings, as the manifest has them. */
type FileTable = Omit<ReadInputs, "format"> & { path: string; format?: string; table?: string; file_column?: string };

/** A larger file is read a part at a time. */
const LARGEST_LOADED_BYTES = { csv: 1e6, tsv: 1e6, json: 8e6, jsonl: 8e6 };
const BATCH_ROWS = 2000;

/** About how large a file's content is. A gzip file ends with the size of its last member, modulo 4 GB. */
function contentSize(file: string, size: number): number {
  if (size < 4 || kindOfFile(file) !== "gzip") return size;
  return Math.max(size * 10, readRange(file, size - 4, 4).readUInt32LE());
}

/** Gathers the parts of one table. All the rows that pass through behest make one part, with one type for each column. */
class TableBuilder {
  readonly #call: QueryCall;
  readonly #statement: Statement;
  readonly #staged: StagedRows;
  readonly #parts: Part[] = [];

  constructor(call: QueryCall, statement: Statement) {
    this.#call = call;
    this.#statement = statement;
    this.#staged = new StagedRows(call.scratch.newFile());
  }

  /** A value that is no list is one row. */
  async addRows(value: Value): Promise<void> {
    const { session, signal } = this.#call;
    // SQL could spell a secret in another way, so an agent's query is given marks, as its expressions are.
    const rows = asRows(session.outputForPlan(Array.isArray(value) ? value : [value]) as Value[]);
    for (const name of layoutOf(rows)?.names ?? []) this.#staged.column(name);
    for (const [index, row] of rows.entries()) {
      if (index % BATCH_ROWS === 0) await pace(signal);
      this.#staged.add(row);
    }
  }

  async addFile(
    name: string,
    alias: string,
    { path: _, table, file_column: fileColumn, ...given }: FileTable,
  ): Promise<void> {
    const call = this.#call;
    const file = call.session.guard.path(name);
    const { size } = await checkFile(file);
    const format = queryFormatOf({ path: name, format: given.format });
    const inputs = { ...given, format } as ReadInputs;
    const constant = fileColumn ? { name: fileColumn, text: name } : undefined;
    const largest = own(LARGEST_LOADED_BYTES, format);
    this.#staged.startFile(constant);

    if (format === "parquet") {
      const linked = linkTo(call.scratch, file);
      const from = `read_parquet(${quoteText(linked.link)}, hive_partitioning = false)`;
      this.#parts.push({ from, file: linked.file, constant });
    } else if (format === "sqlite") {
      const { sqliteRows } = await import("./sqlite-rows.ts");
      await this.#addBatches(name, sqliteRows(file, { table, alias }));
    } else if (!largest || contentSize(file, size) <= largest) {
      const data = await readData(call, name, { ...inputs, ...(table && { sheet: table }) });
      checkLoneObject(data, { file: name, alias }, this.#statement);
      await this.addRows(maskCredentialColumns(call.session.actor, data));
    } else if (format === "csv" || format === "tsv") {
      const { openLargeCsv } = await import("./large-csv.ts");
      this.#parts.push({ ...(await openLargeCsv(call, name, inputs)), constant });
    } else {
      const { largeJsonRows } = await import("./large-json.ts");
      for await (const batch of largeJsonRows(call, name, inputs)) {
        checkLoneObject(batch, { file: name, alias }, this.#statement);
        await this.addRows(batch);
      }
    }
  }

  async #addBatches(name: string, batches: Iterable<Value>): Promise<void> {
    try {
      for (const batch of batches) await this.addRows(maskCredentialColumns(this.#call.session.actor, batch));
    } catch (error) {
      this.#call.signal.throwIfAborted();
      throw cannotRead(name, error);
    }
  }

  finish(): Part[] {
    return [this.#staged.finish(), ...this.#parts];
  }
}

async function openTable(call: QueryCall, statement: Statement, wanted: TableName, given: Value): Promise<Table> {
  const builder = new TableBuilder(call, statement);
  if (Array.isArray(given)) await builder.addRows(given);
  else {
    const spec = (isFields(given) ? given : { path: given }) as FileTable;
    const inner = wanted.schema ? { ...spec, table: wanted.name } : spec;
    for (const file of await filesOf(call, spec.path)) await builder.addFile(file, wanted.schema ?? wanted.name, inner);
  }
  return { ...wanted, parts: builder.finish() };
}

/** A lone file is the first table that the query names. A database or a workbook may be all of them. */
function nameLoneFile(path: string, { tables, defined }: Statement): Fields {
  const names = tables.map(({ schema, name }) => schema ?? name);
  const needed = [...new Set(names.map((name) => name.toLowerCase()))].filter((name) => !defined.has(name));
  if (needed.length > 1 && ["sqlite", "xlsx"].includes(queryFormatOf({ path }))) {
    const spelt = needed.map((name) => names.find((written) => sameName(written, name)) as string);
    return Object.fromEntries(spelt.map((table) => [table, { path, table }]));
  }
  return { [names.find((name) => !defined.has(name.toLowerCase())) ?? names[0] ?? ""]: path };
}

/** Each table that the query names, once, with what `tables` gives for it. */
export function sourcesOf(input: Fields | string, statement: Statement): { wanted: TableName; given: Value }[] {
  const given = typeof input === "string" ? nameLoneFile(input, statement) : input;
  const tables = new Map<string, { wanted: TableName; given: Value }>();
  for (const wanted of statement.tables) {
    const alias = wanted.schema ?? wanted.name;
    const [source, rival] = Object.entries(given).filter(([name]) => sameName(name, alias));
    if (!source && statement.defined.has(alias.toLowerCase())) continue;
    if (!source) {
      throw new BehestError(
        "validation_error",
        `There is no table \`${alias}\` in \`tables\`: ${suggest(alias, Object.keys(given), "none is given.")}`,
        {
          suggestion:
            'A query reads only its `tables`. Name the file there, as in { "sales": "sales.csv" }, and select FROM sales.',
          failsAgain: true,
        },
      );
    }
    if (rival) {
      throw new BehestError("validation_error", `SQL cannot tell the tables ${source[0]} and ${rival[0]} apart.`, {
        suggestion: "Rename one of them.",
      });
    }
    const key = JSON.stringify([wanted.schema, wanted.name]).toLowerCase();
    if (!tables.has(key)) tables.set(key, { wanted, given: source[1] });
  }
  return [...tables.values()];
}

export async function openTables(call: QueryCall, input: Fields | string, statement: Statement): Promise<Table[]> {
  const tables: Table[] = [];
  for (const { wanted, given } of sourcesOf(input, statement))
    tables.push(await openTable(call, statement, wanted, given));
  return tables;
}
