import { BehestError, messageOf } from "../core/errors.ts";
import type { JobEvent, JobEventBody } from "../plan/job.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Database } from "../store/database.ts";
import { appendEvents, type JobRow } from "../store/jobs.ts";

let clock = { ms: 0, text: "" };

/** Formatting a date costs more than all else that goes into a small event, and many share a millisecond. */
function timestamp(): string {
  const ms = Date.now();
  if (ms !== clock.ms) clock = { ms, text: new Date(ms).toISOString() };
  return clock.text;
}

/** Numbers and dates the next events of a job. */
export function stampEvent(row: JobRow, body: Masked<JobEventBody>, offset: number): Masked<JobEvent> {
  return alreadyMasked<JobEvent>({ job_id: row.id, seq: row.events + offset + 1, at: timestamp(), ...body });
}

export const logFailure = (error: unknown): BehestError =>
  new BehestError("config_error", `Cannot write the job log: ${messageOf(error)}`, {
    cause: error,
    suggestion: "Make room on the disk that holds BEHEST_HOME, then see `behest jobs list`.",
  });

/** Writes one job's events. Those of one turn of the event loop share a transaction. */
export class JobLog {
  readonly #db: Database;
  readonly #listener: (events: JobEvent[]) => void;
  readonly #onFailure: (error: BehestError) => void;
  #row: JobRow;
  #pending: Masked<JobEvent>[] = [];
  #durable = false;
  #commit: Promise<boolean> | undefined;

  constructor(db: Database, row: JobRow, listener: (events: JobEvent[]) => void, onFailure: (e: BehestError) => void) {
    this.#db = db;
    this.#row = row;
    this.#listener = listener;
    this.#onFailure = onFailure;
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
    this.#commit ??= new Promise((resolve) => setImmediate(() => resolve(this.flush())));
    return this.#commit;
  }

  /** Events that cannot be written are kept for the next try. */
  flush(): boolean {
    const events = this.#pending;
    this.#commit = undefined;
    if (events.length === 0) return true;
    try {
      const write = () => appendEvents(this.#db, this.#row, events);
      this.#row = this.#durable ? this.#db.durably(write) : this.#db.transaction(write);
    } catch (error) {
      this.#onFailure(logFailure(error));
      return false;
    }
    this.#pending = [];
    this.#durable = false;
    this.#listener(events);
    return true;
  }
}
