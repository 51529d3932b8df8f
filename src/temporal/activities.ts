import { statSync } from "node:fs";
import { Context } from "@temporalio/activity";
import { BehestError, toBehestError } from "../core/errors.ts";
import { parseStoredJson, toStoredJson } from "../core/stored-json.ts";
import { type Fields, mapValues, parseJson, toJson, type Value } from "../core/value.ts";
import { Session } from "../drivers/session.ts";
import { RunningAttempt } from "../engine/attempt.ts";
import { completeCall } from "../engine/complete-call.ts";
import { nestedPlanInputs } from "../engine/prepare.ts";
import { type CallCommand, type SchedulerEvent, stepError } from "../engine/protocol.ts";
import { unknownOutcomeError } from "../engine/retry.ts";
import { loadBlobs, redactError } from "../engine/stored-values.ts";
import { render } from "../expression/template.ts";
import type { Home } from "../home/home.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody } from "../plan/job.ts";
import type { RemoteStep } from "../policy/gate.ts";
import {
  type Activities,
  type CallRequest,
  type CapabilityVersion,
  type ConsultRequest,
  type JobOrigin,
  LOG_SIGNAL,
  needsStore,
  PAYLOAD_BYTES,
  payloadSize,
  type WorkerQuestion,
  type WorkerReply,
} from "./contract.ts";
import type { Store } from "./store.ts";

/** A cancellation comes as the answer to a heartbeat. */
export const HEARTBEAT_MS = 1000;
/** Each report of what a call has printed adds to the history, so they grow rarer. */
const REPORTS = { first_ms: 1000, growth: 1.5 };
/** How long a job's connections stay open after its last call here. */
const LINGER_MS = 10_000;

export interface WorkerContext {
  home: Home;
  store: Store;
  /** The worker's name, for refusals. */
  name: string;
  /** Where every step runs, in place of its job's own folder. */
  cwd?: string;
  /** This worker's own capability. It throws if there is none like it, or if the policy denies one of the steps. */
  admit(capability: CapabilityVersion, origin: JobOrigin, steps: RemoteStep[]): Promise<Capability>;
}

/** What a worker does for workflows. Values come masked, and leave masked. */
export class ActivityWorker implements Activities {
  readonly #worker: WorkerContext;
  readonly #jobs = new Map<string, { session: Session; users: number; closing?: NodeJS.Timeout }>();

  constructor(worker: WorkerContext) {
    this.#worker = worker;
  }

  readonly ping = async (): Promise<void> => {};

