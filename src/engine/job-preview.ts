// A job that began as a preview, on this machine: which of its calls wait, and what a person is then shown of them.

import { BehestError, toBehestError } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody } from "../plan/job.ts";
import { isGuarded } from "../policy/guard.ts";
import { PreviewRules } from "../policy/preview-rules.ts";
import type { Approvals } from "./approvals.ts";
import type { JobState } from "./job-state.ts";
import type { Launch } from "./launch.ts";
import { lookAhead } from "./look-ahead.ts";
import { finishedSteps } from "./prepare.ts";
import type { SchedulerSetup } from "./protocol.ts";
import { withoutIndexes } from "./step-paths.ts";

export class JobPreview {
  readonly #session: Session;
  readonly #state: JobState;
  readonly #setup: SchedulerSetup;
  readonly #rules: PreviewRules;

  constructor(session: Session, launch: Launch, state: JobState, setup: SchedulerSetup) {
    this.#session = session;
    this.#state = state;
    this.#setup = setup;
    this.#rules = new PreviewRules(session, launch.plan);
  }

  readonly mustWait = (path: string, capability: Capability, args: () => Fields): boolean => {
    // The job's opening event is in the state before its first step begins.
    const { extent, calls, mode } = this.#state.approvals as Approvals;
    if (extent === "all" || calls.has(path)) return false;
    const call = { step: withoutIndexes(path), capability, args };
    return extent === "none" ? !this.#rules.mayRunEarly(call, mode) : this.#rules.mustBeShown(call);
  };

  /** Throws if the policy has come to forbid a path, program or host of a call that is about to be approved. */
  checkApprovedCalls(): void {
    const { home, actor, guard, secrets } = this.#session;
    if (!isGuarded(home, actor)) return;
    const { job } = this.#state;
    const shownToFail = new Set(job.pending?.filter(({ problem }) => problem).map(({ step }) => step));
    try {
      for (const next of lookAhead(this.#setup)) {
        if (next.type === "call" && !shownToFail.has(next.step)) guard.check(next.capability, next.args);
      }
    } catch (error) {
      const { type, message, suggestion } = toBehestError(error);
      throw new BehestError(type, `Nothing ran: ${secrets.redact(message)}`, { suggestion });
    }
  }

  /** The event with which the job waits, and how its files now stand. */
  async describe(signal: AbortSignal): Promise<{ event: JobEventBody; snapshot: Fields }> {
    const { PendingCalls } = await import("./pending-calls.ts");
    const state = this.#state;
    const unmask = (output: Value) => this.#session.secrets.unmask(output) as Value;
    const finished = finishedSteps({ state, approval: { yes: false } }, unmask);
    const calls = new PendingCalls(this.#session, this.#rules, state, signal);
    for (const next of lookAhead({ ...this.#setup, finished })) {
      signal.throwIfAborted();
      await calls.add(next);
    }
    return calls.finish();
  }
}
