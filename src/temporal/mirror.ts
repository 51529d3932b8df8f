import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, defaultPayloadConverter, isGrpcServiceError } from "@temporalio/client";
import { milliseconds } from "../core/duration.ts";
import { BehestError, type ErrorType, messageOf, toBehestError } from "../core/errors.ts";
import { type Fields, parseJson, toJson, type Value } from "../core/value.ts";
import { Blobs } from "../drivers/blobs.ts";
import { describeAttempt } from "../engine/attempt.ts";
import { closeJob } from "../engine/history.ts";
import { clipAction } from "../engine/stored-values.ts";
import type { Home } from "../home/home.ts";
import type { JobEvent } from "../plan/job.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import { Secrets } from "../secrets/secrets.ts";
import { findCapability } from "../store/catalog.ts";
import { saveJobSnapshot } from "../store/job-snapshots.ts";
import { appendEvents, type JobRow, readJobRow, setRemote } from "../store/jobs.ts";
import { isLocked } from "../store/jobs-lock.ts";
import { Cluster, type Remote } from "./cluster.ts";
import { type Batch, EVENTS_MEMO } from "./contract.ts";
import { needsWorker } from "./needs-worker.ts";
import { nextCalls } from "./next-calls.ts";

const POLL_MS = 100;
const PAUSE_MS = 500;
const RECONNECT_MS = 1000;
/** How long a job waits for any worker at all before that is said, or before a cancellation is forced. */
const NO_WORKER_MS = 5000;
/** A page of this many events shows that the log is behind. */
const BACKLOG = 200;
const PAGE_MS = 10_000;
const NOT_FOUND = 5;
/** gRPC's codes for the failures that may pass. */
const TRANSIENT = { cancelled: 1, unknown: 2, deadline: 4, exhausted: 8, aborted: 10, internal: 13, unavailable: 14 };

type History = Awaited<ReturnType<Client["workflowService"]["getWorkflowExecutionHistory"]>>;
type HistoryEvent = NonNullable<NonNullable<History["history"]>["events"]>[number];

export const waitForWorker = (home: Home): number => milliseconds(home.config.temporal?.wait_for_worker ?? "1m");

/** Copies into the log what these jobs have done so far. */
export async function mirrorOnce(home: Home, rows: JobRow[]): Promise<void> {
  const cluster = new Cluster(home);
  await cluster.withClient(async (client) => {
    const reads = rows.map((row) => cluster.reach(() => new Mirror(home, cluster, client, row).catchUp()));
    const failed = (await Promise.allSettled(reads)).find((read) => read.status === "rejected");
    if (failed) throw failed.reason;
  });
}

/** Copies a job's events into the log as they happen, until it ends or the signal is aborted. */
export function mirrorUntilEnd(home: Home, row: JobRow, signal: AbortSignal): Promise<void> {
  const cluster = new Cluster(home);
  const work = (client: Client) => cluster.reach(() => new Mirror(home, cluster, client, row).follow(signal));
  return cluster.withClient(work, { patient: true });
}

/** Reads one job's history. Events are numbered by the workflow, so any number of processes may do so at once. */
class Mirror {
  readonly #home: Home;
  readonly #cluster: Cluster;
  readonly #client: Client;
  readonly #blobs: Blobs;
  readonly #row: JobRow;
  readonly #notified = new Set<string>();
  #token: Uint8Array | undefined;
  #remote: Remote | undefined;
  /** Since when the workflow has had something to do and no worker to do it, by this clock and by the server's. */
  #idle: { seen: number; scheduled: number } | undefined;
  #begun = false;
  #cancelled = false;
  /** Aborted once the workflow has ended. */
  #ended: AbortController | undefined;

  constructor(home: Home, cluster: Cluster, client: Client, row: JobRow) {
    this.#home = home;
    this.#cluster = cluster;
    this.#client = client;
    this.#blobs = new Blobs(home, new Secrets(home));
    this.#row = row;
  }

