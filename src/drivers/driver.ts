import { BehestError, type ErrorDetails } from "../errors.ts";
import type { Fields, Value } from "../expression/value.ts";
import type { Capability } from "../plan/capability.ts";
import type { Session } from "./session.ts";

/** One attempt at one capability. */
export interface Call {
  capability: Capability;
  /** Checked against the capability's inputs, with defaults filled in. */
  args: Fields;
  /** Aborts when the step times out or the job is cancelled. */
  signal: AbortSignal;
  /** Streams progress into the job's log. */
  log(stream: "stdout" | "stderr" | "note", text: string): void;
  /** What the calls of one job share: folder, settings, secrets, guard, blobs and connections. */
  session: Session;
}

/** Gives the raw `result`, or throws. */
export type Driver = (call: Call) => Promise<Value>;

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
