// One query's own DuckDB, in memory. It fetches nothing, and reads only the files that it is told of.

import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { CallFailure } from "../../core/call-failure.ts";
import { tryParseJson } from "../../core/coerce.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { isFields } from "../../core/value.ts";
import type { Scratch } from "./scratch.ts";
import { quoteText } from "./table.ts";

const MOST_THREADS = 8;
/** Past this, DuckDB spills to the disk. */
const MEGABYTES_PER_THREAD = 150;
const INTERRUPT_EVERY_MS = 20;

export interface DuckDbError {
  exception_type: string;
  exception_message: string;
  error_subtype?: string;
  /** Of the column or function that was not found. */
  name?: string;
  /** In the query. */
  position?: string;
}

/** What DuckDB says of an error of its own. It writes that as JSON, after any words that its Node package adds. */
export function detailsOf(error: unknown): DuckDbError | undefined {
  if (error instanceof BehestError) return undefined;
  const message = messageOf(error);
  const details = tryParseJson(message.slice(message.indexOf("{")));
  return isFields(details) && details.exception_type ? (details as unknown as DuckDbError) : undefined;
}

/** The first lines say what is wrong. The rest can list dozens of functions or settings. */
export const summaryOf = ({ exception_message }: DuckDbError): string => exception_message.split("\n", 1)[0] as string;

export class Database {
  readonly connection: DuckDBConnection;
  readonly #instance: DuckDBInstance;
  readonly #scratch: Scratch;
  readonly #signal: AbortSignal;
  #interrupts: NodeJS.Timeout | undefined;

  private constructor(instance: DuckDBInstance, connection: DuckDBConnection, scratch: Scratch, signal: AbortSignal) {
    this.#instance = instance;
    this.connection = connection;
    this.#scratch = scratch;
    this.#signal = signal;
    signal.addEventListener("abort", this.#interrupt);
  }

  static async open(scratch: Scratch, signal: AbortSignal): Promise<Database> {
    const threads = Math.min(availableParallelism(), MOST_THREADS);
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      allow_persistent_secrets: "false",
      temp_directory: join(scratch.folder, "spill"),
      threads: String(threads),
      memory_limit: `${Math.max(threads, 2) * MEGABYTES_PER_THREAD}MB`,
    });
    const connection = await instance.connect();
    await connection.run("SET errors_as_json = true");
    return new Database(instance, connection, scratch, signal);
  }

  /** DuckDB forgets an interrupt that comes between two statements, so it is repeated. */
  readonly #interrupt = (): void => {
    this.#interrupts = setInterval(() => this.connection.interrupt(), INTERRUPT_EVERY_MS);
  };

  /** From here on DuckDB can read only these files and the scratch folder, and that cannot be changed. */
  async confineTo(files: string[]): Promise<void> {
    this.#signal.throwIfAborted();
    await this.connection.run(`
      SET allowed_directories = [${quoteText(this.#scratch.folder)}];
      SET allowed_paths = [${files.map(quoteText)}];
      SET enable_external_access = false;
      SET allowed_configs = ['memory_limit'];
      SET lock_configuration = true`);
  }

  /** Some work cannot spill, such as a median or a long list. It is run again with half of the machine's memory. */
  async withEnoughMemory<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (detailsOf(error)?.exception_type !== "Out of Memory") throw error;
      const bytes = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
      await this.connection.run(`SET memory_limit = '${Math.floor(bytes / 2e6)}MB'`);
      return work();
    }
  }

  /** An error of DuckDB's as one of behest's. Any other is given back. */
  explain(error: unknown): unknown {
    const details = detailsOf(error);
    if (!details) return error;
    const suggestions: Record<string, string> = {
      Conversion: "Correct the query or the value. `try_cast(x AS DOUBLE)` gives null for what does not convert.",
      "Out of Memory": "Select fewer rows or columns, or free some space on the disk of behest's home.",
    };
    let summary = summaryOf(details);
    for (const [link, path] of this.#scratch.links) summary = summary.replaceAll(link, path);
    return new CallFailure(`The query failed: ${summary}`, {
      suggestion: suggestions[details.exception_type] ?? "Check the query and its tables.",
    });
  }

  close(): void {
    this.#signal.removeEventListener("abort", this.#interrupt);
    clearInterval(this.#interrupts);
    // Closing waits for a query that is still under way.
    this.connection.interrupt();
    this.connection.closeSync();
    this.#instance.closeSync();
  }
}
