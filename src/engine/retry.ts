import { milliseconds } from "../core/duration.ts";
import type { ErrorInfo } from "../core/errors.ts";
import type { Retry } from "../plan/step.ts";
import type { CallFailed } from "./protocol.ts";

const DEFAULT = { attempts: 3, backoff: 200, max_backoff: 30_000 };

/** A job does not wait for a longer `Retry-After` than this: it fails, and can be resumed. */
const LONGEST_RETRY_AFTER_MS = 15 * 60_000;

/**
 * How long to wait before the next attempt, if there is to be one. By default only a transient failure is tried again.
 * A stated `retry` covers any failure of the thing that was called, timeouts too.
 */
export function retryDelay(
  retry: Retry | undefined,
  failure: CallFailed,
  attempt: number,
  key: string,
): number | undefined {
  const { error, cut, retryAfterMs } = failure;
  const { attempts, backoff = DEFAULT.backoff, max_backoff } = retry ?? DEFAULT;
  const mayHelp = retry ? error.type === "integration_error" : error.retryable && cut !== "timeout";
  if (!mayHelp || attempt >= attempts) return undefined;
  if (retryAfterMs !== undefined) return retryAfterMs > LONGEST_RETRY_AFTER_MS ? undefined : retryAfterMs;
  const first = milliseconds(backoff);
  const longest = milliseconds(max_backoff ?? Math.max(first, DEFAULT.max_backoff));
  const jitter = 1 + fraction(`${key} ${attempt}`) / 4;
  return Math.round(Math.min(longest, first * 2 ** Math.min(attempt - 1, 40) * jitter));
}

/** A number from 0 to 1 that depends only on the key (FNV-1a), since a replay must wait as long as the first run did. */
function fraction(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return (Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
}

/** The error of a step that is `unknown`. */
export const unknownOutcomeError = (error: ErrorInfo): ErrorInfo => ({
  ...error,
  message: `${error.message} It may have taken effect.`,
  suggestion: `Check whether it did, then resume with --retry STEP or --skip STEP. ${error.suggestion}`.trim(),
  retryable: false,
});

/** Whether an `until` calls again after this. A service may be down, or a thing not there yet; a denial will stay. */
export const mayPassLater = ({ type }: ErrorInfo): boolean =>
  type === "integration_error" || type === "resource_not_found";
