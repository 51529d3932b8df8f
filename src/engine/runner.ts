import { setTimeout as sleep } from "node:timers/promises";
import { type BehestError, toBehestError } from "../core/errors.ts";
import { Session } from "../drivers/session.ts";
import type { Home } from "../home/home.ts";
import type { Capability } from "../plan/capability.ts";
import type { Job, JobEvent, JobEventBody } from "../plan/job.ts";
import { allSteps } from "../plan/step.ts";
import { consentFor } from "../policy/gate.ts";
import { deleteJobEnvironment } from "../store/job-environments.ts";
import { saveJobSnapshot } from "../store/job-snapshots.ts";
import { type JobRow, readJobRow, requestCancel } from "../store/jobs.ts";
import { type AttemptLog, LONGEST_TIMER_MS, RunningAttempt } from "./attempt.ts";
import { completeCall } from "./complete-call.ts";
import { carryOut, type Host } from "./host.ts";
import type { JobPreview } from "./job-preview.ts";
import { JobState } from "./job-state.ts";
import { type JobObserver, type Launch, type Resumption, type RollBack, type StartedJob, summarize } from "./launch.ts";
import { JobLog, logFailure } from "./log.ts";
import { notifyObserver, openJob } from "./open-job.ts";
import { progressOf, schedulerSetup } from "./prepare.ts";
import type { CallCommand, SchedulerEvent, SuspendCommand } from "./protocol.ts";
import { stepsGoneWrong } from "./resume.ts";
import { Scheduler } from "./scheduler.ts";
import { Slots } from "./slots.ts";
import { jobForCaller, maskEvent } from "./stored-values.ts";

const CANCEL_POLL_MS = 100;
/** In-process reads run ahead of the log by at most this many events. */
const BACKLOG = 512;

/** Runs a job in this process. */
export async function start(
  home: Home,
  launch: Launch,
  observer: JobObserver,
  resumption?: Resumption,
  rollBack?: RollBack,
): Promise<StartedJob> {
  const { id, plan, cwd, actor } = launch;
  const steps = allSteps(plan);
  const isPreview = launch.preview !== undefined || resumption?.state.approvals !== undefined;
  const canAskPerson = isPreview || steps.some(({ kind }) => kind === "approve");
  const Preview = canAskPerson ? (await import("./job-preview.ts")).JobPreview : undefined;
  const concurrency = resumption?.state.isInOrder ? 1 : launch.concurrency;
  const consent = consentFor(home, launch, resumption && asApproved(resumption));
  const session = new Session({ home, cwd, actor, root: launch.root, consent });
  const summary = summarize(launch);
  const state = resumption?.state ?? new JobState(summary, plan);
  const progress = resumption && progressOf(resumption, (output) => session.secrets.unmask(output));
  const setup = schedulerSetup(session, launch, state.job.started_at, progress);
  const preview = Preview && new Preview(session, launch, state, setup);
  if (resumption?.approval) {
    preview?.checkApprovedCalls();
    await resumption.approval.checkFiles?.(session);
  }
  const scheduler = new Scheduler({
    ...setup,
    mustWait: preview?.mustWait,
    skipsHandlers: () => state.isUnapprovedPreview,
    staysForWaits: resumption?.cause === "resume",
  });
  const { row, events, release } = openJob(home, launch, summary, resumption);
  const hasWrittenUndo = steps.some(({ undo }) => undo);
  const runner = new Runner({
    session,
    scheduler,
    state,
    observer,
    row,
    concurrency,
    preview,
    hasWrittenUndo,
    rollBack,
  });
  const ended = runner.run(events, resumption?.cause === "cancel").finally(release);
  return { id, done: ended.then(({ job }) => ({ job: session.withOwnResult(job, launch.capabilities) })) };
}

/** A job that goes on, with only what people have really approved. What its last preview asked for may still be open. */
function asApproved({ retry, approval, state }: Resumption) {
  const { job, steps, approvals } = state;
  const standing = { yes: approvals?.extent === "all" && job.status === "waiting" };
  return { retry, approval: approval ?? standing, state: { job: approval ? job : {}, steps, approvals } };
}

interface RunnerParts {
  session: Session;
  scheduler: Scheduler;
  concurrency: number;
  state: JobState;
  observer: JobObserver;
  row: JobRow;
  preview: JobPreview | undefined;
  hasWrittenUndo: boolean;
  rollBack: RollBack | undefined;
}

/** The local host of the scheduler. */
class Runner implements Host, AttemptLog {
  readonly jobId: string;
  readonly rollBack: AttemptLog["rollBack"];
  readonly #parts: RunnerParts;
  readonly #log: JobLog;
  readonly #slots: Slots;
  readonly #attempts = new Map<string, RunningAttempt>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #closing: AbortController | undefined;
  /** Aborted if the job is cancelled while its wait is being recorded. */
  #suspending: AbortController | undefined;
  #hasHeardCancel = false;
  #finish: () => void = () => {};
  #hasFinished = false;
  /** Why the log could not be kept. Nothing runs unrecorded, so this ends the job. */
  #logError: BehestError | undefined;

