import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";

// A job's runner holds a lock on an empty file. The system drops it the moment the process dies, so unlike a process id
// or a heartbeat it is never out of date. Node has no file locks of its own; SQLite's work on every platform.

/** Takes the lock, and gives a function that releases it. */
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
    // Any failure to read an existing file counts as locked, so that a live job is never mistaken for a dead one.
    return existsSync(file);
  } finally {
    probe?.close();
  }
}