  async catchUp(): Promise<void> {
    while (this.#running() && (await this.#client.withDeadline(Date.now() + PAGE_MS, () => this.#read(false))));
    if (this.#running() && Date.now() - (this.#idle?.scheduled ?? Date.now()) > waitForWorker(this.#home))
      this.#notifyOnce(this.#noWorkerMessage);
    await this.#cancelOrWarn();
  }

  async follow(signal: AbortSignal): Promise<void> {
    const done = new AbortController();
    setMaxListeners(0, done.signal);
    const checking = setInterval(() => this.#cancelOrWarn().catch(() => {}), POLL_MS);
    // Temporal's client never takes its listener off a signal, so each request has one of its own.
    let request: AbortController;
    signal.addEventListener("abort", () => request?.abort());
    try {
      while (this.#running() && !signal.aborted) {
        try {
          request = new AbortController();
          const read = await this.#client.withAbortSignal(request.signal, () => this.#read(true));
          // Reading after every few events would load the server, and slow the job itself.
          if (read < BACKLOG && this.#running()) await this.#pause(read > 0, done.signal);
        } catch (error) {
          if (signal.aborted) return;
          if (!isGrpcServiceError(error) || !Object.values(TRANSIENT).includes(error.code)) throw error;
          this.#notifyOnce(
            `Temporal at ${this.#cluster.name} does not answer. Job ${this.#row.id} goes on once it does.`,
          );
          await sleep(RECONNECT_MS);
          if (this.#idle) this.#idle.seen = Date.now();
        }
      }
    } finally {
      clearInterval(checking);
      done.abort();
    }
  }

  /** The workflow's end cuts the pause short, so that it adds nothing to the job's time. */
  async #pause(isUnderWay: boolean, signal: AbortSignal): Promise<void> {
    if (!isUnderWay || !this.#remote) return sleep(POLL_MS);
    if (!this.#ended) {
      const ended = new AbortController();
      const handle = this.#client.workflow.getHandle(this.#remote.workflow);
      this.#ended = ended;
      this.#client
        .withAbortSignal(signal, () => handle.result())
        .catch((error) => error)
        .then((outcome) => {
          // After an outage it is asked for again.
          if (isGrpcServiceError(outcome?.cause)) this.#ended = undefined;
          ended.abort();
        });
    }
    await sleep(PAUSE_MS, null, { signal: this.#ended.signal }).catch(() => {});
  }

  /** The job's row, unless it has ended, or has been resumed since. */
  #running(): JobRow | undefined {
    const row = readJobRow(this.#home.db, this.#row.id);
    return row?.status === "running" && row.owner === this.#row.owner ? row : undefined;
  }

  /** Reads one page, and gives the number of its events, or 0 if there is no further page. */
  async #read(waitNewEvent: boolean): Promise<number> {
    if (!this.#remote) {
      if (this.#row.owner && isLocked(this.#home.file("locks", this.#row.owner))) return 0;
      this.#remote = this.#locate();
    }
    const remote = this.#remote;
    const page = remote && (await this.#page(remote, waitNewEvent));
    if (!page) return this.#closeWithoutHistory();
    const events = page.history?.events ?? [];
    await this.#copy(events);
    this.#token = page.nextPageToken?.length ? page.nextPageToken : undefined;
    for (const event of events) this.#handleHistoryEvent(event);
    return this.#token || this.#remote !== remote ? Math.max(1, events.length) : 0;
  }

  #locate(): Remote | undefined {
    const remote = parseJson<Remote | null>(this.#running()?.remote ?? "null") ?? undefined;
    if (!remote || remote.cluster === this.#cluster.name) return remote;
    throw new BehestError("config_error", `Job ${this.#row.id} is at ${remote.cluster}, not ${this.#cluster.name}.`, {
      suggestion: "Set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE as they were when it started.",
    });
  }

  async #page(remote: Remote, waitNewEvent: boolean): Promise<History | undefined> {
    const { namespace } = this.#cluster;
    const { workflowService } = this.#client;
    const execution = { workflowId: remote.workflow, runId: remote.run };
    try {
      if (!execution.runId) {
        const { workflowExecutionInfo } = await workflowService.describeWorkflowExecution({ namespace, execution });
        remote.run = execution.runId = workflowExecutionInfo?.firstRunId ?? undefined;
      }
      const request = { namespace, execution, waitNewEvent, nextPageToken: this.#token };
      return await workflowService.getWorkflowExecutionHistory(request);
    } catch (error) {
      if (isGrpcServiceError(error) && error.code === NOT_FOUND) return undefined;
      throw error;
    }
  }

  #closeWithoutHistory(): 0 {
    if (!this.#remote?.run) this.#close("integration_error", "The job never reached Temporal.");
    else {
      this.#saveLocation({ ...this.#remote, forgotten: true });
      this.#close("integration_error", "Temporal no longer has the job's history, so more of it may have run.");
    }
    return 0;
  }

  async #copy(history: HistoryEvent[]): Promise<void> {
    const { db } = this.#home;
    const { store } = this.#cluster;
    const payloads = history.flatMap(
      (event) =>
        event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[EVENTS_MEMO] ??
        event.activityTaskScheduledEventAttributes?.input?.payloads?.[1] ??
        [],
    );
    const known = this.#running()?.events ?? Number.POSITIVE_INFINITY;
    const fresh: Masked<JobEvent>[] = [];
    for (const payload of await store.codec.decode(payloads)) {
      const text = defaultPayloadConverter.fromPayload<string>(payload);
      const { first, events } = parseJson<Batch>(text);
      if (first + events.length - 1 <= known) continue;
      await store
        .fetch(text)
        .catch((error) => this.#notifyOnce(`${messageOf(error)} ${toBehestError(error).suggestion}`));
      for (const [index, event] of events.entries())
        fresh.push(alreadyMasked(this.#storable({ job_id: this.#row.id, seq: first + index, ...event })));
    }
    if (fresh.length === 0) return;
    db.transaction(() => {
      const row = this.#running();
      const unknown = fresh.filter(({ seq }) => row && seq > row.events);
      if (!row) return;
      const last = unknown.at(-1);
      if (last?.type !== "job.waiting") return void appendEvents(db, row, unknown);
      const stored = appendEvents(db, row, unknown.slice(0, -1));
      appendEvents(db, stored, [alreadyMasked({ ...last, ...nextCalls(this.#home, stored) })]);
      // The job's files are its workers', so none on this machine has to stay as it is.
      saveJobSnapshot(db, row.seq, {});
    });
  }

  /** Its values are masked already. Those with a mark stay inline, because a blob would mask them again. */
  #storable(event: JobEvent): JobEvent {
    const kept = (value: Value) => (needsWorker(value) ? value : this.#blobs.keep(value));
    if ("output" in event) return { ...event, output: kept(event.output) };
    if (event.type === "job.waiting") {
      return { ...event, questions: event.questions?.map((asked) => ({ ...asked, text: clipAction(asked.text) })) };
    }
    if (event.type !== "step.started") return event;
    const capability = findCapability(this.#home.db, event.use);
    const action = capability?.hash === event.action ? describeAttempt(capability, event.args as Fields) : event.use;
    return { ...event, action: clipAction(action), args: kept(event.args) };
  }

  #handleHistoryEvent(event: HistoryEvent): void {
    if (event.workflowTaskScheduledEventAttributes)
      this.#idle ??= { seen: Date.now(), scheduled: Number(event.eventTime?.seconds) * 1000 };
    if (event.workflowTaskCompletedEventAttributes) this.#idle = undefined;
    this.#begun ||= Boolean(
      event.workflowTaskStartedEventAttributes ||
        event.workflowExecutionStartedEventAttributes?.continuedExecutionRunId,
    );
    const trouble = event.workflowTaskFailedEventAttributes?.failure?.message;
    if (trouble && trouble !== "UnhandledCommand")
      this.#notifyOnce(`A worker could not go on with the job: ${trouble}`);
    const run = event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
    if (run) this.#saveLocation({ ...(this.#remote as Remote), run });
    const failed = event.workflowExecutionFailedEventAttributes;
    if (failed) this.#close("config_error", failed.failure?.message ?? "The job's workflow failed.");
    const terminated = event.workflowExecutionTerminatedEventAttributes;
    if (terminated) this.#close("integration_error", `The job was terminated on Temporal: ${terminated.reason}`);
    if (event.workflowExecutionTimedOutEventAttributes) this.#close("integration_error", "Temporal timed the job out.");
  }

  /** Passes a cancellation on, and speaks up if no worker is there. */
  async #cancelOrWarn(): Promise<void> {
    const row = this.#running();
    if (!row || !this.#remote) return;
    const handle = this.#client.workflow.getHandle(this.#remote.workflow);
    if (row.cancelling && !this.#cancelled) {
      this.#cancelled = true;
      await handle.cancel().catch(() => {
        this.#cancelled = false;
      });
    }
    const idle = Date.now() - (this.#idle?.seen ?? Date.now());
    if (idle > NO_WORKER_MS) this.#notifyOnce(this.#noWorkerMessage);
    if (row.cancelling ? idle > NO_WORKER_MS : !this.#begun && idle > waitForWorker(this.#home)) {
      if (this.#idle) this.#idle.seen = Date.now();
      await handle.terminate(this.#noWorkerMessage);
    }
  }

  get #noWorkerMessage(): string {
    return `No worker is taking work from the task queue ${this.#cluster.queue}. Start one with \`behest worker\`.`;
  }

  #saveLocation(remote: Remote): void {
    this.#remote = remote;
    this.#token = undefined;
    if (this.#running()) setRemote(this.#home.db, this.#row.id, toJson(remote));
  }

  #close(type: ErrorType, cause: string): void {
    closeJob(this.#home, this.#row, type, cause);
  }

  #notifyOnce(notice: string): void {
    if (!this.#notified.has(notice)) this.#home.notify(notice);
    this.#notified.add(notice);
  }
}
