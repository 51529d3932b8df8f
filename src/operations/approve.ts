import { pathFrom } from "../builtins/files/inspect.ts";
import { changedSince } from "../builtins/preview/index.ts";
import { BehestError, messageOf } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import type { Session } from "../drivers/session.ts";
import { currentRow, replay } from "../engine/history.ts";
import type { JobObserver } from "../engine/launch.ts";
import { realPath } from "../home/paths.ts";
import type { Job } from "../plan/job.ts";
import { settleReview } from "../policy/gate.ts";
import { readJobSnapshot } from "../store/job-snapshots.ts";
import type { JobRow } from "../store/jobs.ts";
import { readPlan } from "../store/plans.ts";
import type { Context } from "./context.ts";
import { startOnEngine } from "./engines.ts";
import { shownJob } from "./find-jobs.ts";
import { noteStartedJob } from "./launch.ts";
import { prepareToContinue } from "./resume.ts";
import type { JobsInputs } from "./table/jobs.ts";

const PATHS_NAMED = 5;

function notWaitingError({ id, status }: JobRow): BehestError {
  return new BehestError("invalid_argument", `Job ${id} is not waiting for approval: its status is ${status}.`, {
    suggestion: `See \`behest jobs show ${id}\`.`,
  });
}

function unseenWaitError(job: Job): BehestError {
  return new BehestError("approval_required", `Job ${job.id} now waits before other calls than those that you saw.`, {
    suggestion: `See them with \`behest jobs show ${job.id}\`, and approve it again.`,
    data: { job },
  });
}

function changedError(job: Job, changed: string[]): BehestError {
  const more = changed.length > PATHS_NAMED ? ` and ${plural(changed.length - PATHS_NAMED, "other")}` : "";
  const paths = changed.slice(0, PATHS_NAMED).join(", ") + more;
  return new BehestError("validation_error", `Nothing ran: ${paths} changed after the preview.`, {
    suggestion: `The job still waits. End it with \`behest jobs cancel ${job.id}\`, and preview the plan again.`,
    data: { job, changed },
  });
}

/** Continues a waiting job from its stored outputs. If this throws, the job waits as it did. */
export async function approveJob(context: Context, row: JobRow, input: JobsInputs["approve"] & JobObserver) {
  const { home, actor } = context;
  if (row.status !== "waiting") throw notWaitingError(row);
  const snapshot = readJobSnapshot(home.db, row.seq);
  const plan = readPlan(home.db, row.plan_id);
  const state = replay(home, row, plan);
  const { job } = state;
  /** Another approver may have been quicker, and then the files have changed because the job has changed them. */
  const refuseIfTaken = () => {
    const latest = currentRow(home, row.id);
    if (latest.events === row.events) return;
    throw latest.status === "waiting" ? unseenWaitError(replay(home, latest, plan).job) : notWaitingError(latest);
  };
  refuseIfTaken();
  if (!snapshot) throw new BehestError("internal_error", `Job ${job.id} has lost the record of its files.`);
  if (input.seen !== undefined && input.seen !== job.wait) throw unseenWaitError((await shownJob(context, job)).job);

  const { launch, ...restored } = prepareToContinue(context, { row, plan, state }, { ...input, preview: true });
  const checkFiles = async (session: Session) => {
    const changed = await changedSince(snapshot, session);
    refuseIfTaken();
    if (changed.length === 0) return;
    const folder = realPath(job.cwd);
    const paths = changed.map((path) => session.secrets.redact(pathFrom(folder, path)));
    throw changedError((await shownJob(context, job)).job, paths);
  };

  const approval = { yes: input.yes === true, checkFiles };
  const resumption = { row, state, actor, approval, retry: [], skip: [], again: [], notices: restored.notices };
  const isFirstApproval = job.approved_by === undefined;
  const { done } = await startOnEngine(restored.home, { ...launch, approved_by: actor.name }, input, resumption);
  noteStartedJob(context, job.id);
  try {
    const handOver = state.approvals?.previewedBy !== undefined;
    if (isFirstApproval && job.actor.agent) settleReview(home.db, job, actor.name, { handOver });
  } catch (error) {
    // The job is running already, so this must not end the command.
    home.notify(`Plan ${plan.id} is still listed as waiting: ${messageOf(error)}`);
  }
  return done;
}
