import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";

/**
 * Locks an empty file that several processes compete for, and gives the function that lets it go. Gives nothing if
 * the lock is taken. As with a job's lock, the system drops it if the process dies.
 */
export function tryLock(file: string): (() => void) | undefined {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const lock = new Sqlite(file, { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => lock.close();
  } catch (error) {
    lock.close();
    if ((error as NodeJS.ErrnoException).code?.startsWith("SQLITE_BUSY")) return undefined;
    throw error;
  }
}
