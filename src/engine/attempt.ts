import { CallFailure, StoppedInTime, StorageFailure } from "../core/call-failure.ts";
import { faultsOf, toBehestError } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Call } from "../drivers/driver.ts";
import type { Session } from "../drivers/session.ts";
import type { Capability } from "../plan/capability.ts";
import { describeCall } from "../plan/describe-call.ts";
import type { JobEventBody, RollbackResult } from "../plan/job.ts";
import { choosesProgram } from "../policy/guard.ts";
import { callCapability } from "./call.ts";
import { PrintedLog } from "./printed-log.ts";
import { type CallCommand, type CallFailed, type SchedulerEvent, startOf, stoppedError } from "./protocol.ts";
import { unknownOutcomeError } from "./retry.ts";

/** How long a call that was told to stop is waited for. */
const GRACE_MS = 10_000;
/** A Node timer with a longer delay than this fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Where an attempt reports to. */
export interface AttemptLog {
  /** The job's id, if it runs on this machine. Only then can a call keep what takes it back. */
  jobId?: string;
  /** Takes back the plan of which this step is a handler. */
  rollBack?(step: string, call: Pick<Call, "signal" | "log">): Promise<RollbackResult>;
  record(event: JobEventBody): void;
  /** Waits until the call may begin, and says whether its start is safely recorded. */
  whenRecorded(call: CallCommand): true | Promise<boolean>;
}

/** One try at one call: recorded as started, run under its timeout, and turned into the scheduler's answer. */
export class RunningAttempt {
  readonly #session: Session;
  readonly #call: CallCommand;
  readonly #log: AttemptLog;
  readonly #printed: PrintedLog;
  readonly #controller = new AbortController();
  #cut: "timeout" | "abort" | undefined;
  #timer: NodeJS.Timeout | undefined;
  #giveUp: ((reason: unknown) => void) | undefined;

  constructor(session: Session, call: CallCommand, log: AttemptLog) {
    this.#session = session;
    this.#call = call;
    this.#log = log;
    this.#printed = new PrintedLog((stream, text) => log.record({ type: "step.log", step: call.step, stream, text }));
  }

  /** Makes the call. It never rejects: a failure is an event like any other. */
  async run(): Promise<SchedulerEvent> {
    const { step, capability } = this.#call;
    try {
      // The arguments are masked first, because a secret cannot be recognised once it is quoted or shortened.
      const args = this.#session.maskArguments(capability, this.#call.args);
      this.#log.record(startOf(this.#call, args, describeAttempt(capability, args)));
      const isRecorded = this.#log.whenRecorded(this.#call);
      if ((isRecorded !== true && !(await isRecorded)) || this.#cut) {
        return { type: "failed", step, error: stoppedError().info, cut: "abort", unsent: true };
      }
      return { type: "succeeded", step, output: await this.#invoke() };
    } catch (error) {
      return { type: "failed", step, ...this.#failure(error) };
    } finally {
      clearTimeout(this.#timer);
      this.#printed.close();
    }
  }

  abort(cut: "timeout" | "abort" = "abort"): void {
    if (this.#cut) return;
    this.#cut = cut;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#giveUp?.(stoppedError()), GRACE_MS);
    this.#controller.abort(stoppedError());
  }

  #invoke(): Promise<Value> {
    const { capability, args, timeout_ms, step } = this.#call;
    const { jobId } = this.#log;
    const rollBack = this.#log.rollBack?.bind(this.#log, step);
    const job = jobId === undefined ? undefined : { id: jobId, step, rollBack };
    this.#timer = setTimeout(() => this.abort("timeout"), Math.min(timeout_ms, LONGEST_TIMER_MS));
    return new Promise((resolve, reject) => {
      this.#giveUp = reject;
      const log = this.#printed.write.bind(this.#printed);
      const { signal } = this.#controller;
      callCapability(this.#session, capability, args, { signal, log, job }).then(resolve, reject);
    });
  }

  #failure(thrown: unknown): CallFailed {
    const { capability, timeout_ms, once } = this.#call;
    const lost = thrown instanceof CallFailure && thrown.outcomeUnknown;
    const cut = this.#cut ?? (lost ? "lost" : undefined);
    const error = cut === "abort" ? stoppedError().info : toBehestError(thrown, "integration_error").info;
    if (cut === "timeout") {
      const limit = timeout_ms % 1000 === 0 ? `${timeout_ms / 1000} s` : `${timeout_ms} ms`;
      const message = `${capability.id} timed out after ${limit}.`;
      Object.assign(
        error,
        new CallFailure(message, { suggestion: "Raise the step's `timeout`.", retryable: true }).info,
      );
    }
    const isFaultOfBehest = capability.builtin !== undefined || thrown instanceof StorageFailure;
    // A program that the call itself names is no fault of the manifest, and nor is a secret that is not set.
    const mayBeFaultOfManifest = !isFaultOfBehest && !choosesProgram(capability) && !error.needs_sign_in;
    if (!this.#cut && mayBeFaultOfManifest && error.type === "integration_error") {
      error.suggestion = `${error.suggestion} ${repairAdvice(capability)}`.trim();
    }
    // These are faults of the call's arguments, which a resume would work out in the same way.
    if (error.type === "validation_error" && faultsOf(thrown)) error.fails_again = true;
    if (thrown instanceof StoppedInTime) return { cut, error, unsent: true };
    if (cut && once) return { cut, error: unknownOutcomeError(error) };
    return { cut, error, retryAfterMs: thrown instanceof CallFailure ? thrown.retryAfterMs : undefined };
  }
}

/** A bundled manifest is hardly ever the cause, and `behest repair` refuses a project's. */
function repairAdvice({ id, origin: { layer, file } }: Capability): string {
  if (layer === "bundled") return "";
  const remedy = layer === "project" ? "edit it, and run `behest trust`" : `run \`behest repair ${id}\``;
  return `If ${file} is at fault, ${remedy}.`;
}

/**
 * Describes a call for the log. If its arguments are invalid this gives only the id, and the driver reports the fault.
 */
export function describeAttempt(capability: Capability, args: Fields): string {
  try {
    return describeCall(capability, args);
  } catch {
    return capability.id;
  }
}
