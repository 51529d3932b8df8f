import type { Fields } from "../core/value.ts";
import type { Call } from "../drivers/driver.ts";
import type { Session } from "../drivers/session.ts";
import type { Home } from "../home/home.ts";
import type { Actor } from "../plan/actor.ts";
import type { Capability } from "../plan/capability.ts";
import type { ContinueCause, Job, JobEvent, JobSummary, RollbackResult } from "../plan/job.ts";
import type { PreviewMode } from "../plan/preview.ts";
import type { Masked } from "../secrets/masked.ts";
import type { JobRow } from "../store/jobs.ts";
import { type StoredPlan, titleOf } from "../store/plans.ts";
import type { JobState } from "./job-state.ts";
import type { StepOutcome } from "./protocol.ts";
import type { RunAgain } from "./run-again.ts";

/** A plan that has passed the gate, as plain data. */
export interface Launch {
  id: string;
  plan: StoredPlan;
  capabilities: Record<string, Capability>;
  inputs: Masked<Fields>;
  cwd: string;
  /** The folder of the program that started the job, which bounds an agent's paths. */
  root: string;
  actor: Actor;
  approved_by?: string;
  concurrency: number;
  zone: string;
  engine: JobSummary["engine"];
  /** Nobody has approved the job, so it stops before its first call that is not one of these reads. */
  preview?: PreviewMode;
  previewed_by?: string;
}

/** A job that waits or has ended, and what the person who continues it decided about its steps. */
export interface Resumption extends RunAgain {
  row: JobRow;
  state: JobState;
  actor: Actor;
  retry: string[];
  skip: string[];
  /** Present if the job waits, and is being approved. */
  approval?: Approval;
  /** Present if the job waits, and goes on without an approval. */
  cause?: ContinueCause;
  /** How the `approve` steps end that are being approved or rejected, by their paths. */
  answers?: Map<string, StepOutcome>;
}

export interface Approval {
  /** The steps that could not be shown are approved too. */
  yes: boolean;
  /** Throws if the files are no longer as they were shown. It is the last check before the job is taken up. */
  checkFiles?(session: Session): Promise<void>;
}

export interface JobObserver {
  /** Cancels the job. */
  signal?: AbortSignal;
  /** Hears each event once it is in the log. `state` is the job as it then stands. */
  onEvent?: (event: JobEvent, state: JobState) => void;
}

/** A job that is in the log and under way. */
export interface StartedJob {
  id: string;
  done: Promise<{ job: Job }>;
}

/** A running job, and the handler of it that asks for its rollback. */
export interface RollbackRequest extends Pick<Call, "signal" | "log"> {
  session: Session;
  state: JobState;
  step: string;
}

/** Makes the reverse plan of a running job, and runs it. */
export type RollBack = (request: RollbackRequest) => Promise<RollbackResult>;

/** A host of the scheduler. It writes the job's row and events, and ends the job when the row says `cancelling`. */
export interface Engine {
  start(
    home: Home,
    launch: Launch,
    observer: JobObserver,
    resumption?: Resumption,
    rollBack?: RollBack,
  ): StartedJob | Promise<StartedJob>;
}

export function summarize({ id, plan, actor, cwd, engine }: Launch): JobSummary {
  const title =
    titleOf(plan) ||
    plan.steps
      .map((step) => step.id)
      .slice(0, 5)
      .join(", ");
  return { id, plan_id: plan.id, status: "running", title, actor, cwd, engine, started_at: new Date().toISOString() };
}
