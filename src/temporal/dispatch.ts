import {
  ActivityFailure,
  type ActivityOptions,
  CancellationScope,
  isCancellation,
  rootCause,
  scheduleActivity,
  sleep,
  TimeoutFailure,
  workflowInfo,
} from "@temporalio/workflow";
import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { parseStoredJson, toStoredJson } from "../core/stored-json.ts";
import { type CallFailed, stoppedError } from "../engine/protocol.ts";
import {
  asideQueue,
  type CallRequest,
  type ConsultRequest,
  callQueue,
  needsStore,
  payloadSize,
  type Submission,
  type WorkerReply,
} from "./contract.ts";
import type { Outbox } from "./outbox.ts";

/** How long a request waits for a worker before it says so. */
const PATIENCE_MS = 3000;
const LONGEST_PATIENCE_MS = 5 * 60_000;
const LONGEST_PAUSE_MS = 5000;
/** Added to a call's timeout, for moving blobs. The worker enforces the timeout itself, and heartbeats show that it lives. */
const ALLOWANCE_MS = 3_600_000;

/** Temporal's own retries are off, because only the scheduler knows what is safe to repeat. */
const NO_RETRY = { maximumAttempts: 1 };

export interface ActivityRequest {
  activity: "call" | "consult";
  request: CallRequest | ConsultRequest;
  label: string | undefined;
  timeout_ms: number;
  note(text: string): void;
}

type Delivered = Exclude<WorkerReply, { refusal: unknown }>;

const unsent = (error: ErrorInfo, cut?: "abort"): Delivered => ({ failure: { error, cut, unsent: true } });

const timeoutOf = (error: unknown) =>
  error instanceof ActivityFailure && error.cause instanceof TimeoutFailure ? error.cause.timeoutType : undefined;

function lost(error: unknown): CallFailed {
  const message = timeoutOf(error)
    ? "The worker that ran it was lost."
    : `The worker that ran it gave no answer: ${rootCause(error)}`;
  return { cut: "lost", error: new BehestError("integration_error", message, { retryable: true }).info };
}

/** Gets each request to a worker that will take it, or says why there is none. */
export class Dispatcher {
  readonly #submission: Submission;
  readonly #outbox: Outbox;
  readonly #pings = new Map<string, Promise<boolean>>();

  constructor(submission: Submission, outbox: Outbox) {
    this.#submission = submission;
    this.#outbox = outbox;
  }

  /** Never rejects. Cancelling its scope stops the request. */
  async deliver(activityRequest: ActivityRequest): Promise<Delivered> {
    try {
      return await this.#offer(activityRequest);
    } catch (error) {
      // A worker answers a request that it has begun, even a cancelled one.
      return isCancellation(error) ? unsent(stoppedError().info, "abort") : { failure: lost(error) };
    }
  }

  async #offer(activityRequest: ActivityRequest): Promise<Delivered> {
    const { label, note } = activityRequest;
    const text = toStoredJson(activityRequest.request);
    const bytes = payloadSize(text);
    if (!this.#outbox.fits(bytes)) return unsent(needsStore(`An input of ${bytes} bytes`).info);
    let refusedAt: number | undefined;
    for (let waits = 0, refusals = 0; ; ) {
      const args = [text, ...(await this.#outbox.turn(bytes))];
      const reply = await this.#schedule(
        activityRequest,
        args,
        Math.min(PATIENCE_MS * 2 ** waits, LONGEST_PATIENCE_MS),
      );
      if (!reply) {
        if (waits++ === 0) note(`Waiting for a worker with the label ${label}.`);
        if (!(await Promise.race([this.#isServed(label as string), CancellationScope.current().cancelRequested])))
          return unsent(this.#unserved(label as string));
      } else if ("refusal" in reply) {
        const { refusal } = reply;
        if (refusedAt === undefined) note(`${refusal.message} Waiting for another worker.`);
        refusedAt ??= Date.now();
        const left = refusedAt + this.#submission.wait_for_worker_ms - Date.now();
        if (left <= 0) return unsent({ ...refusal, message: `No worker would take it. ${refusal.message}` });
        await sleep(Math.min(50 * 2 ** refusals++, LONGEST_PAUSE_MS, left));
      } else return reply;
    }
  }

  /** Gives nothing if no worker with the label came in time. A request with no label always has one: this worker. */
  async #schedule(
    { activity, label, timeout_ms }: ActivityRequest,
    args: string[],
    patience: number,
  ): Promise<WorkerReply | undefined> {
    const options: ActivityOptions = {
      taskQueue: (activity === "call" ? callQueue : asideQueue)(workflowInfo().taskQueue, label),
      scheduleToStartTimeout: label ? patience : undefined,
      startToCloseTimeout: timeout_ms + ALLOWANCE_MS,
      heartbeatTimeout: this.#submission.lost_after_ms,
      cancellationType: "WAIT_CANCELLATION_COMPLETED",
      retry: NO_RETRY,
    };
    try {
      return parseStoredJson<WorkerReply>(await scheduleActivity(activity, args, options));
    } catch (error) {
      if (timeoutOf(error) === "SCHEDULE_TO_START") return undefined;
      throw error;
    }
  }

  /** Finds out whether a label's workers are only busy, or there are none. All its waiting requests share one check. */
  #isServed(label: string): Promise<boolean> {
    const ping = () =>
      scheduleActivity("ping", [], {
        taskQueue: asideQueue(workflowInfo().taskQueue, label),
        scheduleToStartTimeout: this.#submission.wait_for_worker_ms,
        startToCloseTimeout: this.#submission.lost_after_ms,
      });
    const served =
      this.#pings.get(label) ??
      CancellationScope.nonCancellable(ping)
        .then(
          () => true,
          () => false,
        )
        .finally(() => this.#pings.delete(label));
    this.#pings.set(label, served);
    return served;
  }

  #unserved(label: string): ErrorInfo {
    const seconds = this.#submission.wait_for_worker_ms / 1000;
    return new BehestError("config_error", `No worker with the label ${label} came within ${seconds} s.`, {
      suggestion: `Start one with \`behest worker --label ${label}\`.`,
    }).info;
  }
}
