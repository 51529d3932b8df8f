import { toJson, type Value } from "../../expression/value.ts";
import type { Capability } from "../../plan/capability.ts";
import type { Command, ConsultCommand, Event } from "../protocol.ts";
import { Scheduler } from "../scheduler.ts";
import { type Answer, type Submission, sizeOf } from "./contract.ts";
import { settingOf } from "./questions.ts";

export type Told = Exclude<Event, { type: "answered" }> | { type: "answered"; id: number; answer: Answer };

/** The two commonest events are written short: a slot that was granted, and a call that succeeded. */
type Entry = string | [step: string, output: Value] | Told;

const pack = (told: Told): Entry =>
  told.type === "granted" ? told.step : told.type === "succeeded" ? [told.step, told.output] : told;

function unpack(entry: Entry): Told {
  if (typeof entry === "string") return { type: "granted", step: entry };
  return Array.isArray(entry) ? { type: "succeeded", step: entry[0], output: entry[1] } : entry;
}

/** The scheduler, with all that it has been told. Telling a new one the same brings it to the same state. */
export class Journal {
  entries: Entry[] = [];
  /** The size of the entries as a payload. */
  bytes = 0;
  readonly #scheduler: Scheduler;
  readonly #answers = new Map<string, Answer>();
  readonly #unanswered = new Map<number, ConsultCommand>();

  constructor(submission: Submission) {
    this.#scheduler = new Scheduler(settingOf(submission, this.#answers));
  }

  apply(told: Told): Command[] {
    const entry = pack(told);
    this.entries.push(entry);
    this.bytes += sizeOf(toJson(entry));
    return this.#tell(told);
  }

  #tell(told: Told): Command[] {
    if (told.type === "answered") {
      this.#answers.set(this.#unanswered.get(told.id)?.question as string, told.answer);
      this.#unanswered.delete(told.id);
    }
    const commands = this.#scheduler.apply(told);
    for (const command of commands) if (command.type === "consult") this.#unanswered.set(command.id, command);
    return commands;
  }

  /** Takes up an earlier run's entries, and gives the commands that it left undone, but for its waits. */
  replay(entries: unknown[]): Command[] {
    this.entries = entries as Entry[];
    this.bytes = sizeOf(toJson(entries));
    const queued = new Map<string, Capability>();
    for (const told of this.entries.map(unpack)) {
      if (told.type === "granted") queued.delete(told.step);
      for (const command of this.#tell(told))
        if (command.type === "queue") queued.set(command.step, command.capability);
    }
    const waiting = [...queued].map(([step, capability]): Command => ({ type: "queue", step, capability }));
    return [...this.#unanswered.values(), ...waiting];
  }
}
