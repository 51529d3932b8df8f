import { parseJson, toJson } from "../core/value.ts";
import type { Database } from "./database.ts";

/** Small facts that are kept between commands, such as what `last` means in a folder. */
export function readMemo<T>(db: Database, key: string): T | undefined {
  const row = db.get<{ value: string }>("SELECT value FROM memos WHERE key = ?", key);
  return row && parseJson<T>(row.value);
}

export function writeMemo(db: Database, key: string, value: unknown): void {
  db.run("INSERT OR REPLACE INTO memos VALUES (?, ?)", key, toJson(value));
}
