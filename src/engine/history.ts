import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BehestError, type ErrorInfo, type ErrorType } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { type JobEvent, type JobEventBody, resumeAdvice } from "../plan/job.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { eachEvent } from "../store/job-events.ts";
import { deleteJobSnapshot } from "../store/job-snapshots.ts";
import { appendEvents, type JobRow, readJobRow, summaryOf } from "../store/jobs.ts";
import { isLocked } from "../store/jobs-lock.ts";
import { JobState, type PlanOutline } from "./job-state.ts";
import { stampEvent } from "./log.ts";
import { unknownOutcomeError } from "./retry.ts";

const FOLLOW_POLL_MS = 50;
/** The error of a job whose runner was told to stop, and then ended before it could record that. */
const STOPPED_BY_FORCE = "The job was stopped by force.";

/** A job's row. If its runner has died, the job is first recorded as ended. */
export function currentRow(home: Home, id: string): JobRow {
  const row = readJobRow(home.db, id);
  if (!row) {
    throw new BehestError("resource_not_found", `There is no job ${id}.`, { suggestion: "See `behest jobs list`." });
  }
  // A job on another engine outlives this machine's processes.
  if (row.status !== "running" || row.owner === null || row.engine !== "local") return row;
  const lock = home.file("locks", row.owner);
  if (isLocked(lock)) return row;
  closeJob(home, row, "integration_error", "The process that ran the job died.");
  rmSync(lock, { force: true });
  return currentRow(home, id);
}

/** Records the end of a job whose host is gone, unless another process has already done so. */
export function closeJob({ db }: Home, row: JobRow, type: ErrorType, cause: string): void {
  db.transaction(() => {
    const latest = readJobRow(db, row.id);
    if (latest?.status !== "running" || latest.owner !== row.owner) return;
    const closing = closingEvents(latest, eachEvent(db, latest), type, cause);
    appendEvents(
      db,
      latest,
      closing.map((body, index) => stampEvent(latest, alreadyMasked(body), index)),
    );
  });
}

/** Ends a waiting job without running its handlers, unless another process has touched it since `row` was read. */
export function endWaitingJob({ db }: Home, row: JobRow, status: "cancelled" | "failed", error: ErrorInfo): boolean {
  return db.transaction(() => {
    if (readJobRow(db, row.id)?.events !== row.events) return false;
    const body = alreadyMasked<JobEventBody>({ type: "job.finished", status, output: null, error });
    const end = stampEvent(row, body, 0);
    // The time since its last event was not spent working.
    appendEvents(db, { ...row, last_event_ms: Date.parse(end.at) }, [end]);
    deleteJobSnapshot(db, row.seq);
    return true;
  });
}

/** The events that end the steps which a dead runner left open, innermost first, and then the job. */
function closingEvents(
  { id, cancelling }: JobRow,
  events: Iterable<JobEvent>,
  type: ErrorType,
  cause: string,
): JobEventBody[] {
  /** The steps that had begun and not ended, and whether each is unsafe to repeat. */
  const open = new Map<string, boolean>();
  for (const event of events) {
    if (event.type === "step.finished") open.delete(event.step);
    if (event.type === "step.started") open.set(event.step, event.once === true);
    if (event.type === "step.expanded" || event.type === "step.waiting") open.set(event.step, false);
    if (event.type === "job.waiting") open.clear();
  }
  const { info } = new BehestError(cancelling ? "cancelled" : type, cancelling ? STOPPED_BY_FORCE : cause, {
    suggestion: resumeAdvice(id),
    retryable: true,
  });
  const steps = [...open].reverse().map(([step, once]): JobEventBody => {
    const [status, error] = once
      ? (["unknown", unknownOutcomeError({ ...info, suggestion: "" })] as const)
      : (["cancelled", info] as const);
    return { type: "step.finished", step, status, output: null, error, noticed_later: true };
  });
  const status = cancelling ? "cancelled" : "interrupted";
  return [...steps, { type: "job.finished", status, output: null, error: info, noticed_later: true }];
}

export interface EventOptions {
  /** Only the events whose `seq` is greater. */
  after?: number;
  /** Go on until the job ends or waits. */
  follow?: boolean;
  /** Ends the stream, not the job. */
  signal?: AbortSignal;
}

/** Copies the events of a job that runs elsewhere into the log, until the job ends or the signal is aborted. */
export type MirrorJob = (home: Home, row: JobRow, signal: AbortSignal) => Promise<void>;

export const isRemote = ({ status, engine }: JobRow) => status === "running" && engine === "temporal";

/** Reads the log, and keeps it up to date meanwhile if the job runs elsewhere. */
export async function* streamEvents(
  home: Home,
  id: string,
  options: EventOptions,
  mirror: MirrorJob,
): AsyncGenerator<JobEvent> {
  let { after = 0, follow, signal } = options;
  let mirroring: Promise<void> | undefined;
  let mirrored = new AbortController();
  try {
    while (!signal?.aborted) {
      const row = currentRow(home, id);
      for (const event of row.events > after ? eachEvent(home.db, row, after) : []) {
        after = event.seq;
        yield event;
      }
      if (!follow || row.status !== "running") return;
      if (isRemote(row) && (!mirroring || mirrored.signal.aborted)) {
        await mirroring;
        mirrored = new AbortController();
        mirroring = mirror(home, row, mirrored.signal);
        mirroring.finally(() => mirrored.abort()).catch(() => {});
      }
      // The mirror ends when the job does, and then there is no need to wait.
      await sleep(FOLLOW_POLL_MS, null, { signal: mirrored.signal }).catch(() => {});
    }
  } finally {
    mirrored.abort();
    await mirroring?.catch(() => {});
  }
}

/** A stored job, as its events tell it. */
export function replay(
  home: Home,
  row: JobRow,
  plan: PlanOutline,
  events: Iterable<JobEvent> = eachEvent(home.db, row),
): JobState {
  const state = new JobState(summaryOf(row), plan);
  for (const event of events) state.apply(event);
  return state;
}
