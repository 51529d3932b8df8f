import { callsOf, flawOf, type PastCall, statistics, sweepBlobs } from "../engine/audit.ts";
import type { JobFold } from "../engine/fold.ts";
import { type EventOptions, replay, streamEvents } from "../engine/history.ts";
import type { Observer } from "../engine/launch.ts";
import { isWithin } from "../engine/paths.ts";
import { decide } from "../engine/resume.ts";
import { withResult } from "../engine/storable.ts";
import { BehestError } from "../errors.ts";
import type { Fields } from "../expression/value.ts";
import { isBlob } from "../plan/blob.ts";
import type { Job, JobEvent, JobStep, JobSummary, StepStatus } from "../plan/job.ts";
import type { Plan } from "../plan/plan.ts";
import { rememberLast } from "../store/ids.ts";
import { type JobRow, readEvents, requestCancel, summaryOf } from "../store/jobs.ts";
import { deleteJobs, eachJob, findJobs, type JobQuery, prunableJobs } from "../store/jobs-queries.ts";
import { findPlan } from "../store/plans.ts";
import type { Context } from "./context.ts";
import { findRow, freshQuery, type JobFilter, moment, toQuery } from "./job-access.ts";

const CANCEL_WAIT_MS = 20_000;

const planOf = ({ home }: Context, row: JobRow) => findPlan(home.db, row.plan_id) as Plan;
const foldOf = (context: Context, row: JobRow) => replay(context.home, row, planOf(context, row));

const shown = async (context: Context, job: Job) => ({ job: await withResult(job, () => openSession(context, job)) });

function stepOf({ job, steps }: JobFold, path: string): JobStep {
  const step = steps.get(path);
  if (step) return step;
  throw new BehestError("resource_not_found", `Job ${job.id} has no step ${path}.`, {
    suggestion: `See \`behest jobs show ${job.id}\`.`,
  });
}

async function openSession({ home }: Context, { cwd, actor }: JobSummary) {
  return new (await import("../drivers/session.ts")).Session({ home, cwd, actor });
}

/** Newest first. */
export async function list(
  context: Context,
  { limit = 20, ...filter }: JobFilter & { limit?: number } = {},
): Promise<JobSummary[]> {
  return findJobs(context.home.db, await freshQuery(context, filter), limit).map(summaryOf);
}

export async function show(context: Context, id: string): Promise<{ job: Job }> {
  return shown(context, foldOf(context, await findRow(context, id)).job);
}

/** The output of a job or of one step. A large or binary one is in `file`, with secrets masked. */
export async function output(context: Context, id: string, { step }: { step?: string } = {}) {
  const fold = foldOf(context, await findRow(context, id));
  const { output } = step === undefined ? fold.job : stepOf(fold, step);
  return { output, file: isBlob(output) ? (await openSession(context, fold.job)).blobs.path(output) : undefined };
}

export async function events(context: Context, id: string, options: EventOptions = {}) {
  return streamEvents(context.home, (await findRow(context, id)).id, options);
}

/** Follows a job from its first event to its last, wherever it runs. The signal ends the watch, not the job. */
export async function watch(context: Context, id: string, { signal, onEvent }: Observer = {}): Promise<{ job: Job }> {
  const row = await findRow(context, id);
  const fold = replay(context.home, row, planOf(context, row), []);
  for await (const event of streamEvents(context.home, row.id, { follow: true, signal })) {
    fold.apply(event);
    onEvent?.(event, fold);
  }
  return shown(context, fold.job);
}

/** A job's events, with what its steps printed. */
export async function logs(context: Context, id: string, { step }: { step?: string } = {}): Promise<JobEvent[]> {
  const row = await findRow(context, id);
  if (step !== undefined) stepOf(foldOf(context, row), step);
  const all = readEvents(context.home.db, row);
  return step === undefined ? all : all.filter((event) => "step" in event && isWithin(event.step, step));
}

export interface ResumeOptions extends Observer {
  /** The unknown steps that did not take effect, and are to run again. */
  retry?: string[];
  /** The unknown or failed steps to go on without. Their output is null. */
  skip?: string[];
  concurrency?: number;
}

/** Continues a job that did not succeed, from its stored outputs. */
export async function resume(context: Context, id: string, options: ResumeOptions = {}): Promise<{ job: Job }> {
  const { home, actor } = context;
  const { retry = [], skip = [], concurrency } = options;
  const row = await findRow(context, id);
  if (row.status === "running" || row.status === "succeeded") {
    const [state, next] =
      row.status === "running"
        ? ["is still running", `jobs watch ${row.id}`]
        : ["has succeeded", `execute ${row.plan_id}`];
    throw new BehestError("invalid_argument", `Job ${row.id} ${state}, so there is nothing to resume.`, {
      suggestion: `Run \`behest ${next}\`.`,
    });
  }
  if (actor.agent && retry.length + skip.length > 0) {
    throw new BehestError("denied", "Only a person can say whether to retry or skip a step.", {
      suggestion: `Ask the user to run \`behest jobs resume ${row.id}\`.`,
    });
  }
  const plan = planOf(context, row);
  const fold = replay(home, row, plan);
  const { cwd, engine } = fold.job;
  const decisions = decide(fold, { retry, skip });
  const inputs = (await openSession(context, fold.job)).secrets.unmask(fold.job.inputs) as Fields;
  const [{ clear }, { start }] = await Promise.all([import("./launching.ts"), import("../engine/launch.ts")]);
  // A person who resumes a job approves the rest of it. It keeps the limits of whoever started it.
  const cleared = clear(actor.agent ? context : { ...context, root: fold.job.actor.agent ? cwd : context.root }, plan, {
    inputs,
    cwd,
    engine,
    concurrency,
    yes: !actor.agent,
  });
  const { done } = await start(home, { ...cleared, id: row.id, actor: fold.job.actor }, options, {
    row,
    fold,
    actor,
    ...decisions,
  });
  if (actor.surface === "cli" && !actor.agent) rememberLast(home.db, "job", context.cwd, row.id);
  return done;
}

