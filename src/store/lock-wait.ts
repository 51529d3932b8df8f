// Waiting for a lock that another process holds. SQLite is given only a short time for each try, so that the code here
// can look at who holds the lock and decide whether to go on.

import { BehestError } from "../core/errors.ts";
import { describeHolder, findWriter } from "../platform/lock-holder.ts";

/** How long SQLite itself waits in one try. */
export const TRY_MS = 50;
/** A wait that is longer than this is unusual, and worth looking into. */
export const UNUSUAL_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;

export const isBusy = (error: unknown): boolean =>
  String((error as { code?: unknown })?.code).startsWith("SQLITE_BUSY");

/** The error for a database that stays locked. It names the process that holds the lock. */
export function lockedError(file: string, holder = findWriter(file)): BehestError {
  const message = `${file} is locked by ${holder ? describeHolder(holder) : "another process"}.`;
  const suggestion = holder?.isStopped
    ? `Let it continue with \`fg\` or \`kill -CONT ${holder.pid}\`, or end it.`
    : "Wait until it has finished, or end it.";
  return new BehestError("config_error", message, { suggestion, retryable: true });
}

/** Repeats `work` while the database is locked. It gives up early if the holder is stopped, and so will not let go. */
export function retryWhileLocked<T>(file: string, work: () => T): T {
  let waitingSince: number | undefined;
  let nextLook = UNUSUAL_WAIT_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
    waitingSince ??= performance.now();
    const waited = performance.now() - waitingSince;
    if (waited > nextLook) {
      const holder = findWriter(file);
      if (holder?.isStopped || waited > LONGEST_WAIT_MS) throw lockedError(file, holder);
      nextLook += UNUSUAL_WAIT_MS;
    }
    // Some statements, such as the switch to WAL, fail at once and do no waiting of their own.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  }
}
