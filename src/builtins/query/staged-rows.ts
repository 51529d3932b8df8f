// Hands DuckDB rows that behest has read itself, as a file of JSON lines whose types are known.

import { appendFileSync } from "node:fs";
import { CallFailure } from "../../core/call-failure.ts";
import { type Fields, toJson, type Value } from "../../core/value.ts";
import { namesOf } from "../../core/written.ts";
import { ColumnType } from "./column-type.ts";
import { checkFileColumn, type Part, quoteText, sameName } from "./table.ts";

const CHUNK_CHARACTERS = 256 * 1024;
const MOST_COLUMNS = 20_000;
/** DuckDB's own default, which is raised for a longer row. */
const ROW_BYTES = 16 * 2 ** 20;

interface StagedColumn {
  name: string;
  /** In the file, columns are called c0, c1 and so on, since SQL cannot tell `Name` from `name`. */
  key: string;
  type: ColumnType;
}

export class StagedRows {
  readonly #file: string;
  readonly #columns: StagedColumn[] = [];
  /** The columns of the file that is being read, by their names in it. */
  #named = new Map<string, StagedColumn>();
  /** The columns of earlier files that this one has not named yet. */
  #unclaimed = new Set<StagedColumn>();
  #constant: Part["constant"];
  #pending = "";
  #longestLine = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** The rows that follow come from another file, whose `Amount` is an earlier file's `amount`. */
  startFile(constant?: Part["constant"]): void {
    this.#named = new Map();
    this.#unclaimed = new Set(this.#columns);
    this.#constant = constant;
  }

  /** A table with no rows can still have columns. */
  column(name: string): StagedColumn {
    const known = this.#named.get(name);
    if (known) return known;
    const alike = [...this.#unclaimed].filter((earlier) => sameName(earlier.name, name));
    const column = alike.find((earlier) => earlier.name === name) ?? alike[0] ?? this.#newColumn(name);
    this.#unclaimed.delete(column);
    this.#named.set(name, column);
    return column;
  }

  #newColumn(name: string): StagedColumn {
    if (this.#columns.length === MOST_COLUMNS) {
      throw new CallFailure(`The rows have more than ${MOST_COLUMNS.toLocaleString("en")} different fields.`, {
        suggestion: "Give rows that share their fields.",
      });
    }
    const column = { name, key: `c${this.#columns.length}`, type: new ColumnType() };
    this.#columns.push(column);
    return column;
  }

  add(row: Fields): void {
    const cells: Fields = {};
    const put = (name: string, value: Value) => {
      const { key, type } = this.column(name);
      type.add(value);
      cells[key] = value;
    };
    for (const name of namesOf(row)) put(name, row[name] ?? null);
    if (this.#constant) {
      checkFileColumn(this.#constant, Object.keys(row));
      put(this.#constant.name, this.#constant.text);
    }
    const line = toJson(cells);
    this.#longestLine = Math.max(this.#longestLine, line.length);
    this.#pending += `${line}\n`;
    if (this.#pending.length > CHUNK_CHARACTERS) this.#flush();
  }

  #flush(): void {
    appendFileSync(this.#file, this.#pending);
    this.#pending = "";
  }

  finish(): Part {
    this.#flush();
    // Rows with no fields are rows all the same.
    if (this.#columns.length === 0 && this.#longestLine > 0) this.column("value");
    const types = this.#columns.map(({ key, type }) => `${key}: ${quoteText(type.sqlType)}`);
    const rowBytes = Math.max(ROW_BYTES, this.#longestLine * 3);
    const options = `format = 'newline_delimited', maximum_object_size = ${rowBytes}, columns = {${types.join(", ")}}`;
    return {
      from: `read_json(${quoteText(this.#file)}, ${options})`,
      columns: this.#columns.map(({ name, key, type }) => type.toColumn(name, key)),
    };
  }
}
