import { setImmediate } from "node:timers/promises";

const SLICE_MS = 20;

let sliceEnd = 0;

/** A tight loop asks this first, since even an `await` that does not wait takes time. */
export const isPauseDue = (): boolean => performance.now() >= sliceEnd;

/**
 * Walks and searches use synchronous calls, which are several times faster on small files. They await this between
 * calls, so that other steps, timeouts and a server's requests still get their share of the time.
 */
export async function pace(signal: AbortSignal): Promise<void> {
  if (isPauseDue()) {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  signal.throwIfAborted();
}
