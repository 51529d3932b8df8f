// A driver makes one call of one kind: exec/ starts a program, http/ sends a request and mcp/ calls a tool.
// Start here, with what a driver is given. session.ts has what the calls of a job share, and engine/call.ts picks the driver.

import type { Fields, Value } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import type { LogStream, RollbackResult } from "../plan/job.ts";
import type { Session } from "./session.ts";

/** One attempt at one capability. */
export interface Call {
  capability: Capability;
  /** Checked against the capability's inputs, with defaults filled in. */
  args: Fields;
  /** Aborts when the step times out or the job is cancelled. */
  signal: AbortSignal;
  /** Streams progress into the job's log, or gives a notice of what the call passed over. */
  log(stream: LogStream, text: string): void;
  /** What the calls of one job share: folder, settings, secrets, guard, blobs and connections. */
  session: Session;
  /** The id of the job that makes the call, and the step's path, such as `remove[0]`. */
  job?: { id: string; step: string; rollBack?(call: Pick<Call, "signal" | "log">): Promise<RollbackResult> };
}

/** Gives the raw `result`, or throws. */
export type Driver = (call: Call) => Promise<Value>;

/** What `select` sees beside `inputs`. */
export type DriverResult = Fields & { result: Value };
