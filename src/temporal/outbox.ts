import { CancellationScope, condition, sleep, upsertMemo, workflowInfo } from "@temporalio/workflow";
import { toStoredJson } from "../core/stored-json.ts";
import type { JobEventBody } from "../plan/job.ts";
import { EVENTS_MEMO, PAYLOAD_BYTES, payloadSize } from "./contract.ts";

/** All that one workflow task sends is one message, which Temporal refuses at 4 MiB. */
const TASK_BYTES = 1_500_000;

const CARGO_BYTES = 64 * 1024;
const MEMO_BYTES = 60_000;

type OutboxItem = { bytes: number; event?: string; depart?: (cargo: string[]) => void; scope?: CancellationScope };

export const endsRun = ({ type }: JobEventBody): boolean => type === "job.finished" || type === "job.waiting";

/** The history keeps every memo. The search index has only the last, and on MySQL that may have at most 64 KB. */
function writeMemo(batch: string): void {
  upsertMemo({ [EVENTS_MEMO]: batch });
  if (payloadSize(batch) > MEMO_BYTES) upsertMemo({ [EVENTS_MEMO]: '{"first":0,"events":[]}' });
}

/** Sends events and requests in order, so that no call leaves before its start is in the history. */
export class Outbox {
  /** How many events the job's log has. */
  events: number;
  readonly #stored: boolean;
  #items: OutboxItem[] = [];
  /** The workflow may end before another request has left. */
  #isEnding = false;
  #task = { id: 0, bytes: 0, hasCargo: false };

  constructor(events: number, stored: boolean) {
    this.events = events;
    this.#stored = stored;
  }

  get isEmpty(): boolean {
    return this.#items.length === 0;
  }

  fits(bytes: number): boolean {
    return this.#stored || bytes <= PAYLOAD_BYTES;
  }

  /** Queues an event to be sent. Gives false if it is too large for that. */
  record(event: JobEventBody): boolean {
    const json = toStoredJson({ at: new Date().toISOString(), ...event });
    const bytes = payloadSize(json);
    this.#isEnding ||= endsRun(event);
    if (this.fits(bytes)) this.#items.push({ bytes, event: json });
    return this.fits(bytes);
  }

  /** Waits until a request of this size may leave, and gives the batch that it must carry, if any. */
  turn(bytes: number): Promise<string[]> {
    return new Promise((depart) => this.#items.push({ bytes, depart, scope: CancellationScope.current() }));
  }

  /** A request that is cancelled in the task that made it is never sent, and its batch would be lost with it. */
  cancel(scope: CancellationScope): void {
    if (this.#task.hasCargo && this.#task.id === workflowInfo().historyLength) void sleep(1).then(() => scope.cancel());
    else scope.cancel();
  }

  async pump(): Promise<never> {
    for (;;) {
      await condition(() => !this.isEmpty);
      this.#send(this.#take());
      if (!this.isEmpty) await sleep(1);
    }
  }

  #take(): OutboxItem[] {
    const id = workflowInfo().historyLength;
    if (id !== this.#task.id) this.#task = { id, bytes: 0, hasCargo: false };
    const task = this.#task;
    let count = 0;
    for (const { bytes } of this.#items) {
      if (task.bytes > 0 && task.bytes + bytes > TASK_BYTES) break;
      task.bytes += bytes;
      count++;
    }
    return this.#items.splice(0, count);
  }

  /** A memo costs the server an update of its search index, so a small batch goes with a request if there is one. */
  #send(items: OutboxItem[]): void {
    const events = items.flatMap(({ event }) => event ?? []);
    const batch = `{"first":${this.events + 1},"events":[${events.join()}]}`;
    const isCargo = events.length > 0 && batch.length < CARGO_BYTES && !this.#isEnding;
    const carrier = isCargo ? items.find(({ scope }) => scope && !scope.consideredCancelled) : undefined;
    if (carrier) this.#task.hasCargo = true;
    else if (events.length > 0) writeMemo(batch);
    this.events += events.length;
    for (const item of items) item.depart?.(item === carrier ? [batch] : []);
  }
}
