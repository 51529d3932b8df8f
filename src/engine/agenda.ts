// What the scheduler still has to do for the present event, and the commands that it has for its host so far.

import type { JobEventBody } from "../plan/job.ts";
import type { SchedulerCommand } from "./protocol.ts";

type Consult = Extract<SchedulerCommand, { type: "consult" }>;

export class Agenda {
  /** The work that the present event has made possible. A list, and not recursion, so that a long chain is safe. */
  #work: (() => void)[] = [];
  #commands: SchedulerCommand[] = [];
  /** The work to do again once a worker has answered, by the number of the question. */
  readonly #deferred: (() => void)[] = [];
  #unanswered = 0;

  get awaitsWorker(): boolean {
    return this.#unanswered > 0;
  }

  add(work: () => void): void {
    this.#work.push(work);
  }

  command(command: SchedulerCommand): void {
    this.#commands.push(command);
  }

  record(event: JobEventBody): void {
    this.#commands.push({ type: "record", event });
  }

  /** Every expression is evaluated before anything changes, so the work that asked can simply be done again. */
  consult(request: Omit<Consult, "type" | "id">, again: () => void): void {
    const id = this.#deferred.push(again) - 1;
    this.#unanswered++;
    this.#commands.push({ type: "consult", id, ...request });
  }

  takeAnswer(id: number): void {
    this.#unanswered--;
    this.#deferred[id]?.();
  }

  doWork(): void {
    // The list grows while it is walked.
    for (const next of this.#work) next();
    this.#work = [];
  }

  /** The commands since this was last called. */
  takeCommands(): SchedulerCommand[] {
    const commands = this.#commands;
    this.#commands = [];
    return commands;
  }
}
