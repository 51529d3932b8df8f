// The environment that each job began in. It is read only to resume the job, and is never shown, served or exported.

import type { Database } from "./database.ts";

export function saveJobEnvironment(db: Database, jobSeq: number, text: string): void {
  db.run("INSERT OR REPLACE INTO job_environments VALUES (?, ?)", jobSeq, text);
}

export const readJobEnvironment = (db: Database, jobSeq: number): string | undefined =>
  db.get<{ environment: string }>("SELECT environment FROM job_environments WHERE job = ?", jobSeq)?.environment;

export function deleteJobEnvironment(db: Database, jobSeq: number): void {
  db.run("DELETE FROM job_environments WHERE job = ?", jobSeq);
}
