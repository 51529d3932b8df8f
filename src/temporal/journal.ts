import { toJson, type Value } from "../core/value.ts";
import type { ConsultCommand, SchedulerCommand, SchedulerEvent } from "../engine/protocol.ts";
import { Scheduler } from "../engine/scheduler.ts";
import type { Capability } from "../plan/capability.ts";
import { payloadSize, type Submission, type WorkerAnswer } from "./contract.ts";
import { workflowSchedulerSetup } from "./scheduler-setup.ts";

export type JournalEvent =
  Exclude<SchedulerEvent, { type: "answered" }> | { type: "answered"; id: number; answer: WorkerAnswer };

/** The two commonest events are written short: a slot that was granted, and a call that succeeded. */
type PackedEvent = string | [step: string, output: Value] | JournalEvent;

/** A number is the time of the events that follow it. */
type JournalEntry = PackedEvent | number;

function pack(event: JournalEvent): PackedEvent {
  if (event.type === "granted") return event.step;
  return event.type === "succeeded" && event.unmet === undefined ? [event.step, event.output] : event;
}

function unpack(entry: PackedEvent): JournalEvent {
  if (typeof entry === "string") return { type: "granted", step: entry };
  return Array.isArray(entry) ? { type: "succeeded", step: entry[0], output: entry[1] } : entry;
}

/** The scheduler, with every event that it was given. Giving a new one the same events brings it to the same state. */
export class Journal {
  entries: JournalEntry[] = [];
  /** The size of the entries as a payload. */
  bytes = 0;
  readonly #scheduler: Scheduler;
  readonly #answers = new Map<string, WorkerAnswer>();
  readonly #unanswered = new Map<number, ConsultCommand>();
  #time: number | undefined;

  constructor(submission: Submission) {
    this.#scheduler = new Scheduler(workflowSchedulerSetup(submission, this.#answers));
  }

  apply(event: JournalEvent, time?: number): SchedulerCommand[] {
    if (time !== undefined && time !== this.#time) this.#write(time);
    this.#time = time;
    this.#write(pack(event));
    return this.#applyToScheduler(event);
  }

  #write(entry: JournalEntry): void {
    this.entries.push(entry);
    this.bytes += payloadSize(toJson(entry));
  }

  #applyToScheduler(event: JournalEvent): SchedulerCommand[] {
    if (event.type === "answered") {
      this.#answers.set(this.#unanswered.get(event.id)?.question as string, event.answer);
      this.#unanswered.delete(event.id);
    }
    const commands = this.#scheduler.apply(event, this.#time);
    for (const command of commands) if (command.type === "consult") this.#unanswered.set(command.id, command);
    return commands;
  }

  /** Takes up an earlier run's entries, and gives the commands that are still to be carried out, apart from waits. */
  replay(entries: unknown[]): SchedulerCommand[] {
    this.entries = entries as JournalEntry[];
    this.bytes = payloadSize(toJson(entries));
    const queued = new Map<string, Capability>();
    for (const entry of this.entries) {
      if (typeof entry === "number") {
        this.#time = entry;
        continue;
      }
      const event = unpack(entry);
      if (event.type === "granted") queued.delete(event.step);
      for (const command of this.#applyToScheduler(event))
        if (command.type === "queue") queued.set(command.step, command.capability);
    }
    const waiting = [...queued].map(([step, capability]): SchedulerCommand => ({ type: "queue", step, capability }));
    return [...this.#unanswered.values(), ...waiting];
  }
}
