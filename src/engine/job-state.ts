import type { Job, JobEvent, JobStep, JobSummary } from "../plan/job.ts";
import type { Plan } from "../plan/plan.ts";
import type { Step } from "../plan/step.ts";
import { Approvals } from "./approvals.ts";
import { FlowState } from "./flow-state.ts";
import { JobClock } from "./job-clock.ts";
import { JobNotices } from "./job-notices.ts";
import { isItemPath, outerPaths, stepFinder } from "./step-paths.ts";

/** Once a job's commands add up to this many characters, only the start of each further one is kept in memory. */
const ACTION_CHARACTERS = { all: 4 * 1024 * 1024, start: 200 };

/** What a job needs of its plan in order to be shown. */
export type PlanOutline = Pick<Plan, "inputs" | "steps" | "request" | "model" | "usage">;

type EventOf<Type> = JobEvent & { type: Type };

/** Builds a job from its events. The runner, the terminal, `jobs show` and the dashboard all see a job through this. */
export class JobState {
  readonly job: Job;
  /** Every step by its path, items and nested steps included. */
  readonly steps = new Map<string, JobStep>();
  /** The paths that were ever given to `jobs resume --skip`. */
  readonly skippedByPerson = new Set<string>();
  readonly clock = new JobClock();
  readonly flow = new FlowState();
  /** Its latest preview holds only if the calls are made one at a time. */
  isInOrder = false;
  /** Present if the job began as a preview. */
  approvals: Approvals | undefined;
  readonly definitionOf: (path: string) => Step | undefined;
  readonly #notices: JobNotices;
  #actionCharacters = 0;
  #waits = 0;

  constructor(summary: JobSummary, plan: PlanOutline) {
    const { request, model, usage } = plan;
    const steps = plan.steps.map((step) => this.#step(step.id, step));
    this.job = { ...summary, request, model, usage, inputs: {}, steps, output: null };
    this.#notices = new JobNotices(this.job);
    this.definitionOf = stepFinder(plan);
  }

  apply(event: JobEvent): void {
    if (event.type !== "job.finished") this.clock.note(event);
    this.flow.apply(event);
    switch (event.type) {
      case "job.started": {
        const { inputs, approved_by, concurrency, zone } = event;
        Object.assign(this.job, { status: "running", inputs, approved_by, concurrency, zone });
        if (event.preview) this.approvals = new Approvals(event.preview, event);
        break;
      }
      case "job.resumed":
        this.#resume(event);
        break;
      case "job.waiting":
        this.#wait(event);
        break;
      case "job.approved":
        this.#approve(event);
        break;
      case "job.continued":
        this.#continue(event);
        break;
      case "job.stopping":
        break;
      case "job.finished":
        this.#finishJob(event);
        break;
      case "step.log":
        if (event.stream === "notice") this.#notices.add(event.text, this.steps.get(event.step));
        break;
      default: {
        const step = this.steps.get(event.step);
        if (!step) break;
        if (event.type === "step.finished") this.#finishStep(step, event);
        else if (event.type === "step.retrying") this.#endAttempt(step, event);
        else if (event.type === "step.waiting") this.#pauseStep(step, event);
        else this.#beginStep(step, event);
      }
    }
  }

  /** Whether the job began as a preview that nobody has approved, and so has changed nothing. */
  get isUnapprovedPreview(): boolean {
    return this.approvals !== undefined && this.job.approved_by === undefined;
  }

  /** Whether a resumed job keeps the step as it is. A failure that the plan went on from is part of the result. */
  isFinished({ id, status }: JobStep): boolean {
    const tolerated = status === "failed" && this.definitionOf(id)?.on_error === "continue";
    return status === "succeeded" || status === "skipped" || tolerated;
  }

  #wait({ pending, later, questions, wakes_at, in_order, notices = [], at }: EventOf<"job.waiting">): void {
    this.isInOrder = in_order === true;
    const duration_ms = this.clock.workedMs(Date.parse(at));
    const isForTime = wakes_at !== undefined && !questions && pending.length === 0;
    const preview = isForTime ? {} : { pending, later, questions };
    Object.assign(this.job, { status: "waiting", ...preview, wakes_at, wait: ++this.#waits, duration_ms });
    for (const text of notices) this.#notices.add(text);
    const waiting = new Set(pending.flatMap(({ step }) => [...outerPaths(step), step]));
    for (const step of this.steps.values()) {
      if (!waiting.has(step.id) && step.status !== "running") continue;
      Object.assign(step, { status: "waiting", error: undefined, duration_ms: undefined });
    }
  }

  #approve({ actor, yes, notices = [], concurrency = this.job.concurrency }: EventOf<"job.approved">): void {
    this.approvals?.approve(this.job.pending ?? [], yes === true);
    Object.assign(this.job, { approved_by: actor.name, concurrency });
    this.#continue({ notices });
  }

  #continue({ notices = [] }: { notices?: string[] }): void {
    this.#endWait("pending");
    Object.assign(this.job, { status: "running", duration_ms: undefined });
    for (const text of notices) this.#notices.add(text);
  }

