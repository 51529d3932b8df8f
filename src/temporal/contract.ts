import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { CallCommand, CallFailed, StepOutcome } from "../engine/protocol.ts";
import type { RenderOptions } from "../expression/template.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody, StepWait, Stop } from "../plan/job.ts";
import type { Program } from "../plan/step.ts";
import type { Consent } from "../policy/credential-consent.ts";
import type { RemoteStep } from "../policy/gate.ts";

// What the client, the workflow and the workers say to each other. All of it is masked, and travels as JSON text,
// because Temporal's own converter would lose the digits of big integers.

export const WORKFLOW = "behestJob";
/**
 * Each `Batch` is written to this memo, or goes as an activity's second argument.
 * The history then holds the job's log, and reading it needs no worker.
 */
export const EVENTS_MEMO = "events";
/** The signal that carries what a long call has printed so far. */
export const LOG_SIGNAL = "log";

export const callQueue = (queue: string, label?: string): string => (label ? `${queue}.${label}` : queue);
/** A second queue for short work, so that a worker answers it even when all its slots are busy. */
export const asideQueue = (queue: string, label?: string): string => `${callQueue(queue, label)}/aside`;

/** Temporal refuses a payload of 2 MiB. */
export const PAYLOAD_BYTES = 1_900_000;

export const payloadSize = (text: string): number => new TextEncoder().encode(JSON.stringify(text)).length;

export const needsStore = (what: string): BehestError =>
  new BehestError("config_error", `${what} cannot pass through Temporal, and no store is set for it.`, {
    suggestion:
      "Set `temporal.store` to a shared folder or s3://BUCKET in config.yaml, for the client and each worker.",
  });

/** What a worker must know of the job that a request belongs to. */
export interface JobOrigin {
  id: string;
  cwd: string;
  root: string;
  actor: Actor;
  consent?: Consent;
}

/** What the scheduler needs of a capability. The rest may hold credentials, so each worker uses its own copy. */
export type CapabilityOutline = Pick<
  Capability,
  "id" | "hash" | "effect" | "idempotent" | "timeout" | "retry" | "limits" | "runs_on" | "select"
>;

export interface Submission {
  origin: JobOrigin;
  program: Program;
  capabilities: Record<string, CapabilityOutline>;
  inputs: Fields;
  now: number;
  zone?: string;
  /** The parts of the job's `Progress`. A job that version 0.1 submitted has only the first. */
  finished: [path: string, StepOutcome][];
  waits?: [path: string, StepWait][];
  stops?: [path: string, Stop][];
  begun?: string[];
  /** The job was cancelled while it waited, and is submitted only to run its handlers. */
  cancelled?: boolean;
  concurrency: number;
  /** Whether a store takes the payloads that are too large for Temporal. */
  stored: boolean;
  wait_for_worker_ms: number;
  lost_after_ms: number;
}

/** What one run of the workflow hands to the next. */
export interface Handover {
  /** How many events the job's log has. */
  events: number;
  /** All that the scheduler has been told. */
  journal: unknown[];
  /** When each waiting step wakes. */
  wakes: [step: string, at: number][];
  starts: Record<string, number[]>;
}

export interface Batch {
  /** The `seq` of the first. */
  first: number;
  events: (JobEventBody & { at: string })[];
}

export type CapabilityVersion = Pick<Capability, "id" | "hash">;

export interface CallRequest {
  origin: JobOrigin;
  call: Omit<CallCommand, "capability"> & { capability: CapabilityVersion };
  /** The steps that use the named plans around the call, outermost first, and then its own. */
  steps: RemoteStep[];
}

export type WorkerQuestion =
  | { type: "render"; template: Value; names: Fields; options: RenderOptions }
  | { type: "enter"; capability: CapabilityVersion; args: Fields };

export interface ConsultRequest {
  origin: JobOrigin;
  question: string;
}

export type WorkerAnswer = { output: Value; unmet?: string } | { failure: CallFailed };

/** A worker that refuses a request has done nothing, and another may take it. */
export type WorkerReply = (WorkerAnswer & { logs?: JobEventBody[] }) | { refusal: ErrorInfo };

export interface Activities {
  call(request: string): Promise<string>;
  consult(request: string): Promise<string>;
  ping(): Promise<void>;
}

export interface WorkerOptions {
  labels?: string[];
  /** How many calls run at once, for each label and for the steps that name none. */
  concurrency?: number;
  /** Where every step runs, in place of its job's own folder. */
  cwd?: string;
  signal?: AbortSignal;
  onReady?(worker: WorkerInfo): void;
}

export interface WorkerInfo {
  name: string;
  address: string;
  namespace: string;
  task_queue: string;
  labels: string[];
  concurrency: number;
}
