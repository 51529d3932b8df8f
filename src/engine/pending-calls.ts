// Turns what is left of a waiting job into the `pending` and `later` that are stored and shown, with secrets masked.

import { JobForecast } from "../builtins/preview/index.ts";
import { toBehestError } from "../core/errors.ts";
import type { Fields } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { expandPath } from "../home/paths.ts";
import type { Capability } from "../plan/capability.ts";
import { summarizeCall } from "../plan/describe-call.ts";
import { withFormat } from "../plan/formatted-arguments.ts";
import type { JobEventBody } from "../plan/job.ts";
import type { CallForecast, FileChange, PendingCall } from "../plan/preview.ts";
import type { Step } from "../plan/step.ts";
import { unsetSecrets } from "../plan/unset-secrets.ts";
import { fileReadsOf } from "../policy/file-reads.ts";
import type { PreviewRules } from "../policy/preview-rules.ts";
import { isScript } from "../policy/scripts.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { describeAttempt } from "./attempt.ts";
import { prepareArguments } from "./call.ts";
import { FileRaces } from "./file-races.ts";
import type { JobState } from "./job-state.ts";
import type { Foreseen } from "./look-ahead.ts";
import { PendingScripts } from "./pending-scripts.ts";
import type { CallCommand } from "./protocol.ts";
import { isItemPath, outerPaths, withoutIndexes } from "./step-paths.ts";

/** The characters of one command, of all commands and diffs together, and of each command once those are used up. */
const CHARACTERS = { action: 64 * 1024, all: 16 * 1024 * 1024, start: 200 };

const withoutDiffs = (changes: FileChange[] | undefined) => changes?.map(({ diff, ...change }) => change);

function withRedactedPaths(secrets: Secrets, forecast: CallForecast): CallForecast {
  for (const change of [...(forecast.changes ?? []), ...(forecast.includes ?? [])]) {
    change.path = secrets.redact(change.path);
    if (change.to !== undefined) change.to = secrets.redact(change.to);
  }
  return forecast;
}

/**
 * An item that misses its capability's `expect`, such as a file with nothing to replace, is no failure if another item
 * meets it. Such a call runs to its end, so it has `changes` beside its `problem`.
 */
function excuseUnmetItems(pending: PendingCall[]): void {
  const items = pending.filter(({ step }) => isItemPath(step));
  const listOf = ({ step }: PendingCall) => step.slice(0, step.lastIndexOf("["));
  const met = new Set(items.filter(({ problem }) => problem === undefined).map(listOf));
  for (const item of items) if (item.changes && item.problem && met.has(listOf(item))) item.problem = undefined;
}

export class PendingCalls {
  readonly #session: Session;
  readonly #rules: PreviewRules;
  readonly #definitionOf: (path: string) => Step | undefined;
  readonly #forecast: JobForecast;
  readonly #scripts: PendingScripts;
  readonly #races: FileRaces;
  readonly #pending: PendingCall[] = [];
  readonly #later = new Set<string>();
  readonly #notices = new Set<string>();
  #room = CHARACTERS.all;
  /** From here on, what is in a file may be something that nobody has yet allowed the job to read. */
  #hidesContent: boolean;

