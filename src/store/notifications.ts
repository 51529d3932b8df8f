// The jobs that nobody is watching, and the messages that are still to be sent. Both are kept in the database, so that a
// process which dies before it has told anyone leaves that to the next.

import { parseJson, toJson } from "../core/value.ts";
import type { Masked } from "../secrets/masked.ts";
import type { Database } from "./database.ts";
import { newId } from "./ids.ts";
import type { JobRow } from "./jobs.ts";

export const MESSAGE_EVENTS = ["failed", "waiting", "paused"] as const;

/** What a person is told. */
export type Message = {
  event: (typeof MESSAGE_EVENTS)[number];
  title: string;
  text: string;
  job?: string;
  schedule?: string;
};

/** `seenEvents` is how many of its events had happened while someone was still there. */
export function markUnattended(db: Database, jobId: string, seenEvents = 0): void {
  db.run(
    "INSERT OR IGNORE INTO unattended_jobs (job, seen_events) SELECT seq, ? FROM jobs WHERE id = ?",
    seenEvents,
    jobId,
  );
}

/** The unattended jobs that have gone on since they were last seen to stop, with what each was then asking of a person. */
export const movedUnattendedJobs = (db: Database) =>
  db.all<{ id: string; seen_asking: string | null }>(
    "SELECT id, seen_asking FROM unattended_jobs CROSS JOIN jobs ON seq = job WHERE events != seen_events",
  );

/** Notes that a job was seen to wait or to have ended. It says whether this process was the first to see that. */
export function markSeen(db: Database, { seq, events, status }: JobRow, asking: string | null): boolean {
  const change =
    status === "waiting"
      ? "UPDATE unattended_jobs SET seen_events = @events, seen_asking = @asking"
      : "DELETE FROM unattended_jobs";
  return db.run(`${change} WHERE job = @seq AND seen_events < @events`, { seq, events, asking }) > 0;
}

export function queueMessage(db: Database, message: Masked<Message>): void {
  db.run("INSERT INTO unsent_messages VALUES (?, ?)", newId(), toJson(message));
}

/** Oldest first. */
export const unsentMessages = (db: Database): { id: string; message: Message }[] =>
  db
    .all<{ id: string; message: string }>("SELECT * FROM unsent_messages ORDER BY rowid")
    .map(({ id, message }) => ({ id, message: parseJson<Message>(message) }));

export function deleteMessage(db: Database, id: string): void {
  db.run("DELETE FROM unsent_messages WHERE id = ?", id);
}
