import { BehestError } from "../errors.ts";
import type { Fields } from "../expression/value.ts";
import type { Home } from "../home/home.ts";
import type { Capability } from "../plan/capability.ts";
import type { Job, JobEvent, JobSummary } from "../plan/job.ts";
import type { Actor, Plan } from "../plan/plan.ts";
import type { JobRow } from "../store/jobs.ts";
import { titleOf } from "../store/plans.ts";
import type { JobFold } from "./fold.ts";
import { withTemporal } from "./temporal/packages.ts";

/** A plan that has passed the gate, as plain data. */
export interface Launch {
  id: string;
  plan: Plan;
  capabilities: Record<string, Capability>;
  /** Masked, as the plan is. */
  inputs: Fields;
  cwd: string;
  /** The folder of the program that started the job, which bounds an agent's paths. */
  root: string;
  actor: Actor;
  approved_by?: string;
  concurrency: number;
  engine: JobSummary["engine"];
}

/** A job that has ended, and what the person who resumes it decided about its steps. */
export interface Resumption {
  row: JobRow;
  fold: JobFold;
  actor: Actor;
  retry: string[];
  skip: string[];
}

export interface Observer {
  /** Cancels the job. */
  signal?: AbortSignal;
  /** Hears each event once it is in the log. `fold` is the job as it then stands. */
  onEvent?: (event: JobEvent, fold: JobFold) => void;
}

/** A job that is in the log and under way. */
export interface Started {
  id: string;
  done: Promise<{ job: Job }>;
}

/** A host of the scheduler. It writes the job's row and events, and ends the job when the row says `cancelling`. */
export interface Engine {
  start(home: Home, launch: Launch, observer: Observer, resumption?: Resumption): Started | Promise<Started>;
}

const ENGINES: Record<string, () => Promise<Engine>> = {
  local: () => import("./runner.ts"),
  temporal: () => withTemporal(() => import("./temporal/submit.ts")),
};

export function checkEngine(name: string): asserts name is Launch["engine"] {
  if (Object.hasOwn(ENGINES, name)) return;
  throw new BehestError("invalid_argument", `There is no engine ${name}.`, {
    suggestion: `Use one of: ${Object.keys(ENGINES).join(", ")}.`,
  });
}

export async function start(home: Home, launch: Launch, observer: Observer, resumption?: Resumption): Promise<Started> {
  const engine = (await ENGINES[launch.engine]?.()) as Engine;
  const started = await engine.start(home, launch, observer, resumption);
  // A server may start a job and never wait for it. Its failure must not end that process.
  started.done.catch(() => {});
  return started;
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
