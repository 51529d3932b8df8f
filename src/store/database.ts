// The only folder with SQL. Start here, with the connection. Each other file has the queries of one subject, and
// migrations/ has the tables. Whatever can hold a secret is taken only as `Masked`.

import { closeSync, existsSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { BehestError } from "../core/errors.ts";
import { MIGRATIONS } from "./migrations/index.ts";

const BUSY_TIMEOUT_MS = 30_000;

export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();

  constructor(file: string) {
    // SQLite would create the file readable by everyone. Closing one that is in use would drop this process's locks.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    this.#sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    this.#sqlite.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    if (this.get<{ user_version: number }>("PRAGMA user_version")?.user_version !== MIGRATIONS.length) this.#migrate();
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.#prepare(sql).run(...parameters).changes;
  }

  /** Takes the write lock first, so that two writers wait their turn and neither fails. */
  transaction<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work();
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } finally {
      if (this.#sqlite.inTransaction) this.run("ROLLBACK");
    }
  }

  /** A transaction that is on the disk when it returns, so that it survives a power cut as well as a crash. */
  durably<T>(work: () => T): T {
    this.#sqlite.exec("PRAGMA synchronous = FULL");
    try {
      return this.transaction(work);
    } finally {
      this.#sqlite.exec("PRAGMA synchronous = NORMAL");
    }
  }

  close(): void {
    this.#sqlite.close();
  }

  #prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(): void {
    this.#switchToWal();
    this.transaction(() => {
      this.#sqlite.exec("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)");
      const applied = new Set(this.all<{ name: string }>("SELECT name FROM migrations").map(({ name }) => name));
      if (applied.size > MIGRATIONS.length) {
        throw new BehestError("config_error", `${this.#sqlite.name} was written by a newer behest.`, {
          suggestion: "Upgrade behest, or point BEHEST_HOME at another folder.",
        });
      }
      for (const { name, sql } of MIGRATIONS.filter(({ name }) => !applied.has(name))) {
        this.#sqlite.exec(sql);
        this.run("INSERT INTO migrations VALUES (?, ?)", name, new Date().toISOString());
      }
      this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  /** The switch ignores the busy timeout, so processes that open a new home together must retry it. */
  #switchToWal(deadline = Date.now() + BUSY_TIMEOUT_MS): void {
    try {
      this.#sqlite.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      const busy = error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
      if (!busy || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      this.#switchToWal(deadline);
    }
  }
}
