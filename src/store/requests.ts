import type { Masked } from "../secrets/masked.ts";
import type { Database } from "./database.ts";

export interface PastRequest {
  plan_id: string;
  request: string;
}

export function insertRequest(db: Database, past: Masked<PastRequest & { source_id: string; words: number }>): void {
  db.run(
    "INSERT INTO requests (plan_id, source_id, words, request) VALUES (@plan_id, @source_id, @words, @request)",
    past,
  );
}

/** The drafted requests of this many words, newest first. */
export const requestsOfLength = (db: Database, words: number): PastRequest[] =>
  db.all("SELECT plan_id, request FROM requests WHERE words = ? AND plan_id = source_id ORDER BY seq DESC", words);

/** Whether a person rejected this plan, or one that was recalled from it. */
export const wasRejected = (db: Database, sourceId: string): boolean =>
  db.get(
    "SELECT 1 FROM requests JOIN plans ON plans.id = plan_id WHERE source_id = ? AND status = 'rejected'",
    sourceId,
  ) !== undefined;

export const wasCalled = (db: Database, capability: string): boolean =>
  db.get("SELECT 1 FROM job_capabilities WHERE capability = ?", capability) !== undefined;
