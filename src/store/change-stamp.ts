import type { Database } from "./database.ts";

/** A value that differs once this process or any other has written to the database. It reads no table. */
export function changeStamp(db: Database): string {
  const byOthers = db.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
  const byThis = db.get<{ changes: number }>("SELECT total_changes() AS changes")?.changes;
  return `${byOthers} ${byThis}`;
}
