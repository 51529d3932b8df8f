import { Session } from "../drivers/session.ts";
import { BehestError, messageOf } from "../errors.ts";
import type { Home } from "../home/home.ts";
import type { Happening, Job, JobEvent } from "../plan/job.ts";
import { newId } from "../store/ids.ts";
import { appendEvents, claimJob, insertJob, type JobRow, readJobRow, requestCancel } from "../store/jobs.ts";
import { holdLock } from "../store/jobs-lock.ts";
import { Attempt, type Journal, LONGEST_TIMER_MS } from "./attempt.ts";
import { JobFold } from "./fold.ts";
import { type Launch, type Observer, type Resumption, type Started, summarize } from "./launch.ts";
import { JobLog, logFailure, stamp } from "./log.ts";
import { finishedSteps, prepare } from "./prepare.ts";
import type { CallCommand, Event } from "./protocol.ts";
import { Scheduler } from "./scheduler.ts";
import { Slots } from "./slots.ts";
import { storable, withResult } from "./storable.ts";

const CANCEL_POLL_MS = 100;
/** In-process reads run ahead of the log by at most this many events. */
const BACKLOG = 512;

/** Runs a job in this process. */
export function start(home: Home, launch: Launch, observer: Observer, resumption?: Resumption): Started {
  const { id, plan, cwd, actor, inputs, approved_by } = launch;
  const session = new Session({ home, cwd, actor, root: launch.root });
  const summary = summarize(launch);
  const fold = resumption?.fold ?? new JobFold(summary, plan);
  const finished = resumption && finishedSteps(session, fold, resumption.skip);
  const scheduler = new Scheduler(prepare(session, launch, fold.job.started_at, finished));
  const opening: Happening[] = resumption
    ? [
        { type: "job.resumed", actor: resumption.actor, retry: resumption.retry, skip: resumption.skip },
        ...resumption.skip.map((step) => ({ type: "step.finished", step, status: "skipped", output: null }) as const),
      ]
    : [{ type: "job.started", plan_id: plan.id, inputs, cwd, actor, approved_by }];

  const owner = newId();
  const release = holdLock(home.file("locks", owner));
  try {
    const { row, events } = home.db.transaction(() => {
      if (resumption && !claimJob(home.db, resumption.row, owner)) {
        throw new BehestError("invalid_argument", `Another process has just resumed job ${id}.`, {
          suggestion: `Follow it with \`behest jobs watch ${id}\`.`,
        });
      }
      const row = resumption?.row ?? insertJob(home.db, summary, Object.keys(launch.capabilities), owner);
      const events = opening.map((happening, index) => stamp(row, happening, index));
      return { row: appendEvents(home.db, row, events), events };
    });
    const runner = new Runner({ session, scheduler, fold, observer, row, slots: new Slots(launch.concurrency) });
    return { id, done: runner.run(events).finally(release) };
  } catch (error) {
    release();
    throw error instanceof BehestError ? error : logFailure(error);
  }
}

interface Parts {
  session: Session;
  scheduler: Scheduler;
  slots: Slots;
  fold: JobFold;
  observer: Observer;
  row: JobRow;
}

/** The local host of the scheduler: it carries out commands, and decides nothing. */
class Runner implements Journal {
  readonly #parts: Parts;
  readonly #log: JobLog;
  readonly #attempts = new Map<string, Attempt>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #finish: () => void = () => {};
  /** Why the log could not be kept. Nothing runs unrecorded, so this ends the job. */
  #broken: BehestError | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#log = new JobLog(parts.session.home.db, parts.row, this.#publish, this.#break);
  }

  async run(opening: JobEvent[]): Promise<{ job: Job }> {
    const { session, slots, fold, observer, row } = this.#parts;
    const { db } = session.home;
    const cancel = () => {
      this.#carefully(() => requestCancel(db, row.id));
      this.#send({ type: "cancel" });
    };
    const poll = () => this.#carefully(() => readJobRow(db, row.id)?.cancelling && this.#send({ type: "cancel" }));
    const polling = setInterval(poll, CANCEL_POLL_MS);
    await new Promise<void>((finish) => {
      this.#finish = finish;
      this.#publish(opening);
      this.#send({ type: "start" });
      if (observer.signal?.aborted) cancel();
      observer.signal?.addEventListener("abort", cancel);
    });
    observer.signal?.removeEventListener("abort", cancel);
    clearInterval(polling);
    for (const timer of this.#timers) clearTimeout(timer);
    slots.close();
    this.#log.flush();
    await session.close();
    if (this.#broken) throw this.#broken;
    return { job: await withResult(fold.job, () => session) };
  }

  record(happening: Happening): void {
    // A log with a gap in it is left open, so that the job is recovered as after a crash.
    if (this.#broken && happening.type === "job.finished") return;
    try {
      this.#log.append(storable(this.#parts.session, happening));
    } catch (error) {
      this.#break(logFailure(error));
      // Without its `step.started` an attempt must not go on.
      if (happening.type === "step.started") throw error;
    }
  }

  secure({ effectful, capability }: CallCommand): true | Promise<boolean> {
    const canRunAhead = !effectful && capability.builtin !== undefined && this.#log.backlog < BACKLOG;
    return canRunAhead || this.#log.committed(effectful);
  }

  /** Gives the call that the event began, if it began one. */
  #send(event: Event): Promise<void> | undefined {
    const commands = this.#parts.scheduler.apply(event);
    let call: Promise<void> | undefined;
    for (const command of commands) {
      if (command.type === "record") this.record(command.happening);
      else if (command.type === "call") call = this.#call(command);
      else if (command.type === "abort") this.#attempts.get(command.step)?.abort();
      else if (command.type === "wait") this.#wait(command.step, command.ms);
      else if (command.type === "finish") this.#finish();
    }
    // A free slot is granted at once, and that event must not come between the commands of this one.
    for (const command of commands) {
      if (command.type !== "queue") continue;
      this.#parts.slots.request(command.capability, () => this.#send({ type: "granted", step: command.step }));
    }
    return call;
  }

  #wait(step: string, ms: number): void {
    const wake = () => this.#timers.delete(timer) && this.#send({ type: "woke", step });
    const timer: NodeJS.Timeout = setTimeout(wake, Math.min(ms, LONGEST_TIMER_MS));
    this.#timers.add(timer);
  }

  async #call(command: CallCommand): Promise<void> {
    const attempt = new Attempt(this.#parts.session, command, this);
    this.#attempts.set(command.step, attempt);
    const answer = await attempt.run();
    this.#attempts.delete(command.step);
    this.#send(answer);
  }

  readonly #publish = (events: JobEvent[]): void => {
    const { fold, observer, session } = this.#parts;
    for (const event of events) {
      fold.apply(event);
      try {
        observer.onEvent?.(event, fold);
      } catch (error) {
        session.home.notify(`A listener to job ${fold.job.id} failed: ${messageOf(error)}`);
      }
    }
  };

  #carefully(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.#break(logFailure(error));
    }
  }

  readonly #break = (error: BehestError): void => {
    if (this.#broken) return;
    this.#broken = error;
    queueMicrotask(() => this.#send({ type: "cancel" }));
  };
}
