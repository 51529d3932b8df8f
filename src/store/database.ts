// The only folder with SQL. Start here, with the connection. Each other file has the queries of one subject, and
// migrations/ has the tables. Whatever can hold a secret is taken only as `Masked`.

import { closeSync, existsSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { BehestError, isDiskFull } from "../core/errors.ts";
import { isOnNetworkDisk } from "../platform/network-disk.ts";
import { isBusy, retryWhileLocked, TRY_MS } from "./lock-wait.ts";
import { MIGRATIONS } from "./migrations/index.ts";

export interface OpenOptions {
  /** Leaves the tables as an earlier release made them. Migrating needs room on the disk. */
  asItIs?: boolean;
  /** Keeps every other process out until it is closed. SQLite can then read it without creating a file. */
  alone?: boolean;
}

export class Database {
  readonly file: string;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #options: OpenOptions;
  #sqlite: Sqlite.Database;
  #waitsForLocks = true;

  constructor(file: string, options: OpenOptions = {}) {
    this.file = file;
    this.#options = options;
    // SQLite would create the file readable by everyone. An existing file is not opened here, because closing any
    // descriptor of it would drop the locks that this process has on it.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    this.#sqlite = new Sqlite(file, { timeout: TRY_MS });
    try {
      this.#prepareConnection();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** How many migrations it has had. */
  get version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#whenUnlocked(() => this.#prepare(sql).get(...parameters) as Row | undefined);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#whenUnlocked(() => this.#prepare(sql).all(...parameters) as Row[]);
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.#whenUnlocked(() => this.#prepare(sql).run(...parameters).changes);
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

  /** Does `work` unless another process holds the write lock, and says whether it did. */
  unlessLocked(work: () => void): boolean {
    const waitedBefore = this.#waitsForLocks;
    this.#waitsForLocks = false;
    try {
      work();
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    } finally {
      this.#waitsForLocks = waitedBefore;
    }
  }

  /**
   * Runs a write that is not worth waiting or failing for, so that a command which only reads always gets its answer.
   */
  runIfPossible(sql: string, ...parameters: unknown[]): void {
    // Inside a transaction the write is part of a larger change, which must fail as a whole.
    const isOptional = !this.#sqlite.inTransaction;
    try {
      this.unlessLocked(() => this.run(sql, ...parameters));
    } catch (error) {
      if (!(isOptional && isDiskFull(error))) throw error;
    }
  }

  /** Closes the connection while `work` replaces the file, and then opens it again. */
  whileClosed<T>(work: () => T): T {
    this.close();
    try {
      return work();
    } finally {
      this.#sqlite = new Sqlite(this.file, { timeout: TRY_MS });
      this.#prepareConnection();
    }
  }

  /** The bytes of a file that would hold this attached database. */
  serialize(attached: string): Buffer {
    return this.#sqlite.serialize({ attached });
  }

  close(): void {
    this.#statements.clear();
    this.#sqlite.close();
  }

  #prepareConnection(): void {
    const { asItIs, alone } = this.#options;
    if (alone) {
      // A process that has the database open may keep it so for days, so there is no point in waiting.
      this.#waitsForLocks = false;
      this.#sqlite.exec("PRAGMA locking_mode = EXCLUSIVE");
    }
    this.#whenUnlocked(() => this.#sqlite.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"));
    const { version } = this;
    if (version > MIGRATIONS.length) throw newerFormatError(this.file);
    if (asItIs) return;
    this.#chooseJournal();
    if (version < MIGRATIONS.length) this.#migrate();
  }

  /** A write-ahead log needs memory that all its users share, so two machines that used one would damage the file. */
  #chooseJournal(): void {
    const mode = isOnNetworkDisk(this.file) ? "DELETE" : "WAL";
    this.#whenUnlocked(() => this.#sqlite.exec(`PRAGMA journal_mode = ${mode}`));
  }

  #whenUnlocked<T>(work: () => T): T {
    return this.#waitsForLocks ? retryWhileLocked(this.file, work) : work();
  }

  #prepare(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #migrate(): void {
    this.transaction(() => {
      this.#sqlite.exec("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)");
      const applied = new Set(this.all<{ name: string }>("SELECT name FROM migrations").map(({ name }) => name));
      if (applied.size > MIGRATIONS.length) throw newerFormatError(this.file);
      for (const { name, sql, fill } of MIGRATIONS.filter(({ name }) => !applied.has(name))) {
        this.#sqlite.exec(sql);
        fill?.(this.#sqlite);
        this.run("INSERT INTO migrations VALUES (?, ?)", name, new Date().toISOString());
      }
      this.#sqlite.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }
}

const newerFormatError = (file: string): BehestError =>
  new BehestError("config_error", `${file} was written by a newer behest.`, {
    suggestion: "Update behest (`behest upgrade` says how), or point BEHEST_HOME at another folder.",
  });
