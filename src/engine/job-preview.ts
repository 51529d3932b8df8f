// What a person is shown of a job that waits for them and, if the job began as a preview, which of its calls wait.

import { BehestError, toBehestError } from "../core/errors.ts";
import type { Fields, Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import type { Capability } from "../plan/capability.ts";
import type { JobEventBody } from "../plan/job.ts";
import { isGuarded } from "../policy/guard.ts";
import { PreviewRules } from "../policy/preview-rules.ts";
import type { JobState } from "./job-state.ts";
import type { Launch } from "./launch.ts";
import { lookAhead } from "./look-ahead.ts";
import { progressOf } from "./prepare.ts";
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
    if (!this.#state.approvals) return false;
    const { extent, calls, mode } = this.#state.approvals;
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
      for (const next of lookAhead(this.#setup, Date.now())) {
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
    const progress = progressOf({ state, cause: "resume" }, unmask);
    const calls = new PendingCalls(this.#session, this.#rules, state, signal);
    for (const next of lookAhead({ ...this.#setup, ...progress }, Date.now())) {
      signal.throwIfAborted();
      await calls.add(next);
    }
    return calls.finish();
  }
}
