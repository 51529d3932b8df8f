// Deleting a row only marks its pages as free. To erase it and give the room back, the file has to be written again.

import { closeSync, fsyncSync, ftruncateSync, openSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BehestError, isDiskFull, messageOf } from "../core/errors.ts";
import { describeHolder, findUsers } from "../platform/lock-holder.ts";
import type { Database } from "./database.ts";
import { newId } from "./ids.ts";

/** How long other processes get to finish reading the old pages. */
const READERS_MS = 10_000;
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** The room that a database takes, with its write-ahead log. */
export const sizeOnDisk = (file: string): number =>
  [file, `${file}-wal`].reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);

/** Names the other processes that have the database open. */
export const describeUsers = (file: string): string =>
  findUsers(file).map(describeHolder).join(", ") || "another process";

/**
 * Writes the file again with only its live rows, and empties the write-ahead log. This is safe against a crash, but
 * needs as much free room as those rows take. It gives false if there is not that much.
 */
export function compact(db: Database): boolean {
  if (!hasRoomToCompact(db)) return false;
  // VACUUM builds its copy in the system's folder for temporary files, which may itself be full.
  const isCompacted = tryVacuum(db, "FILE") || tryVacuum(db, "MEMORY");
  // Even an attempt that failed has grown the log.
  emptyLog(db);
  return isCompacted;
}

/** Finding out by trying would fill the disk for a moment, and other programs' writes would fail. */
function hasRoomToCompact(db: Database): boolean {
  const live = db.get<{ bytes: number }>(
    "SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
  );
  const { bavail, bsize } = statfsSync(dirname(db.file));
  return bavail * bsize > (live?.bytes ?? 0);
}

function tryVacuum(db: Database, temporaryStore: "FILE" | "MEMORY"): boolean {
  try {
    db.run(`PRAGMA temp_store = ${temporaryStore}`);
    db.run("VACUUM");
    return true;
  } catch (error) {
    if (isDiskFull(error)) return false;
    throw error;
  }
}

function emptyLog(db: Database): void {
  const deadline = performance.now() + READERS_MS;
  while (db.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy) {
    if (performance.now() < deadline) continue;
    const message = `The jobs are deleted, but not yet erased from ${db.file}: it is being read by ${describeUsers(db.file)}.`;
    throw new BehestError("config_error", message, {
      suggestion: "Run the same command again when that has finished.",
      retryable: true,
    });
  }
}

/**
 * The last resort on a full disk: writes an image over the database, in the room that the file already has. The caller
 * has opened `db` with `alone`, and this closes it. SQLite cannot protect such a write from a crash, so signals are held
 * off meanwhile, and a spare copy is kept in the folder for temporary files if that has room.
 */
export function overwrite(db: Database, image: Buffer): void {
  const holdOff = () => {};
  for (const signal of ENDING_SIGNALS) process.on(signal, holdOff);
  const spare = saveSpare(image);
  // Closing any descriptor of the file drops this process's lock on it, so this one stays open until the end.
  const descriptor = openSync(db.file, "r+");
  try {
    // With the log empty, SQLite has no old pages to copy into the new file when it closes.
    writeFileSync(`${db.file}-wal`, "", { flush: true });
    ftruncateSync(descriptor, image.length);
    writeFileSync(descriptor, image);
    fsyncSync(descriptor);
    if (spare) rmSync(spare);
  } catch (error) {
    const suggestion = spare ? `Make room, and copy ${spare} over it.` : "Restore it from a backup, or delete it.";
    throw new BehestError("config_error", `${db.file} was left half written: ${messageOf(error)}`, { suggestion });
  } finally {
    db.close();
    closeSync(descriptor);
    for (const signal of ENDING_SIGNALS) process.off(signal, holdOff);
  }
}

function saveSpare(image: Buffer): string | undefined {
  const file = join(tmpdir(), `behest-spare-${newId()}.db`);
  try {
    writeFileSync(file, image, { flag: "wx", mode: 0o600, flush: true });
    return file;
  } catch {
    rmSync(file, { force: true });
    return undefined;
  }
}
