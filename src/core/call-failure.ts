import { BehestError, type ErrorDetails } from "./errors.ts";

export interface FailureDetails extends ErrorDetails {
  /** From `Retry-After`. */
  retryAfterMs?: number;
  /** The call was under way and no answer came, so it may have taken effect. */
  outcomeUnknown?: boolean;
}

/** A failure of the thing that was called. `retryable` marks it as transient. */
export class CallFailure extends BehestError {
  readonly retryAfterMs: number | undefined;
  readonly outcomeUnknown: boolean;

  constructor(message: string, details: FailureDetails = {}) {
    super("integration_error", message, details);
    this.retryAfterMs = details.retryAfterMs;
    this.outcomeUnknown = details.outcomeUnknown ?? false;
  }
}

/** The call itself may have gone well, but behest could not keep its output. */
export class StorageFailure extends CallFailure {}

/** The call was stopped before it had changed anything, so its outcome is known. */
export class StoppedInTime extends CallFailure {}