/** Asks a job to stop, in this process or any other, and waits until it has. */
export async function cancel(context: Context, id: string): Promise<{ job: Job }> {
  const row = await findRow(context, id);
  requestCancel(context.home.db, row.id);
  const signal = AbortSignal.timeout(CANCEL_WAIT_MS);
  for await (const _ of streamEvents(context.home, row.id, { after: row.events, follow: true, signal }));
  return show(context, row.id);
}

/** Makes a plan of the `undo` calls of a job's finished steps, to review like any other. It runs nothing. */
export async function rollback(context: Context, id: string) {
  const row = await findRow(context, id);
  if (row.status === "running") {
    throw new BehestError("invalid_argument", `Job ${row.id} is still running.`, {
      suggestion: `Run \`behest jobs cancel ${row.id}\` first.`,
    });
  }
  const [{ rollbackOf }, { create }] = await Promise.all([import("../engine/rollback.ts"), import("./plans.ts")]);
  const plan = planOf(context, row);
  const stored = readEvents(context.home.db, row);
  const fold = replay(context.home, row, plan, stored);
  const { definition, remaining } = rollbackOf(await openSession(context, fold.job), plan, fold, stored);
  if (definition.steps.length === 0) {
    throw new BehestError("validation_error", `No step that job ${row.id} finished names an undo.`, {
      suggestion: "Give a step `undo: { use, with }` to make it reversible.",
      data: { remaining },
    });
  }
  const drafting = { planner: "rollback", parent: plan.id } as const;
  const created = await create({ ...context, cwd: row.cwd }, definition, { drafting });
  if (context.actor.surface === "cli" && !context.actor.agent)
    rememberLast(context.home.db, "plan", context.cwd, created.plan.id);
  return { ...created, remaining };
}

export async function stats(context: Context, filter: JobFilter = {}) {
  return statistics(context.home.db, await freshQuery(context, filter));
}

/** Whole jobs, newest first, each read when it is asked for. `head` is the end of its hash chain. */
async function exportJobs(context: Context, filter: JobFilter = {}) {
  return wholeJobs(context, await freshQuery(context, filter));
}

function* wholeJobs(context: Context, query: JobQuery): Generator<Job & { head: string }> {
  for (const row of eachJob(context.home.db, query)) yield { ...foldOf(context, row).job, head: row.head };
}

export { exportJobs as export };

/** Checks the hash chain of one job, or of all. It throws if an event was changed or is missing. */
export async function verify(context: Context, id?: string): Promise<{ verified: number; head?: string }> {
  const one = id === undefined ? undefined : await findRow(context, id);
  const flawed: { id: string; flaw: string }[] = [];
  let verified = 0;
  for (const row of one ? [one] : eachJob(context.home.db, toQuery(context, {}))) {
    const flaw = flawOf(context.home.db, row);
    if (flaw) flawed.push({ id: row.id, flaw });
    else verified++;
  }
  if (flawed.length === 0) return { verified, head: one?.head };
  const lines = flawed.slice(0, 50).map(({ id, flaw }) => `  job ${id}: ${flaw}`);
  throw new BehestError("validation_error", ["The log is not as behest wrote it:", ...lines].join("\n"), {
    suggestion: "Compare these jobs with a backup or an earlier export before you trust or resume them.",
    data: { verified, flawed },
  });
}

export interface PruneOptions {
  /** A span such as `30d`, or a date. */
  olderThan?: string;
  /** How many of the newest jobs stay, whatever their age. */
  keep?: number;
  /** Only count. */
  dryRun?: boolean;
}

/** Deletes jobs that have ended, and the output files that only they named. */
export function prune(context: Context, { olderThan, keep, dryRun }: PruneOptions = {}) {
  const { home, actor } = context;
  if (actor.agent)
    throw new BehestError("denied", "An agent cannot delete from the log.", { suggestion: "Ask the user to." });
  if (olderThan === undefined && keep === undefined) {
    throw new BehestError("invalid_argument", "Say which jobs to delete.", {
      suggestion: "Give --older-than 30d, --keep 1000, or both.",
    });
  }
  const running = [...eachJob(home.db, toQuery(context, { status: "running" }))];
  const rows = prunableJobs(home.db, olderThan === undefined ? "9" : moment(olderThan), keep ?? 0);
  if (dryRun) return { pruned: rows.length, freed_bytes: 0, dry_run: true };
  const before = Math.min(Date.now(), ...running.map(({ started_at }) => Date.parse(started_at)));
  return { pruned: deleteJobs(home.db, rows), freed_bytes: sweepBlobs(home, before), dry_run: false };
}

/** A capability's latest attempts, newest first. */
export function calls(
  context: Context,
  capability: string,
  options: { status?: StepStatus; limit?: number } = {},
): PastCall[] {
  const { status, limit = 20 } = options;
  const found: PastCall[] = [];
  for (const row of eachJob(context.home.db, toQuery(context, { capability }))) {
    for (const call of callsOf(context.home.db, row).reverse()) {
      if (call.use === capability && call.status === (status ?? call.status) && found.push(call) >= limit) return found;
    }
  }
  return found;
}
