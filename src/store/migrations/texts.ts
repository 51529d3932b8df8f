import type Sqlite from "better-sqlite3";
import { parseJson } from "../../core/value.ts";
import type { JobEvent } from "../../plan/job.ts";
import { foldCase, searchableText } from "../job-texts.ts";

/** What `jobs list --text` searches. */
export default {
  sql: `
    CREATE TABLE job_texts (
      job INTEGER NOT NULL,
      seq INTEGER NOT NULL,
      text TEXT NOT NULL,
      PRIMARY KEY (job, seq)
    ) WITHOUT ROWID;
  `,

  fill(sqlite: Sqlite.Database): void {
    sqlite.function("fold_case", foldCase);
    sqlite.function("searchable_text", (event: string) => searchableText([parseJson<JobEvent>(event)]));
    sqlite.exec(`
      INSERT INTO job_texts SELECT seq, 0, fold_case(title) FROM jobs;
      INSERT INTO job_texts SELECT job, seq, searchable_text(event) FROM job_events
      WHERE json_valid(event) AND (
        event ->> 'type' = 'step.started' OR event ->> 'inputs' != '{}' OR event ->> 'error' IS NOT NULL
      );
    `);
  },
};
