// A SQLite file of the user's, which is only read.

import Sqlite from "better-sqlite3";

export class UserDatabase {
  readonly #sqlite: Sqlite.Database;

  constructor(file: string) {
    this.#sqlite = new Sqlite(file, { readonly: true, fileMustExist: true });
  }

  /** Views are among them. */
  tableNames(): string[] {
    const sql = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'";
    return this.#sqlite.prepare<[], string>(sql).pluck().all();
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
