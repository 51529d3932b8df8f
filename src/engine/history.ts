import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { BehestError } from "../errors.ts";
import type { Home } from "../home/home.ts";
import type { Happening, JobEvent } from "../plan/job.ts";
import { appendEvents, type JobRow, readEvents, readJobRow, summaryOf } from "../store/jobs.ts";
import { isLocked } from "../store/jobs-lock.ts";
import { JobFold, type Outline } from "./fold.ts";
import { stamp } from "./log.ts";
import { uncertain } from "./retry.ts";

const FOLLOW_POLL_MS = 50;

/** A job's row. If its runner has died, the job is first recorded as ended. */
export function currentRow(home: Home, id: string): JobRow {
  const row = readJobRow(home.db, id);
  if (!row) {
    throw new BehestError("resource_not_found", `There is no job ${id}.`, { suggestion: "See `behest jobs list`." });
  }
  // A job on another engine has no owner here, and outlives this machine's processes.
  if (row.status !== "running" || row.owner === null) return row;
  const lock = home.file("locks", row.owner);
  if (isLocked(lock)) return row;
  home.db.transaction(() => {
    const latest = readJobRow(home.db, id);
    if (latest?.owner !== row.owner) return;
    const closing = closingEvents(latest, readEvents(home.db, latest));
    appendEvents(
      home.db,
      latest,
      closing.map((happening, index) => stamp(latest, happening, index)),
    );
  });
  rmSync(lock, { force: true });
  return currentRow(home, id);
}

/** Ends what a dead runner left open, innermost first. */
function closingEvents({ id, cancelling }: JobRow, events: JobEvent[]): Happening[] {
  const open = new Map<string, boolean>();
  for (const event of events) {
    if (event.type === "step.finished") open.delete(event.step);
    if (event.type === "step.started") open.set(event.step, event.once === true);
    if (event.type === "step.expanded") open.set(event.step, false);
  }
  const { info } = new BehestError(
    cancelling ? "cancelled" : "integration_error",
    cancelling ? "The job was stopped by force." : "The process that ran the job died.",
    { suggestion: `Continue it with \`behest jobs resume ${id}\`.`, retryable: true },
  );
  const steps = [...open].reverse().map(([step, once]): Happening => {
    const [status, error] = once
      ? (["unknown", uncertain({ ...info, suggestion: "" })] as const)
      : (["cancelled", info] as const);
    return { type: "step.finished", step, status, output: null, error };
  });
  return [
    ...steps,
    { type: "job.finished", status: cancelling ? "cancelled" : "interrupted", output: null, error: info },
  ];
}

export interface EventOptions {
  /** Only the events whose `seq` is greater. */
  after?: number;
  /** Go on until the job ends. */
  follow?: boolean;
  /** Ends the stream, not the job. */
  signal?: AbortSignal;
}

/** Reads the log, so it works the same wherever the job runs. */
export async function* streamEvents(home: Home, id: string, options: EventOptions): AsyncGenerator<JobEvent> {
  let { after = 0, follow, signal } = options;
  while (!signal?.aborted) {
    const row = currentRow(home, id);
    for (const event of row.events > after ? readEvents(home.db, row, after) : []) {
      after = event.seq;
      yield event;
    }
    if (!follow || row.status !== "running") return;
    await sleep(FOLLOW_POLL_MS);
  }
}

/** A stored job, as its events tell it. */
export function replay(home: Home, row: JobRow, plan: Outline, events = readEvents(home.db, row)): JobFold {
  const fold = new JobFold(summaryOf(row), plan);
  for (const event of events) fold.apply(event);
  return fold;
}
