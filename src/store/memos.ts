import { parseJson, toJson } from "../core/value.ts";
import type { Database } from "./database.ts";

/** Small facts that are kept between commands, such as what `last` means in a folder. */
export function readMemo<T>(db: Database, key: string): T | undefined {
  const row = db.get<{ value: string }>("SELECT value FROM memos WHERE key = ?", key);
  return row && parseJson<T>(row.value);
}

const WRITE_MEMO = "INSERT OR REPLACE INTO memos VALUES (?, ?)";

export function writeMemo(db: Database, key: string, value: unknown): void {
  db.run(WRITE_MEMO, key, toJson(value));
}

/** Keeps what can be worked out again. If the database is locked or the disk is full, it is not kept. */
export function cacheMemo(db: Database, key: string, value: unknown): void {
  db.runIfPossible(WRITE_MEMO, key, toJson(value));
}
