// What a suspended job will do once it is continued. The scheduler itself works that out, in a run that makes no call,
// so `for_each`, nested plans, conditions and skips mean here just what they will mean then. It does no I/O of its own.

import type { ErrorInfo } from "../core/errors.ts";
import type { CallCommand, SchedulerEvent, SchedulerSetup } from "./protocol.ts";
import { Scheduler } from "./scheduler.ts";

export type Foreseen =
  /** A call whose arguments are known. */
  | CallCommand
  /** A step whose values depend on one of those calls. */
  | { type: "later"; step: string }
  /** A step with an expression that is sure to fail. */
  | { type: "fault"; step: string; error: ErrorInfo };

/**
 * Gives all that is left of a job after the steps in `setup.finished`, with the calls in the order in which they start.
 * It takes the open questions to be approved, and stops at each step where the job will then wait again.
 */
export function* lookAhead(setup: SchedulerSetup, time = setup.now): Generator<Foreseen> {
  const scheduler = new Scheduler({ ...setup, mustWait: undefined, isLookingAhead: true });
  /** The calls, the open questions, and the steps that have steps inside them. None is `later` in its own right. */
  const begun = new Set(Array.from(setup.waits ?? [], ([path, { question }]) => question !== undefined && path));
  const queued: string[] = [];

  function* send(event: SchedulerEvent): Generator<Foreseen> {
    for (const command of scheduler.apply(event, time)) {
      if (command.type === "queue") queued.push(command.step);
      if (command.type === "call") {
        begun.add(command.step);
        yield command;
      }
      const recorded = command.type === "record" ? command.event : undefined;
      if (recorded?.type === "step.expanded") begun.add(recorded.step);
      if (recorded?.type !== "step.finished" || begun.delete(recorded.step)) continue;
      const { step, status, error } = recorded;
      if (error) yield { type: "fault", step, error };
      else if (status === "waiting") yield { type: "later", step };
    }
  }

  yield* send({ type: "start" });
  // The list grows while it is walked.
  for (const step of queued) {
    yield* send({ type: "granted", step });
    yield* send({ type: "assumed", step });
  }
}
