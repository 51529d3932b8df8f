import { clearAbandonedDrafts } from "../../builtins/files/drafts.ts";
import { blockedError, listReasons, type Remainder } from "../../builtins/undo/selection.ts";
import { UndoStore } from "../../builtins/undo/store.ts";
import { BehestError } from "../../core/errors.ts";
import { Session } from "../../drivers/session.ts";
import { currentRow, replay } from "../../engine/history.ts";
import { type Rollback, rollbackOf } from "../../engine/reverse-plan.ts";
import { undoJobsOf } from "../../engine/written-undos.ts";
import { realPath } from "../../home/paths.ts";
import type { JobSummary } from "../../plan/job.ts";
import type { FileChange } from "../../plan/preview.ts";
import { listedAgent } from "../../policy/ownership.ts";
import { type JobRow, summaryOf } from "../../store/jobs.ts";
import { eachJob } from "../../store/jobs-queries.ts";
import { readPlan } from "../../store/plans.ts";
import { checkAndMask } from "../checked-plan.ts";
import type { Context } from "../context.ts";
import { findJobRow } from "../find-jobs.ts";
import { contextOfPlan } from "../plan-context.ts";
import { type PlanWithVerdict, storeAndShow } from "../shown-plan.ts";
import type { UndoInputs } from "../table/undo.ts";

/** The plan keeps this many of the steps that it leaves, for whoever reviews it later. */
const REMAINDERS_STORED = 100;

export interface UndoPlan extends PlanWithVerdict {
  /** The job that the plan takes back. */
  undoes: JobSummary;
  changes: FileChange[];
  /** What the plan does not take back. */
  remaining: Remainder[];
}

interface Candidate extends Rollback {
  row: JobRow;
  session: Session;
}

export async function plan(context: Context, { id, partial }: UndoInputs["plan"]): Promise<UndoPlan> {
  const store = new UndoStore(context.home);
  // A draft that a killed process left would pass for later work.
  clearAbandonedDrafts(context.home);
  const candidate =
    id === undefined ? await lastChange(context, store) : await examine(context, store, await findJobRow(context, id));
  const { row, session, definition, changes } = candidate;
  if (row.status === "running" || row.status === "waiting") {
    throw new BehestError("invalid_argument", `Job ${row.id} is still ${row.status}.`, {
      suggestion: `Run \`behest jobs cancel ${row.id}\` first.`,
    });
  }
  // The reasons name files, and a name can hold a secret.
  const blocked = session.secrets.mask(candidate.blocked);
  const remaining = [...session.secrets.mask(candidate.remaining), ...blocked];
  const hasSteps = definition.steps.length > 0;
  if (blocked.length > 0 && !(partial && hasSteps)) throw blockedError(row.id, blocked, hasSteps);
  if (!hasSteps) throw nothingToUndo(context, { ...candidate, remaining });

  const first = remaining.slice(0, REMAINDERS_STORED).map(({ step, reason }) => ({ step, reason }));
  const not_undone = remaining.length > 0 ? { count: remaining.length, first } : undefined;
  const provenance = { planner: "rollback", parent: row.plan_id, undoes_job: row.id, not_undone } as const;
  const ofJob = await contextOfPlan(context, readPlan(context.home.db, row.plan_id));
  const reverse = checkAndMask({ ...ofJob, cwd: row.cwd }, definition, { provenance, secrets: session.secrets });
  const shown = storeAndShow(ofJob, reverse);
  return { ...shown, undoes: summaryOf(row), changes: session.secrets.mask(changes), remaining };
}

/** A job's reverse plan, within the caller's limits. */
async function examine(context: Context, store: UndoStore, row: JobRow): Promise<Candidate> {
  const { home, actor, root } = context;
  const plan = readPlan(home.db, row.plan_id);
  const { catalog } = await contextOfPlan(context, plan);
  const session = new Session({ home, cwd: row.cwd, actor, root });
  try {
    const rollback = await rollbackOf(session, store, catalog.get, { row, plan, state: replay(home, row, plan) });
    return { ...rollback, row, session };
  } finally {
    await session.close();
  }
}

/**
 * The last job in the caller's folder that changed something, and is neither an undo nor undone. That may be one that
 * cannot be undone: passing over it would take back a job that the caller did not mean.
 */
async function lastChange(context: Context, store: UndoStore): Promise<Candidate> {
  const { home, actor, cwd } = context;
  const folders = [cwd, realPath(cwd)];
  for (const listed of eachJob(home.db, { agent: listedAgent(actor) })) {
    if (!folders.includes(listed.cwd)) continue;
    const { planner, effect } = readPlan(home.db, listed.plan_id);
    const hasRecords = () => store.journal(listed.id).entries.length > 0;
    if (planner === "rollback" || (effect === "read" && !hasRecords())) continue;
    const candidate = await examine(context, store, currentRow(home, listed.id));
    const { row, definition, blocked, remaining, wasUndone } = candidate;
    if (!actor.agent) refuseAgentsCalls(candidate);
    if (definition.steps.length > 0) return candidate;
    // What a finished undo left, because it was blocked or could not be undone, does not hold up the jobs before it.
    const isSettled = wasUndone && undoJobsOf(home, row).at(-1)?.row.status === "succeeded";
    if (blocked.length > 0 ? !isSettled : remaining.length > 0 && !wasUndone) return candidate;
  }
  throw new BehestError("resource_not_found", "There is nothing to undo in this folder.", {
    suggestion: "To undo another job, or to take an undo back, give its id: see `behest jobs list`.",
  });
}

/** With `--yes`, a person who means a job of their own would run whatever an agent wrote as its `undo`, unseen. */
function refuseAgentsCalls({ row, definition }: Candidate): void {
  const { actor } = summaryOf(row);
  if (!actor.agent || definition.steps.every(({ use }) => use?.startsWith("undo."))) return;
  const message = `The last job here, ${row.id}, is the agent ${actor.name}'s, and has \`undo\` calls that it wrote.`;
  throw new BehestError("invalid_argument", message, {
    suggestion: `Name the job that you mean, as in \`behest undo ${row.id}\`.`,
  });
}

function nothingToUndo({ home }: Context, { row, remaining, wasUndone }: Candidate): BehestError {
  const data = { remaining };
  if (wasUndone) {
    const undoJob = undoJobsOf(home, row).at(-1)?.row.id;
    return new BehestError("validation_error", `Job ${row.id} is already undone.`, {
      suggestion: undoJob ? `To make its changes again: \`behest undo ${undoJob}\`` : "See `behest jobs list`.",
      data,
    });
  }
  if (remaining.length === 0) {
    return new BehestError("validation_error", `Job ${row.id} changed nothing, so there is nothing to undo.`, { data });
  }
  // The one step of a command has an id that the user never wrote.
  const [first, ...others] = readPlan(home.db, row.plan_id).steps;
  const command = others.length === 0 && first?.id === "call" ? first.use : undefined;
  const nameOf = (step: string) => (step === "call" && command) || step;
  const reasons = remaining.map(({ step, reason }) => ({ step, reason: `${nameOf(step)}, as ${reason}` }));
  return new BehestError("validation_error", `Job ${row.id} cannot be undone: ${listReasons(reasons)}.`, {
    suggestion:
      "To undo an earlier job, give its id. A step that runs a program or sends a request needs `undo: { use, with }`.",
    data,
  });
}
