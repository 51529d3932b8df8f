import {
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  sleep,
  workflowInfo,
} from "@temporalio/workflow";
import PQueue from "p-queue";
import type { BehestError } from "../core/errors.ts";
import { parseStoredJson, toStoredJson } from "../core/stored-json.ts";
import { parseJson } from "../core/value.ts";
import { carryOut, type Host } from "../engine/host.ts";
import {
  type CallCommand,
  type CallFailed,
  type ConsultCommand,
  type SuspendCommand,
  startOf,
  stoppedError,
} from "../engine/protocol.ts";
import { unknownOutcomeError } from "../engine/retry.ts";
import { Slots } from "../engine/slots.ts";
import { stepFinder } from "../engine/step-paths.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody } from "../plan/job.ts";
import type { CallStep, PlanStep, Step } from "../plan/step.ts";
import type { RemoteStep } from "../policy/gate.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { type Handover, LOG_SIGNAL, needsStore, type Submission } from "./contract.ts";
import { type ActivityRequest, Dispatcher } from "./dispatch.ts";
import { Journal, type JournalEvent } from "./journal.ts";
import { endsRun, Outbox } from "./outbox.ts";
import { Window } from "./window.ts";

/** Temporal allows a workflow 2,000 pending activities, 51,200 events and 50 MB of history. */
const WINDOW = { calls: 500, questions: 100 };
const FULL = { events: 30_000, bytes: 30_000_000 };
/** How long new calls are held back for a long one to end, while the history still has room; and how often. */
const DRAIN = { ms: 10_000, every_events: 4000 };
const QUESTION_TRIES = 3;

// p-queue needs it, and the sandbox has none.
globalThis.queueMicrotask ??= (work) => void Promise.resolve().then(work);

/** The workflow. It runs in Temporal's sandbox, so it imports only modules that do no I/O. */
export async function behestJob(submission: string, progress: string): Promise<void> {
  const { cancelRequested } = CancellationScope.current();
  const run = new WorkflowRun(submission, parseStoredJson<Handover>(progress));
  // A cancellation is the scheduler's to carry out.
  await CancellationScope.nonCancellable(() => run.toEnd(cancelRequested));
}

function isFull(): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > FULL.events || historySize > FULL.bytes;
}

/** The Temporal host of the scheduler, for as long as one history lasts. */
class WorkflowRun implements Host {
  readonly #text: string;
  readonly #submission: Submission;
  readonly #progress: Handover;
  readonly #journal: Journal;
  readonly #outbox: Outbox;
  readonly #dispatcher: Dispatcher;
  readonly #slots: Slots;
  readonly #definitionOf: (path: string) => Step | undefined;
  readonly #concurrency: number;
  readonly #queued = new Map<string, Window>();
  readonly #asked = new Window(WINDOW.questions);
  readonly #questions = new PQueue();
  readonly #calls = new Map<string, CancellationScope>();
  readonly #wakes = new Set<Handover["wakes"][number]>();
  /** While the run drains: the slots that were granted and not yet used. */
  #held: (() => void)[] | undefined;
  #cancelled = false;
  #finished = false;
  /** Why the job cannot go on. */
  #broken: BehestError | undefined;

  constructor(text: string, progress: Handover) {
    const submission = parseStoredJson<Submission>(text);

    this.#text = text;
    this.#submission = submission;
    this.#progress = progress;
    this.#journal = new Journal(submission);
    this.#outbox = new Outbox(progress.events, submission.stored);
    this.#dispatcher = new Dispatcher(submission, this.#outbox);
    this.#concurrency = Math.min(submission.concurrency, WINDOW.calls);
    this.#slots = new Slots(this.#concurrency, { now: Date.now, sleep }, progress.starts);
    this.#definitionOf = stepFinder(submission.program);
  }