  /** Gives a new status to each step that has not run. One event stands for them all, as there may be thousands. */
  #endWait(status: "pending" | "cancelled"): void {
    Object.assign(this.job, {
      pending: undefined,
      later: undefined,
      questions: undefined,
      wakes_at: undefined,
      wait: undefined,
    });
    for (const step of this.steps.values()) {
      if (step.status === "waiting" || step.status === "pending") step.status = status;
      if (step.wakes_at) step.wakes_at = undefined;
    }
  }

  #resume({ retry, skip, again = [], notices = [], concurrency = this.job.concurrency }: EventOf<"job.resumed">): void {
    const unfinished = { output: null, error: undefined, duration_ms: undefined, failed_items: undefined };
    Object.assign(this.job, { status: "running", concurrency, ...unfinished });
    for (const path of skip) this.skippedByPerson.add(path);
    for (const text of notices) this.#notices.add(text);
    this.approvals?.expire();
    // A job that waits keeps its unknown steps, so one that is to be retried must stop being one.
    const reopened = this.approvals ? [...again, ...retry] : again;
    for (const step of reopened.flatMap((path) => this.steps.get(path) ?? [])) {
      Object.assign(step, { status: "pending", ...unfinished });
      if (step.use === undefined) step.started_at = undefined;
      this.#notices.withdrawFailedItems(step);
    }
    this.#reopen(this.job.steps);
  }

  /** Steps that were kept from running are to run after all, unless they are inside one that is finished. */
  #reopen(steps: JobStep[]): void {
    for (const step of steps) {
      if (step.status === "blocked" || step.status === "cancelled") {
        Object.assign(step, { status: "pending", error: undefined });
      }
      if (step.children && !this.isFinished(step)) this.#reopen(step.children);
    }
  }

  #finishJob(event: EventOf<"job.finished">): void {
    const { status, output, error, failed_items } = event;
    if (this.job.status === "waiting") this.#endWait("cancelled");
    const { workedMs, untimed } = this.clock.stop(event);
    Object.assign(this.job, { status, output, error, duration_ms: workedMs, failed_items });
    for (const step of untimed.flatMap((path) => this.steps.get(path) ?? [])) {
      step.duration_ms = undefined;
      const attempt = step.attempts.at(-1);
      if (attempt && attempt.error === step.error) attempt.duration_ms = undefined;
    }
  }

  #beginStep(step: JobStep, event: EventOf<"step.started" | "step.expanded">): void {
    if (step.status !== "running" && !this.flow.waits.has(step.id)) step.started_at = event.at;
    if (step.wakes_at) step.wakes_at = undefined;
    step.status = "running";
    step.error = undefined;
    step.duration_ms = undefined;
    if (event.type === "step.expanded") {
      step.children = this.#children(step.id, event.total);
      this.#notices.withdrawFailedItems(step);
      return;
    }
    const action = this.#keptAction(event.action);
    step.attempts.push({ attempt: step.attempts.length + 1, status: "running", action, started_at: event.at });
  }

  /** A step's time runs from its first pause, even if another process began that. */
  #pauseStep(step: JobStep, event: EventOf<"step.waiting">): void {
    const { wakes_at, question, error, at } = event;
    this.#endAttempt(step, { ...event, type: "step.finished", status: error ? "failed" : "succeeded", output: null });
    Object.assign(step, { status: "waiting", wakes_at, question, duration_ms: undefined });
    step.started_at ??= at;
  }

  /** Ends the attempt that is under way, and says whether there was one. */
  #endAttempt(step: JobStep, event: EventOf<"step.finished" | "step.retrying">): boolean {
    step.error = event.error;
    const attempt = step.attempts.at(-1);
    if (attempt?.status !== "running") return false;
    // A step that could not try again is `blocked`, but what its attempt did was fail.
    attempt.status = event.type === "step.retrying" || event.status === "blocked" ? "failed" : event.status;
    attempt.duration_ms = elapsed(attempt, event);
    attempt.error = event.error;
    return true;
  }

  #finishStep(step: JobStep, event: EventOf<"step.finished">): void {
    const wasAttempted = this.#endAttempt(step, event);
    const hasPaused = step.status === "waiting" || step.use === undefined;
    const wasUnderWay = wasAttempted || (step.children ? step.status === "running" : hasPaused && step.started_at);
    if (wasUnderWay) step.duration_ms = elapsed(step, event);
    if (step.wakes_at) step.wakes_at = undefined;
    step.status = event.status;
    step.output = event.output;
    if (event.unmet !== undefined || step.unmet !== undefined) step.unmet = event.unmet;
    if (!step.children?.[0] || !isItemPath(step.children[0].id)) return;
    this.#notices.countFailedItems(step, step.children, this.definitionOf(step.id)?.on_error === "continue");
  }

  #keptAction(action = ""): string {
    this.#actionCharacters += action.length;
    if (this.#actionCharacters <= ACTION_CHARACTERS.all || action.length <= ACTION_CHARACTERS.start) return action;
    // Joining makes a copy. A mere slice would keep the whole text in memory.
    return [action.slice(0, ACTION_CHARACTERS.start), "…"].join("");
  }

  #children(path: string, total: number): JobStep[] {
    const { for_each, nested, use } = this.definitionOf(path) ?? {};
    if (for_each === undefined || isItemPath(path)) {
      return nested?.steps.map((step) => this.#step(`${path}/${step.id}`, step)) ?? [];
    }
    return Array.from({ length: total }, (_, index) => this.#step(`${path}[${index}]`, { use }));
  }

  /** A resumed job expands a step again, and keeps what its children did. */
  #step(id: string, { use, handler }: Pick<Step, "use" | "handler">): JobStep {
    const step = this.steps.get(id) ?? {
      id,
      use,
      ...(handler && { handler }),
      status: "pending",
      output: null,
      attempts: [],
    };
    this.steps.set(id, step);
    return step;
  }
}

const elapsed = ({ started_at }: { started_at?: string }, { at }: JobEvent): number =>
  started_at === at || !started_at ? 0 : Date.parse(at) - Date.parse(started_at);
