import type { Job, JobEvent, JobStep, JobSummary } from "../plan/job.ts";
import type { Plan } from "../plan/plan.ts";
import type { Step } from "../plan/step.ts";
import { stepFinder } from "./step-paths.ts";

/** Each item of a long `for_each` may give its own. */
const MOST_NOTICES = 50;

/** What a job needs of its plan in order to be shown. */
export type PlanOutline = Pick<Plan, "inputs" | "steps" | "request" | "model" | "usage">;

/** Builds a job from its events. The runner, the terminal, `jobs show` and the dashboard all see a job through this. */
export class JobState {
  readonly job: Job;
  /** Every step by its path, items and nested steps included. */
  readonly steps = new Map<string, JobStep>();
  /** The steps that are in the middle of an attempt, with the event that began it. */
  readonly inFlight = new Map<string, JobEvent & { type: "step.started" }>();
  /** The paths that were ever given to `jobs resume --skip`. */
  readonly skippedByPerson = new Set<string>();
  readonly definitionOf: (path: string) => Step | undefined;

  constructor(summary: JobSummary, plan: PlanOutline) {
    const { request, model, usage } = plan;
    const steps = plan.steps.map(({ id, use }) => this.#step(id, use));
    this.job = { ...summary, request, model, usage, inputs: {}, steps, output: null };
    this.definitionOf = stepFinder(plan);
  }

  apply(event: JobEvent): void {
    const { job } = this;
    switch (event.type) {
      case "job.started":
        Object.assign(job, { status: "running", inputs: event.inputs, approved_by: event.approved_by });
        break;
      case "job.resumed":
        Object.assign(job, { status: "running", error: undefined, duration_ms: undefined });
        for (const path of event.skip) this.skippedByPerson.add(path);
        for (const step of this.steps.values()) {
          if (step.status === "blocked" || step.status === "cancelled")
            Object.assign(step, { status: "pending", error: undefined });
        }
        break;
      case "job.finished": {
        const { status, output, error } = event;
        Object.assign(job, { status, output, error, duration_ms: elapsed(job, event) });
        break;
      }
      case "step.log":
        if (event.stream === "notice") this.#addNotice(event.step, event.text);
        break;
      default: {
        const step = this.steps.get(event.step);
        if (step) this.#change(step, event);
      }
    }
  }

  /** Whether a resumed job keeps the step as it is. A failure that the plan went on from is part of the result. */
  isFinished({ id, status }: JobStep): boolean {
    const tolerated = status === "failed" && this.definitionOf(id)?.on_error === "continue";
    return status === "succeeded" || status === "skipped" || tolerated;
  }

  #addNotice(path: string, text: string): void {
    for (const holder of [this.job, this.steps.get(path)]) {
      if (!holder) continue;
      const notices = holder.notices ?? [];
      if (notices.includes(text) || notices.length > MOST_NOTICES) continue;
      holder.notices = [...notices, notices.length < MOST_NOTICES ? text : "There are more notices in the job's log."];
    }
  }

  #change(step: JobStep, event: JobEvent): void {
    if (event.type === "step.retrying" || event.type === "step.finished") {
      const attempt = this.inFlight.delete(step.id) ? step.attempts.at(-1) : undefined;
      const status = event.type === "step.finished" ? event.status : "failed";
      if (attempt) {
        // A step that could not try again is `blocked`, but what its attempt did was fail.
        attempt.status = status === "blocked" ? "failed" : status;
        attempt.duration_ms = elapsed(attempt, event);
        attempt.error = event.error;
      }
      step.error = event.error;
      if (event.type === "step.retrying") return;
      step.status = status;
      step.output = event.output;
      if (event.unmet !== undefined || step.unmet !== undefined) step.unmet = event.unmet;
      if (attempt || step.children) step.duration_ms = elapsed(step, event);
      return;
    }
    if (step.status !== "running") step.started_at = event.at;
    step.status = "running";
    step.error = undefined;
    step.duration_ms = undefined;
    if (event.type === "step.expanded") step.children = this.#children(step.id, event.total);
    if (event.type === "step.started") {
      const attempt = step.attempts.length + 1;
      step.attempts.push({ attempt, status: "running", action: event.action, started_at: event.at });
      this.inFlight.set(step.id, event);
    }
  }

  #children(path: string, total: number): JobStep[] {
    const { for_each, nested, use } = this.definitionOf(path) ?? {};
    if (for_each === undefined || path.endsWith("]")) {
      return nested?.steps.map((step) => this.#step(`${path}/${step.id}`, step.use)) ?? [];
    }
    return Array.from({ length: total }, (_, index) => this.#step(`${path}[${index}]`, use));
  }

  /** A resumed job expands a step again, and keeps what its children did. */
  #step(id: string, use: string | undefined): JobStep {
    const step = this.steps.get(id) ?? { id, use, status: "pending", output: null, attempts: [] };
    this.steps.set(id, step);
    return step;
  }
}

const elapsed = ({ started_at }: { started_at?: string }, { at }: JobEvent): number =>
  started_at === at || !started_at ? 0 : Date.parse(at) - Date.parse(started_at);
