import { clearAbandonedDrafts } from "../builtins/files/drafts.ts";
import { BehestError } from "../core/errors.ts";
import { replay } from "../engine/history.ts";
import { restoreEnvironment } from "../engine/job-environment.ts";
import type { JobObserver } from "../engine/launch.ts";
import { resolveDecisions, stepsGoneWrong } from "../engine/resume.ts";
import { stepsToRunAgain } from "../engine/run-again.ts";
import type { Job } from "../plan/job.ts";
import { requirePersonToSettle } from "../policy/ownership.ts";
import { Secrets } from "../secrets/secrets.ts";
import { rollbacksOf } from "../store/job-rollbacks.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan } from "../store/plans.ts";
import { capabilitiesOf } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { startOnEngine } from "./engines.ts";
import { stateOf } from "./find-jobs.ts";
import { noteStartedJob, prepareLaunch } from "./launch.ts";
import type { JobsInputs } from "./table/jobs.ts";

const cannotResume = (message: string, suggestion: string) =>
  new BehestError("invalid_argument", message, { suggestion });

function startAfresh({ plan_id, cwd }: Job, planFolder: string): string {
  const folder = cwd === planFolder ? "" : ` in ${cwd}, with --cwd`;
  return `To start a new job, run \`behest execute ${plan_id}\`${folder}.`;
}

/** A job's stored outputs describe a world that its rollback has changed, even one that got only part of the way. */
function refuseRolledBack(context: Context, row: JobRow, advice: string): void {
  for (const rollback of rollbacksOf(context.home.db, row)) {
    const { steps } = stateOf(context, rollback).job;
    const hasActed = steps.some(({ status }) => status === "succeeded" || status === "unknown");
    if (!hasActed && rollback.status !== "running") continue;
    throw cannotResume(`Job ${row.id} was rolled back by job ${rollback.id}, so it cannot be resumed.`, advice);
  }
}

/** Goes on with a job that has ended, with the concurrency, time zone and environment that it had. */
export async function resumeJob(context: Context, row: JobRow, input: JobsInputs["resume"] & JobObserver) {
  const { actor } = context;
  const { id, status } = row;
  const { retry = [], skip = [] } = input;
  if (status === "running") {
    throw cannotResume(
      `Job ${id} is still running, so there is nothing to resume.`,
      `Run \`behest jobs watch ${id}\`.`,
    );
  }
  // A step that was killed while it wrote a file has left a draft beside that file.
  clearAbandonedDrafts(context.home);
  const plan = readPlan(context.home.db, row.plan_id);
  const state = replay(context.home, row, plan);
  const { job } = state;
  refuseRolledBack(context, row, startAfresh(job, plan.cwd));
  if (status === "succeeded" && retry.length === 0) {
    const [handled] = stepsGoneWrong(job.steps);
    const howToRetry = handled ? `To run a failed step again, add --retry '${handled.id}'. ` : "";
    throw cannotResume(
      `Job ${id} has succeeded, so there is nothing to resume.`,
      howToRetry + startAfresh(job, plan.cwd),
    );
  }
  if (retry.length + skip.length > 0) requirePersonToSettle(context, id);

  const decisions = resolveDecisions(state, { retry, skip });
  const { again, notices } = stepsToRunAgain(state, decisions.retry);
  const restored = restoreEnvironment(context.home, row, job, { plan, capabilities: capabilitiesOf(context, plan) });
  const { home } = restored;
  const { cwd, engine, actor: starter, zone = "UTC" } = job;
  const inputs = new Secrets(home).unmask(job.inputs);
  const concurrency = input.concurrency ?? job.concurrency;

  // A person who resumes a job approves the rest of it, but an agent's job stays within the folder that it ran in.
  const root = starter.agent && !actor.agent ? cwd : context.root;
  const launch = prepareLaunch({ ...context, home, root }, plan, { inputs, cwd, engine, concurrency, yes: true });
  const resumption = { row, state, actor, ...decisions, again, notices: [...notices, ...restored.notices] };
  const { done } = await startOnEngine(home, { ...launch, id, actor: starter, zone }, input, resumption);
  noteStartedJob(context, id);
  return done;
}
