import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";

// A job's runner holds a lock on an empty file. The system drops it the moment the process dies, so unlike a process id
// or a heartbeat it is never out of date. Node has no file locks of its own; SQLite's work on every platform.

/** Gives the function that lets the lock go. */
export function holdLock(file: string): () => void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const lock = new Sqlite(file);
  lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  return () => {
    lock.close();
    rmSync(file, { force: true });
  };
}

export function isLocked(file: string): boolean {
  let probe: Sqlite.Database | undefined;
  try {
    probe = new Sqlite(file, { readonly: true, timeout: 0 });
    probe.exec("PRAGMA schema_version");
    return false;
  } catch {
    // Whatever keeps the probe out, a job is taken for dead only on evidence.
    return existsSync(file);
  } finally {
    probe?.close();
  }
}
