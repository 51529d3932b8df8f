// A SQLite file of the user's, which is only read.

import { existsSync, realpathSync } from "node:fs";
import Sqlite from "better-sqlite3";

interface DeclaredColumn {
  name: string;
  type: string;
  /** The table that it refers to. */
  parent: string | null;
}

export class UserDatabase {
  readonly #sqlite: Sqlite.Database;

  constructor(file: string, lockWaitMs = 5000) {
    // A read-only connection leaves the files of a write-ahead log behind, but no other may touch a log that is there.
    const hasLog = ["-wal", "-journal"].some((ending) => existsSync(realpathSync(file) + ending));
    this.#sqlite = new Sqlite(file, { readonly: hasLog, fileMustExist: true, timeout: lockWaitMs });
    this.#sqlite.pragma("query_only = true");
  }

  /** Views are among them. */
  tableNames(): string[] {
    const sql = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'";
    return this.#sqlite.prepare<[], string>(sql).pluck().all();
  }

  /** A table's columns as they are declared, and whether its rows are stored as they are, unlike a view's. */
  describe(table: string): { columns: DeclaredColumn[]; isStored: boolean } {
    const sql = `
      SELECT name, type, (SELECT "table" FROM pragma_foreign_key_list(@table) WHERE "from" = name) AS parent
      FROM pragma_table_xinfo(@table) WHERE hidden != 1`;
    const columns = this.#sqlite.prepare<[object], DeclaredColumn>(sql).all({ table });
    const kind = this.#sqlite.prepare("SELECT type FROM pragma_table_list(?)").pluck().get(table);
    return { columns, isStored: kind === "table" };
  }

  /** Each row is a list of cells, with integers as bigints. */
  read(quotedName: string): { names: string[]; rows: Iterable<unknown[]> } {
    const select = this.#sqlite.prepare<[], unknown[]>(`SELECT * FROM ${quotedName}`);
    return { names: select.columns().map(({ name }) => name), rows: select.raw().safeIntegers().iterate() };
  }

  close(): void {
    this.#sqlite.close();
  }
}