  readonly call = (text: string): Promise<string> => {
    const { origin, call, steps } = parseStoredJson<CallRequest>(text);
    return this.#serve(origin, async (session) => {
      const capability = await this.#worker.admit(call.capability, origin, steps);
      this.#requireFolder(session);
      await this.#worker.store.fetch(text);
      const args = session.secrets.unmask(call.args) as Fields;
      const logs: JobEventBody[] = [];
      const record = (event: JobEventBody) => event.type === "step.log" && logs.push(event);
      const command = { ...call, capability, args };
      const attempt = new RunningAttempt(session, command, { record, whenRecorded: () => true });
      return () => this.#attempt(session, command, attempt, logs);
    });
  };

  readonly consult = (text: string): Promise<string> => {
    const request = parseJson<ConsultRequest>(text);
    return this.#serve(request.origin, async (session) => {
      await this.#worker.store.fetch(request.question);
      const question = session.secrets.unmask(parseStoredJson(request.question)) as unknown as WorkerQuestion;
      const capability =
        question.type === "enter" && (await this.#worker.admit(question.capability, request.origin, []));
      return async () => {
        try {
          const output =
            question.type === "enter"
              ? nestedPlanInputs(session, capability as Capability, question.args)
              : render(question.template, loadedNames(session, question.names), question.options);
          return await this.#pack({ output: session.secrets.mask(output) });
        } catch (error) {
          return toJson({ failure: { error: redactError(session.secrets, stepError(error)) } } satisfies WorkerReply);
        }
      };
    });
  };

  async close(): Promise<void> {
    for (const { closing } of this.#jobs.values()) clearTimeout(closing);
    await Promise.all([...this.#jobs.values()].map(({ session }) => session.close()));
  }

  /** `accept` checks a request and gives the work to do. If it throws, the request is refused and nothing has run. */
  async #serve(origin: JobOrigin, accept: (session: Session) => Promise<() => Promise<string>>): Promise<string> {
    const context = Context.current();
    const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    let session: Session | undefined;
    let work: () => Promise<string>;
    try {
      session = this.#join(origin);
      work = await accept(session);
    } catch (error) {
      const { info } = toBehestError(error);
      const refusal = { ...info, message: `Worker ${this.#worker.name}: ${info.message}`, retryable: false };
      work = async () =>
        toJson({ refusal: session ? redactError(session.secrets, refusal) : refusal } satisfies WorkerReply);
    }
    return work().finally(() => {
      clearInterval(beating);
      if (session) this.#leave(origin);
    });
  }

  async #attempt(session: Session, call: CallCommand, attempt: RunningAttempt, logs: JobEventBody[]): Promise<string> {
    const { secrets } = session;
    const context = Context.current();
    const abort = () => attempt.abort();
    if (context.cancellationSignal.aborted) abort();
    context.cancellationSignal.addEventListener("abort", abort);
    const stopReporting = report(context, logs);
    const answer = completeCall(session, call, await attempt.run());
    await stopReporting();
    if (answer.type === "failed") {
      const { error, cut, unsent, retryAfterMs } = answer;
      // The job did not ask for this stop, so to the job the worker is lost.
      if (cut === "abort" && !context.cancellationDetails?.cancelRequested) throw new Error("it was stopped.");
      return toJson({
        failure: { error: redactError(secrets, error), cut, unsent, retryAfterMs },
        logs,
      } satisfies WorkerReply);
    }
    try {
      const { output, unmet } = answer as SchedulerEvent & { type: "succeeded" };
      return await this.#pack({ output: secrets.mask(output), unmet, logs });
    } catch (thrown) {
      const { info } = toBehestError(thrown);
      return toJson({
        failure: { cut: "lost", error: call.once ? unknownOutcomeError(info) : info },
        logs,
      } satisfies WorkerReply);
    }
  }

  async #pack(reply: WorkerReply): Promise<string> {
    const { store } = this.#worker;
    const text = toStoredJson(reply);
    if (!store.isSet && payloadSize(text) > PAYLOAD_BYTES) throw needsStore(`An output of ${text.length} characters`);
    await store.share(text);
    return text;
  }

  #requireFolder({ cwd }: Session): void {
    if (statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return;
    throw new BehestError("config_error", `There is no folder ${cwd} to run in.`, {
      suggestion: "Start the worker with --cwd, to run every step in a folder of its own.",
    });
  }

  #join({ id, actor, consent, cwd, root }: JobOrigin): Session {
    const { home, cwd: own } = this.#worker;
    const job = this.#jobs.get(id) ?? {
      session: new Session({ home, actor, consent, cwd: own ?? cwd, root: own ?? root }),
      users: 0,
    };
    this.#jobs.set(id, job);
    clearTimeout(job.closing);
    job.users++;
    return job.session;
  }

  #leave({ id }: JobOrigin): void {
    const job = this.#jobs.get(id);
    if (job && --job.users === 0)
      job.closing = setTimeout(() => this.#jobs.delete(id) && job.session.close(), LINGER_MS);
  }
}

/** The names of a question, with blobs loaded where `PlanValues` would have loaded them. */
function loadedNames(session: Session, names: Fields): Record<string, unknown> {
  const steps = mapValues((names.steps ?? {}) as Record<string, Fields>, ({ status, error, output = null }) => {
    let content: Value | undefined;
    return {
      status,
      error,
      get output() {
        content ??= loadBlobs(session, output);
        return content;
      },
    };
  });
  const ofOwnCall = Object.entries(names).filter(([name]) => name === "result" || name === "output");
  return {
    ...names,
    steps,
    ...Object.fromEntries(ofOwnCall.map(([name, value]) => [name, loadBlobs(session, value)])),
  };
}

/** Sends the workflow what a long call prints, and leaves the rest in `logs`. Gives the function that ends this. */
function report(context: Context, logs: JobEventBody[]): () => Promise<void> {
  let sending: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout;
  async function send(): Promise<void> {
    const count = logs.length;
    if (count === 0) return;
    const { workflowId = "", runId } = context.info.workflowExecution ?? {};
    await context.client.workflow.getHandle(workflowId, runId).signal(LOG_SIGNAL, toJson(logs));
    logs.splice(0, count);
  }
  function after(ms: number): void {
    timer = setTimeout(() => {
      // What could not be sent goes with the answer.
      sending = sending.then(send).catch(() => {});
      after(logs.length > 0 ? ms * REPORTS.growth : ms);
    }, ms);
  }
  after(REPORTS.first_ms);
  return async () => {
    clearTimeout(timer);
    await sending;
  };
}