  constructor(session: Session, rules: PreviewRules, { job, definitionOf }: JobState, signal: AbortSignal) {
    this.#session = session;
    this.#rules = rules;
    this.#definitionOf = definitionOf;
    this.#forecast = new JobForecast(session, { jobId: job.id, signal });
    this.#scripts = new PendingScripts({
      session,
      rules,
      forecast: this.#forecast,
      notices: this.#notices,
      jobId: job.id,
      signal,
    });
    this.#races = new FileRaces(definitionOf);
    this.#hidesContent = !rules.mayShowContent();
  }

  async add(next: Foreseen): Promise<void> {
    if (next.type === "call") {
      const call = await this.#describe(next);
      if (!call) return this.add({ type: "later", step: next.step });
      this.#pending.push(call);
      for (const name of unsetSecrets([next.capability], (name) => this.#session.home.variable(name))) {
        this.#notices.add(`${call.use} will fail unless the secret ${name} is set first.`);
      }
      if (!next.capability.http && this.#mayChangeFiles(next.step, call.use)) this.#scripts.noteChanges(next.step);
      return;
    }
    const path = withoutIndexes(next.step);
    const { use, action, hidden } = this.#definitionOf(path) ?? {};
    if (next.type === "later") {
      if (this.#mayChangeFiles(path, use)) {
        this.#forecast.noteUnknownChanges();
        this.#scripts.noteUnknownChanges();
      }
      // People know a hidden step only as a part of the one around it.
      this.#later.add(hidden ? path.replace(/\/[^/]*$/, "") : path);
      return;
    }
    const problem = this.#session.secrets.redact(next.error.message);
    if (use === undefined) this.#notices.add(`Step ${next.step} will fail: ${problem}`);
    else
      this.#pending.push({ step: next.step, use, effect: this.#rules.effectOf(path), action: action ?? use, problem });
  }

  async finish(): Promise<{ event: JobEventBody; snapshot: Fields }> {
    excuseUnmetItems(this.#pending);
    const notices = this.#notices.size > 0 ? [...this.#notices] : undefined;
    const in_order = this.#races.found || undefined;
    const event: JobEventBody = {
      type: "job.waiting",
      pending: this.#pending,
      later: [...this.#later],
      in_order,
      notices,
    };
    return { event, snapshot: await this.#forecast.snapshot() };
  }

  #mayChangeFiles(step: string, use: string | undefined): boolean {
    return use !== undefined && use !== "http.request" && this.#rules.effectOf(withoutIndexes(step)) !== "read";
  }

  /** Gives nothing for a script that cannot be shown until the calls before it have been made. */
  async #describe(call: CallCommand): Promise<PendingCall | undefined> {
    const { step, capability, args } = call;
    const forecast = await this.#forecastOf(call);
    if (!forecast) return undefined;
    // This comes second, because checking a call learns the credentials that it may come upon.
    const masked = this.#session.maskArguments(capability, args);
    const action = this.#fitted(describeAttempt(capability, masked));
    const summary = forecast.problem ? undefined : summarizeCall(capability, masked);
    const effect = this.#rules.effectOf(withoutIndexes(step));
    return {
      step,
      use: capability.id,
      effect,
      action,
      ...(summary && { summary: this.#fitted(summary) }),
      ...forecast,
    };
  }

  /** A call that the guard would stop is not forecast, as that would show files which the job may not see. */
  async #forecastOf(call: CallCommand): Promise<Partial<PendingCall> | undefined> {
    const { step: path, capability, args: given } = call;
    const session = this.#session;
    let args: Fields;
    let asks: string[];
    try {
      args = prepareArguments(session, capability, given);
      asks = session.guard.credentialQuestions(capability, args);
      if (asks.length === 0) session.admit(capability, args);
    } catch (error) {
      return { problem: session.secrets.redact(toBehestError(error).message) };
    }
    this.#hidesContent ||= asks.length > 0 && capability.effect !== "read";
    const named = isScript(capability) ? ["."] : capability.builtin ? withFormat(capability.inputs, args, "path") : [];
    this.#races.add(
      path,
      named.map((file) => expandPath(file, session.cwd)),
    );
    // An `undo` on a named plan takes back all its steps.
    const hasUndo = [...outerPaths(path), path].some((outer) => this.#definitionOf(outer)?.undo);
    const whole = isScript(capability)
      ? await this.#scripts.forecast({ ...call, args }, { hasUndo, hidesContent: this.#hidesContent })
      : await this.#forecast.forecast(capability, args, { hasUndo });
    if (!whole) return undefined;
    const forecast = this.#shown(withRedactedPaths(session.secrets, whole), capability, args);
    return asks.length > 0 ? { ...forecast, asks: asks.map((question) => session.secrets.redact(question)) } : forecast;
  }

  /** As much of a forecast as there is room for, and as whoever started the job may see. */
  #shown(forecast: CallForecast, capability: Capability, args: Fields): CallForecast {
    const { actor, cwd } = this.#session;
    const { changes, includes, irreversible } = forecast;
    // Whether a replacement matches would tell an agent what is in the file, a guess at a time.
    if (this.#hidesContent && actor.agent && fileReadsOf(capability, args, cwd).length > 0) return { irreversible };
    const length = [...(changes ?? []), ...(includes ?? [])].reduce((sum, { diff = "" }) => sum + diff.length, 0);
    if (length === 0) return forecast;
    if (!this.#hidesContent && length <= this.#room) {
      this.#room -= length;
      return forecast;
    }
    const why = this.#hidesContent ? "they could show what the job may not yet read" : "the preview is very large";
    this.#notices.add(`Some diffs are left out, because ${why}.`);
    return { ...forecast, changes: withoutDiffs(changes), includes: withoutDiffs(includes) };
  }

  #fitted(text: string): string {
    const most = Math.min(CHARACTERS.action, Math.max(CHARACTERS.start, this.#room));
    this.#room -= Math.min(text.length, most);
    if (text.length <= most) return text;
    this.#notices.add("Some commands are too long to show whole. Each of those ends in ….");
    // Joining makes a copy. A mere slice would keep the whole text in memory.
    return [text.slice(0, most), "…"].join("");
  }
}
