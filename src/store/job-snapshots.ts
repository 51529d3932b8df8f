// How the files stood when a waiting job was previewed. It is read only to approve the job, and is never shown.

import { type Fields, parseJson, toJson } from "../core/value.ts";
import type { Database } from "./database.ts";

export function saveJobSnapshot(db: Database, jobSeq: number, snapshot: Fields): void {
  db.run("INSERT OR REPLACE INTO job_snapshots VALUES (?, ?)", jobSeq, toJson(snapshot));
}

export function readJobSnapshot(db: Database, jobSeq: number): Fields | undefined {
  const row = db.get<{ snapshot: string }>("SELECT snapshot FROM job_snapshots WHERE job = ?", jobSeq);
  return row && parseJson<Fields>(row.snapshot);
}

export function deleteJobSnapshot(db: Database, jobSeq: number): void {
  db.run("DELETE FROM job_snapshots WHERE job = ?", jobSeq);
}
