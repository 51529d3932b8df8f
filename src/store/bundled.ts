import type { Database } from "./database.ts";

/** The ids that the package ships, whether or not another layer overrides them. */
export const listBundled = (db: Database): string[] =>
  db
    .all<{ id: string }>(
      `SELECT id FROM capabilities
       WHERE file IN (SELECT file FROM namespaces WHERE rank = 0) AND NOT hidden ORDER BY id`,
    )
    .map(({ id }) => id);
