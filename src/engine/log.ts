import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { BehestError, isDiskFull, messageOf } from "../core/errors.ts";
import type { JobEvent, JobEventBody } from "../plan/job.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Database } from "../store/database.ts";
import { appendEvents, type JobRow } from "../store/jobs.ts";
import { lockedError, UNUSUAL_WAIT_MS } from "../store/lock-wait.ts";

let clock = { ms: 0, text: "" };

/** Formatting a date costs more than all else that goes into a small event, and many share a millisecond. */
function timestamp(): string {
  const ms = Date.now();
  if (ms !== clock.ms) clock = { ms, text: new Date(ms).toISOString() };
  return clock.text;
}

/**
 * Gives a job's next event its sequence number and time. `offset` counts the events before it that are not yet stored.
 */
export function stampEvent(row: JobRow, body: Masked<JobEventBody>, offset: number): Masked<JobEvent> {
  return alreadyMasked<JobEvent>({ job_id: row.id, seq: row.events + offset + 1, at: timestamp(), ...body });
}

/** Why a job's events cannot be stored. A locked database already has an error that names its holder. */
export function logFailure(error: unknown): BehestError {
  if (error instanceof BehestError && error.retryable) return error;
  const suggestion = isDiskFull(error)
    ? "Make room on the disk that holds BEHEST_HOME, for example with `behest jobs prune`, then see `behest jobs list`."
    : "Check that BEHEST_HOME is yours to write and that its disk has room, then see `behest jobs list`.";
  return new BehestError("config_error", `Cannot write the job log: ${messageOf(error)}`, { cause: error, suggestion });
}

/** The pause between two tries at a locked database. The job's running steps are served in the meantime. */
const RETRY_MS = 20;

/**
 * Writes one job's events. Those of one turn of the event loop share a transaction. While another process holds the
 * write lock the events wait, however long that takes, and so does each step that must be recorded before it starts.
 */
export class JobLog {
  readonly #db: Database;
  readonly #onWritten: (events: JobEvent[]) => void;
  readonly #onFailure: (error: BehestError) => void;
  readonly #notify: (message: string) => void;
  #row: JobRow;
  #pending: Masked<JobEvent>[] = [];
  #durable = false;
  #commit: Promise<boolean> | undefined;

  constructor(
    db: Database,
    row: JobRow,
    onWritten: (events: JobEvent[]) => void,
    onFailure: (error: BehestError) => void,
    notify: (message: string) => void = () => {},
  ) {
    this.#db = db;
    this.#row = row;
    this.#onWritten = onWritten;
    this.#onFailure = onFailure;
    this.#notify = notify;
  }

  /** How many events are not yet written. */
  get backlog(): number {
    return this.#pending.length;
  }

  append(body: Masked<JobEventBody>): void {
    this.#pending.push(stampEvent(this.#row, body, this.#pending.length));
    void this.committed();
  }

  /** Says whether all that was appended has been written; with `durable`, so that it survives a power cut. */
  committed(durable = false): Promise<boolean> {
    this.#durable ||= durable;
    this.#commit ??= this.#writeSoon();
    return this.#commit;
  }

  /** Writes what is pending without waiting for the next turn of the event loop, unless the database is locked. */
  async flush(): Promise<boolean> {
    const outcome = this.#write();
    return outcome === "locked" ? this.committed() : outcome === "written";
  }

  async #writeSoon(): Promise<boolean> {
    await nextTurn();
    const start = Date.now();
    let hasNotified = false;
    let outcome = this.#write();
    while (outcome === "locked") {
      if (!hasNotified && Date.now() - start > UNUSUAL_WAIT_MS) {
        const { message, suggestion } = lockedError(this.#db.file);
        this.#notify(`Job ${this.#row.id} is waiting: ${message} ${suggestion}`);
        hasNotified = true;
      }
      await sleep(RETRY_MS);
      outcome = this.#write();
    }
    return outcome === "written";
  }

  /** Events that cannot be written are kept for the next try. */
  #write(): "written" | "locked" | "failed" {
    const db = this.#db;
    const events = this.#pending;
    const append = () => appendEvents(db, this.#row, events);
    const commit = () => {
      this.#row = this.#durable ? db.durably(append) : db.transaction(append);
    };
    try {
      if (events.length > 0 && !db.unlessLocked(commit)) return "locked";
    } catch (error) {
      this.#commit = undefined;
      this.#onFailure(logFailure(error));
      return "failed";
    }
    // The listener may append more, and those events need a commit of their own.
    this.#commit = undefined;
    this.#pending = [];
    this.#durable = false;
    if (events.length > 0) this.#onWritten(events);
    return "written";
  }
}