  constructor(parts: RunnerParts) {
    this.jobId = parts.row.id;
    const { rollBack, session, state } = parts;
    this.rollBack = rollBack && ((step, { signal, log }) => rollBack({ session, state, step, signal, log }));
    this.#parts = parts;
    this.#log = new JobLog(
      parts.session.home.db,
      parts.row,
      this.#publish,
      this.#stopForLogError,
      parts.session.home.notify,
    );
    this.#slots = new Slots(parts.concurrency, {
      now: () => performance.now(),
      sleep: (ms) => {
        this.#closing ??= new AbortController();
        return sleep(ms, null, { signal: this.#closing.signal });
      },
    });
  }

  /** With `isCancelled`, the job was waiting and is taken up only to run its handlers. */
  async run(opening: JobEvent[], isCancelled: boolean): Promise<{ job: Job }> {
    const { session, state, observer, hasWrittenUndo, row } = this.#parts;
    const { db } = session.home;
    const cancel = () => {
      this.#useDatabase(() => db.unlessLocked(() => requestCancel(db, row.id)));
      this.#cancel();
    };
    const poll = () => this.#useDatabase(() => readJobRow(db, row.id)?.cancelling && this.#cancel());
    const polling = setInterval(poll, CANCEL_POLL_MS);
    await new Promise<void>((finish) => {
      this.#finish = finish;
      this.#publish(opening);
      this.#hasHeardCancel = isCancelled;
      this.#send({ type: "start", cancelled: isCancelled });
      if (observer.signal?.aborted) cancel();
      observer.signal?.addEventListener("abort", cancel);
    });
    observer.signal?.removeEventListener("abort", cancel);
    clearInterval(polling);
    for (const timer of this.#timers) clearTimeout(timer);
    this.#slots.close();
    this.#closing?.abort();
    this.#suspending?.abort();
    await this.#log.flush();
    // Nothing can resume such a job, so its environment is of no more use, unless a written `undo` will need it.
    const isDone = state.job.status === "succeeded" && stepsGoneWrong(state.job.steps).length === 0 && !hasWrittenUndo;
    if (isDone) this.#useDatabase(() => db.unlessLocked(() => deleteJobEnvironment(db, row.seq)));
    await session.close();
    if (this.#logError) throw this.#logError;
    return { job: await jobForCaller(state.job, () => session) };
  }

  record(event: JobEventBody): void {
    // A log with a gap in it is left open, so that the job is recovered as after a crash.
    if (this.#logError && event.type === "job.finished") return;
    try {
      this.#log.append(maskEvent(this.#parts.session, event));
    } catch (error) {
      this.#stopForLogError(logFailure(error));
      // Without its `step.started` an attempt must not go on.
      if (event.type === "step.started") throw error;
    }
  }

  whenRecorded({ effectful, capability }: CallCommand): true | Promise<boolean> {
    const canRunAhead = !effectful && capability.builtin !== undefined && this.#log.backlog < BACKLOG;
    return canRunAhead || this.#log.committed(effectful);
  }

  queue(step: string, capability: Capability): void {
    this.#slots.request(capability, () => this.#send({ type: "granted", step }));
  }

  abort(step: string): void {
    this.#attempts.get(step)?.abort();
  }

  finish(): void {
    this.#hasFinished = true;
    this.#finish();
  }

  suspend(command: SuspendCommand): void {
    // A nested plan's timeout must not end a job that only waits.
    for (const timer of this.#timers) clearTimeout(timer);
    this.#suspending = new AbortController();
    const { signal } = this.#suspending;
    this.#recordWait(command, signal).catch((error) => signal.aborted || this.#stopForLogError(toBehestError(error)));
  }

  /** The job can still be cancelled while its preview is worked out, and then it does not wait. */
  async #recordWait({ needsPerson, questions, wakes_at }: SuspendCommand, signal: AbortSignal): Promise<void> {
    const { session, preview, row } = this.#parts;
    // The preview is made from what is stored, as the rest of the job will be.
    if (!(await this.#log.flush()) || signal.aborted) return;
    const described = needsPerson ? await preview?.describe(signal) : undefined;
    if (signal.aborted) return;
    if (described) this.#useDatabase(() => saveJobSnapshot(session.home.db, row.seq, described.snapshot));
    if (this.#logError) return;
    this.record({ pending: [], later: [], ...described?.event, type: "job.waiting", questions, wakes_at });
    this.finish();
  }

  /** The request stays in the database, so it is heard many times. Only the first counts. */
  #cancel({ force = false } = {}): void {
    if (this.#hasFinished || (this.#hasHeardCancel && !force)) return;
    this.#hasHeardCancel = true;
    this.#suspending?.abort();
    this.#send({ type: "cancel", force });
  }

  wait(step: string, ms: number): void {
    const wake = () => this.#timers.delete(timer) && this.#send({ type: "woke", step });
    const timer: NodeJS.Timeout = setTimeout(wake, Math.min(ms, LONGEST_TIMER_MS));
    this.#timers.add(timer);
  }

  async call(command: CallCommand): Promise<void> {
    const attempt = new RunningAttempt(this.#parts.session, command, this);
    this.#attempts.set(command.step, attempt);
    const answer = await attempt.run();
    this.#attempts.delete(command.step);
    this.#send(completeCall(this.#parts.session, command, answer));
  }

  #send(event: SchedulerEvent): Promise<void> | undefined {
    return carryOut(this.#parts.scheduler.apply(event, Date.now()), this);
  }

  readonly #publish = (events: JobEvent[]): void => {
    const { state, observer, session } = this.#parts;
    for (const event of events) notifyObserver(session.home, state, observer, event);
  };

  /** A database that fails stops the job, and does not throw into a timer or a listener. */
  #useDatabase(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.#stopForLogError(logFailure(error));
    }
  }

  readonly #stopForLogError = (error: BehestError): void => {
    if (this.#logError) return;
    this.#logError = error;
    queueMicrotask(() => this.#cancel({ force: true }));
  };
}
