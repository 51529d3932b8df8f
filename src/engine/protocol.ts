import { BehestError, type ErrorInfo, toBehestError } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import { ExpressionError } from "../expression/error.ts";
import type { render } from "../expression/template.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody, Question, StepStatus, StepWait, Stop } from "../plan/job.ts";
import type { Program } from "../plan/step.ts";
import type { Masked } from "../secrets/masked.ts";

/** How a step ended. */
export interface StepOutcome {
  status: StepStatus;
  output: Value;
  error?: ErrorInfo;
  /** For an item: the message of its capability's `expect`, if its output did not meet that. */
  unmet?: string;
  /** A person skipped it with `jobs resume --skip`, so the steps that need it still run. */
  by_person?: true;
}

/** How far the earlier runs of a job have got. It is all by the paths of steps. */
export interface Progress {
  /** The steps that do not run again. */
  finished: ReadonlyMap<string, StepOutcome>;
  /** The waits that have begun. The time already waited counts. */
  waits: ReadonlyMap<string, StepWait>;
  /** The plans that have stopped, and whose handlers have not ended. The job's own plan has the empty path. */
  stops: ReadonlyMap<string, Stop>;
  /** The nested plans and `for_each` steps that have begun. Even a stopped job enters them, to run their handlers. */
  begun: ReadonlySet<string>;
}

/** All that a scheduler knows of its job. The same setup and events, at the same times, always give the same commands. */
export interface SchedulerSetup extends Partial<Progress> {
  program: Program;
  capabilities: Record<string, Capability>;
  inputs: Fields;
  /** The job's start, which is `now` in expressions. */
  now: number;
  /** The time zone of its date functions. */
  zone?: string;
  /** The job's id. Handlers can read it, and it makes one job's backoff differ from another's. */
  seed: string;
  /** Gives an output with the content of its blobs in their place. */
  load(output: Value): Value;
  /** Moves an item's output out of memory, and gives the blob that stands for it. It may throw instead. */
  spill(output: Value): Value;
  /** Loads, checks and completes the arguments of a nested plan, which no driver sees. */
  enter(capability: Capability, args: Fields): Fields;
  /** Replaces the expression language's `render`, for a host that cannot evaluate everything itself. */
  render?: typeof render;
  /**
   * Whether a call that is ready must wait. The steps after it then wait too, and once nothing else can run, the job is
   * suspended. A new scheduler continues it from `finished`. `args` works the call's arguments out.
   */
  mustWait?(path: string, capability: Capability, args: () => Fields): boolean;
  /** Whether a failure or a cancel now runs no handlers, as in a preview that nobody has approved. */
  skipsHandlers?(): boolean;
  /** The host sleeps through a long wait too, unless the job also waits for a person. */
  staysForWaits?: boolean;
  /** No call is really made (see look-ahead.ts). A step that fails is then passed over, so that the rest can be seen. */
  isLookingAhead?: boolean;
}

/** Thrown, when looking ahead, by an expression that reads a step which has not really run. */
export class NotYetKnown {}

/** Thrown by `enter` or `render` on Temporal when only a worker can give the answer. The call is then made again. */
export class Deferred {
  constructor(readonly question: string) {}
}

export interface CallFailed {
  error: ErrorInfo;
  /** Why the call was cut short, when it was: by its timeout, by an `abort`, or by losing the answer. */
  cut?: "timeout" | "abort" | "lost";
  /** It was cut short before it began, so it had no effect. */
  unsent?: boolean;
  retryAfterMs?: number;
}

/** What a host tells the scheduler. */
export type SchedulerEvent =
  /** With `cancelled`, a waiting job is taken up only to cancel it, and nothing but its handlers runs. */
  | { type: "start"; cancelled?: boolean }
  | { type: "granted"; step: string }
  | { type: "succeeded"; step: string; output: Value; unmet?: string }
  | ({ type: "failed"; step: string } & CallFailed)
  /** When looking ahead: go on as if the call had succeeded, with an output that is not yet known. */
  | { type: "assumed"; step: string }
  | { type: "woke"; step: string }
  | { type: "answered"; id: number }
  /** A cancel leaves handlers to run, and ends only their waits. With `force` it stops them too. */
  | { type: "cancel"; force?: boolean };

export interface CallCommand {
  type: "call";
  step: string;
  attempt: number;
  capability: Capability;
  args: Fields;
  timeout_ms: number;
  /** It may have an effect, so its start must be on the disk first. */
  effectful: boolean;
  /** It may have an effect and is not safe to repeat. */
  once: boolean;
  /** The job holds many outputs already, so this one is to be given as a blob unless it is small. */
  spill?: true;
  runs_on?: string;
}

/** The event that records the start of an attempt. `action` must be made from the masked arguments. */
export const startOf = (
  { step, attempt, capability, once }: CallCommand,
  args: Masked<Fields>,
  action: string,
): JobEventBody => ({
  type: "step.started",
  step,
  attempt,
  use: capability.id,
  action,
  args,
  once: once || undefined,
});

/** An expression that fails in a job is a failed step. `validation_error` would tell a script that nothing ran. */
export function stepError(thrown: unknown): ErrorInfo {
  const error = toBehestError(thrown);
  if (!(thrown instanceof ExpressionError)) return error.info;
  // A resume keeps the outputs that the expression has read.
  return { ...new BehestError("integration_error", error.message, error).info, fails_again: true };
}

/** The error of a call that was aborted. */
export const stoppedError = () => new BehestError("cancelled", "It was stopped before it finished.");

export interface ConsultCommand {
  type: "consult";
  id: number;
  question: string;
  /** None for the job's own output. */
  step?: string;
  runs_on?: string;
}

/** Nothing is running, and all that is left must wait. Record `job.waiting`, and stop. Until then it can be cancelled. */
export interface SuspendCommand {
  type: "suspend";
  /** A question or a call waits for a person, who is to be shown what comes next. */
  needsPerson: boolean;
  questions?: Question[];
  /** When the job is to be continued, even if nobody has answered. */
  wakes_at?: string;
}

/** What the scheduler asks of its host. */
export type SchedulerCommand =
  | { type: "record"; event: JobEventBody }
  /** Answer `granted` when a slot is free. If no `call` follows at once, the slot is free again. */
  | { type: "queue"; step: string; capability: Capability }
  /** Record `step.started`, make the call, and answer `succeeded` or `failed`. */
  | CallCommand
  /** Find the answer to a question that was `Deferred`, and answer `answered`. */
  | ConsultCommand
  /** Cut a call short. It still gets its answer. */
  | { type: "abort"; step: string }
  /** Answer `woke` after this long. */
  | { type: "wait"; step: string; ms: number }
  | SuspendCommand
  /** Nothing is running, and `job.finished` has been recorded. Drop what is still queued or waiting. */
  | { type: "finish" };
