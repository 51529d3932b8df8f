import type { Value } from "../core/value.ts";
import { HELD_CHARACTERS, SMALL_CHARACTERS, sizeOf } from "./output-size.ts";
import type { SchedulerSetup } from "./protocol.ts";
import type { Task } from "./tasks.ts";

/** Bounds the memory that the outputs of a job's `for_each` items take. Past the bound, further ones become blobs. */
export class HeldOutputs {
  readonly #setup: SchedulerSetup;
  #characters = 0;

  constructor(setup: SchedulerSetup) {
    this.#setup = setup;
  }

  mustSpill(task: Task | undefined): boolean {
    return this.#characters > HELD_CHARACTERS && task?.isRepeated === true;
  }

  /** A value that an expression gave, as the job keeps it. Measuring reads all of it, and throws if that is too much. */
  keep(task: Task | undefined, output: Value): Value {
    return sizeOf(output) > SMALL_CHARACTERS && this.mustSpill(task) ? this.#setup.spill(output) : output;
  }

  count(task: Task, output: Value): void {
    if (task.isRepeated && !this.mustSpill(task)) this.#characters += sizeOf(output);
  }
}
