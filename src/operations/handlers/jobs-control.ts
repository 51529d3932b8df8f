import { BehestError } from "../../core/errors.ts";
import { replay, streamEvents } from "../../engine/history.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { resolveDecisions } from "../../engine/resume.ts";
import type { Job } from "../../plan/job.ts";
import { requirePersonToSettle } from "../../policy/ownership.ts";
import { type JobRow, readEvents, requestCancel } from "../../store/jobs.ts";
import { readPlan } from "../../store/plans.ts";
import { mirrorJob } from "../../temporal/index.ts";
import { type Context, noteAsLast } from "../context.ts";
import { findJobRow, sessionOf, shownJob, stateOf } from "../find-jobs.ts";
import type { JobsInputs } from "../table/jobs.ts";

const CANCEL_WAIT_MS = 20_000;

function requireResumable({ id, status, plan_id }: JobRow): void {
  if (status !== "running" && status !== "succeeded") return;
  const [reason, next] =
    status === "running" ? ["is still running", `jobs watch ${id}`] : ["has succeeded", `execute ${plan_id}`];
  throw new BehestError("invalid_argument", `Job ${id} ${reason}, so there is nothing to resume.`, {
    suggestion: `Run \`behest ${next}\`.`,
  });
}

export async function resume(context: Context, input: JobsInputs["resume"] & JobObserver): Promise<{ job: Job }> {
  const { home, actor } = context;
  const { id, retry = [], skip = [], concurrency } = input;
  const row = await findJobRow(context, id);
  requireResumable(row);
  if (retry.length + skip.length > 0) requirePersonToSettle(context, row.id);

  const plan = readPlan(home.db, row.plan_id);
  const state = replay(home, row, plan);
  const { cwd, engine, actor: starter } = state.job;
  const decisions = resolveDecisions(state, { retry, skip });
  const inputs = (await sessionOf(context, state.job)).secrets.unmask(state.job.inputs);
  // Loaded here, so that the commands which only read jobs are spared the gate.
  const [{ prepareLaunch }, { startOnEngine }] = await Promise.all([import("../launch.ts"), import("../engines.ts")]);

  // A person who resumes a job approves the rest of it, but an agent's job stays within the folder that it ran in.
  const root = starter.agent && !actor.agent ? cwd : context.root;
  const launch = prepareLaunch({ ...context, root }, plan, { inputs, cwd, engine, concurrency, yes: true });
  const resumption = { row, state, actor, ...decisions };
  const { done } = await startOnEngine(home, { ...launch, id: row.id, actor: starter }, input, resumption);
  noteAsLast(context, "job", row.id);
  return done;
}

/** Asks a job to stop, in this process or any other, and waits until it has. */
export async function cancel(context: Context, { id }: JobsInputs["cancel"]): Promise<{ job: Job }> {
  const row = await findJobRow(context, id);
  requestCancel(context.home.db, row.id);
  const untilItEnds = { after: row.events, follow: true, signal: AbortSignal.timeout(CANCEL_WAIT_MS) };
  for await (const _ of streamEvents(context.home, row.id, untilItEnds, mirrorJob));
  return shownJob(context, stateOf(context, await findJobRow(context, row.id)).job);
}

export async function rollback(context: Context, { id }: JobsInputs["rollback"]) {
  const { home } = context;
  const row = await findJobRow(context, id);
  if (row.status === "running") {
    throw new BehestError("invalid_argument", `Job ${row.id} is still running.`, {
      suggestion: `Run \`behest jobs cancel ${row.id}\` first.`,
    });
  }
  const [{ rollbackOf }, { checkAndMask }, { storeAndShow }] = await Promise.all([
    import("../../engine/rollback.ts"),
    import("../checked-plan.ts"),
    import("../shown-plan.ts"),
  ]);
  const plan = readPlan(home.db, row.plan_id);
  const events = readEvents(home.db, row);
  const state = replay(home, row, plan, events);
  const { definition, remaining } = rollbackOf(await sessionOf(context, state.job), plan, state, events);
  if (definition.steps.length === 0) {
    throw new BehestError("validation_error", `No step that job ${row.id} finished names an undo.`, {
      suggestion: "Give a step `undo: { use, with }` to make it reversible.",
      data: { remaining },
    });
  }
  const provenance = { planner: "rollback", parent: plan.id } as const;
  const undoing = checkAndMask({ ...context, cwd: row.cwd }, definition, { provenance });
  return { ...storeAndShow(context, undoing), remaining };
}