  async toEnd(cancelRequested: Promise<never>): Promise<void> {
    void this.#outbox.pump();
    setHandler(defineSignal<[string]>(LOG_SIGNAL), (logs) => {
      for (const log of parseJson<JobEventBody[]>(logs)) this.record(log);
    });
    const { journal, wakes } = this.#progress;
    if (journal.length === 0) this.#send({ type: "start", cancelled: this.#submission.cancelled });
    else carryOut(this.#journal.replay(journal), this);
    for (const [step, at] of wakes) this.wait(step, at - Date.now());
    cancelRequested.catch(() => {
      this.#cancelled = true;
      this.#send({ type: "cancel" });
    });

    for (let after = 0; !this.#finished; after = workflowInfo().historyLength + DRAIN.every_events) {
      await condition(() => this.#finished || this.#mustStop() || this.#wantsNewRun(after));
      if (this.#finished || !(await this.#drain())) continue;
      if (!this.#fits()) this.#broken ??= needsStore("The state of this long job");
      if (this.#broken) break;
      await continueAsNew<typeof behestJob>(this.#text, toStoredJson(this.#handover()));
    }
    await condition(() => this.#outbox.isEmpty);
    if (this.#broken) throw ApplicationFailure.nonRetryable(`${this.#broken.message} ${this.#broken.suggestion}`);
  }

  record(event: JobEventBody): void {
    // A log with a gap in it is left open, so that the job can be resumed as after a crash.
    if ((this.#broken && endsRun(event)) || this.#outbox.record(event)) return;
    if (event.type === "step.started") this.#outbox.record({ ...event, args: null });
    else this.#broken ??= needsStore(`The large output of ${"step" in event ? event.step : "the job"}`);
  }

  queue(step: string, capability: Capability): void {
    const grant = (): unknown =>
      this.#held
        ? new Promise<void>((release) => this.#held?.push(release)).then(grant)
        : this.#send({ type: "granted", step });
    // Each capability has its own, so that one that waits for its source's limits holds no other back.
    const window = this.#queued.get(capability.id) ?? new Window(this.#concurrency);
    this.#queued.set(capability.id, window);
    window.add(
      (close) => this.#finished || this.#slots.request(capability, () => Promise.resolve(grant()).then(close)),
    );
  }

  async call(command: CallCommand): Promise<void> {
    const { step, capability, args, once, timeout_ms, runs_on } = command;
    const call = { ...command, capability: { id: capability.id, hash: capability.hash } };
    const request = { origin: this.#submission.origin, call, steps: this.#lineage(step) };
    const scope = new CancellationScope();
    this.#calls.set(step, scope);
    // The manifest is not here, so whoever reads the history describes the action. Every value in a workflow is masked.
    this.record(startOf(command, alreadyMasked(args), capability.hash));
    const activityRequest: ActivityRequest = {
      activity: "call",
      request,
      label: runs_on,
      timeout_ms,
      note: this.#noteWriter(step),
    };
    const reply = await scope.run(() => this.#dispatcher.deliver(activityRequest));
    this.#calls.delete(step);
    for (const log of reply.logs ?? []) this.record(log);
    if ("output" in reply) this.#send({ type: "succeeded", step, output: reply.output, unmet: reply.unmet });
    else {
      const failure = reply.logs ? reply.failure : unanswered(reply.failure, once, scope.consideredCancelled);
      this.#send({ type: "failed", step, ...failure });
    }
  }

  abort(step: string): void {
    const scope = this.#calls.get(step);
    if (scope) this.#outbox.cancel(scope);
  }

  wait(step: string, ms: number): void {
    const wake: Handover["wakes"][number] = [step, Date.now() + ms];
    this.#wakes.add(wake);
    void sleep(Math.max(1, ms)).then(() => {
      this.#wakes.delete(wake);
      this.#send({ type: "woke", step });
    });
  }

  consult({ id, question, step, runs_on }: ConsultCommand): void {
    const request = { origin: this.#submission.origin, question };
    const activityRequest: ActivityRequest = {
      activity: "consult",
      request,
      label: runs_on,
      timeout_ms: 0,
      note: this.#noteWriter(step),
    };
    const ask = async () => {
      for (let tries = 1; ; tries++) {
        const answer = await this.#dispatcher.deliver(activityRequest);
        const isLost = "failure" in answer && answer.failure.cut === "lost";
        if (!isLost || tries === QUESTION_TRIES) return void this.#send({ type: "answered", id, answer });
      }
    };
    this.#asked.add((close) => this.#finished || this.#questions.add(ask).then(close));
  }

  /** The workflow ends, and the answer starts another from the stored outputs. */
  suspend({ questions, wakes_at }: SuspendCommand): void {
    this.record({ type: "job.waiting", pending: [], later: [], questions, wakes_at });
    this.finish();
  }

  finish(): void {
    this.#finished = true;
    this.#slots.close();
    this.#questions.clear();
  }

  #send(event: JournalEvent): Promise<void> | undefined {
    return this.#finished ? undefined : carryOut(this.#journal.apply(event, Date.now()), this);
  }

  #noteWriter(step: string | undefined): (text: string) => void {
    return (text) => step && this.record({ type: "step.log", step, stream: "note", text: `${text}\n` });
  }

  #lineage(path: string): RemoteStep[] {
    return path.split("/").map((_, index, parts) => {
      const { use, effect, hidden } = this.#definitionOf(parts.slice(0, index + 1).join("/")) as CallStep | PlanStep;
      return { use, effect, hidden };
    });
  }

  #fits(): boolean {
    return this.#outbox.fits(this.#journal.bytes + 100 * this.#wakes.size);
  }

  #mustStop(): boolean {
    return !this.#cancelled && (this.#broken !== undefined || isFull());
  }

  #wantsNewRun(after: number): boolean {
    const { continueAsNewSuggested, historyLength } = workflowInfo();
    return continueAsNewSuggested && historyLength > after && !this.#cancelled && this.#fits();
  }

  /** No activity outlives its run, so new ones are held back until none is left. Says whether the run may now end. */
  async #drain(): Promise<boolean> {
    const held: (() => void)[] = [];
    this.#held = held;
    this.#questions.pause();
    const isIdle = () => this.#calls.size + this.#questions.pending === 0 && this.#outbox.isEmpty;
    const isOver = () => this.#finished || this.#cancelled;
    const mayGoOn = !this.#mustStop();
    await (mayGoOn ? condition(() => isIdle() || isOver(), DRAIN.ms) : condition(() => isIdle() || isOver()));
    if (isIdle() && !isOver() && (this.#fits() || !mayGoOn)) return true;
    this.#held = undefined;
    this.#questions.start();
    for (const release of held) release();
    return false;
  }

  #handover(): Handover {
    const { entries } = this.#journal;
    return { events: this.#outbox.events, journal: entries, wakes: [...this.#wakes], starts: this.#slots.starts };
  }
}

/** A failure that no worker reported, worded as `RunningAttempt` words those that a worker does report. */
function unanswered(failure: CallFailed, once: boolean, aborted: boolean): CallFailed {
  if (failure.unsent) return failure;
  const { cut, error } = aborted ? ({ cut: "abort", error: stoppedError().info } as const) : failure;
  return { cut, error: once ? unknownOutcomeError(error) : error };
}
