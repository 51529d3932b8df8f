// What a reverse plan needs before it starts or goes on, beyond what every plan does.
import { UndoStore } from "../builtins/undo/store.ts";
import { BehestError } from "../core/errors.ts";
import { currentRow, replay } from "../engine/history.ts";
import { restoreEnvironment } from "../engine/job-environment.ts";
import { undoJobsOf, undosMade } from "../engine/written-undos.ts";
import type { Home } from "../home/home.ts";
import { type JobRow, readJobRow } from "../store/jobs.ts";
import { readPlan, type StoredPlan } from "../store/plans.ts";
import { capabilitiesOf } from "./checked-plan.ts";
import type { Context } from "./context.ts";

/** The job that a reverse plan takes back, unless that has been pruned. */
function jobUndoneBy(home: Home, { undoes_job: id = "" }: StoredPlan): JobRow | undefined {
  return readJobRow(home.db, id) && currentRow(home, id);
}

/** Throws if another job has made one of a reverse plan's steps already. `ownJob` is the job that is to go on. */
export function refuseRepeatedUndo({ home }: Context, plan: StoredPlan, ownJob?: string): void {
  const row = jobUndoneBy(home, plan);
  if (!row) return;
  const made = undosMade(home, new UndoStore(home), row, ownJob);
  // Steps for recorded changes pass over what is undone, so only the written ones would do harm.
  const written = plan.steps.filter(({ use }) => !use?.startsWith("undo."));
  const byStep = written.flatMap(({ description = "" }) => made.get(description)?.job ?? []);
  const byPlan = undoJobsOf(home, row).find(
    (undo) => undo.row.id !== ownJob && undo.plan.id === plan.id && undo.row.status === "succeeded",
  );
  const earlier = byStep[0] ?? byPlan?.row.id;
  if (!earlier) return;
  throw new BehestError("validation_error", `Job ${earlier} has already undone job ${row.id}, or a part of it.`, {
    suggestion: `\`behest undo ${row.id}\` makes a plan of whatever is left.`,
  });
}

/**
 * The context in which a new job of a reverse plan starts. Written `undo` calls get the variables of the job that they
 * take back, so that what went to staging is not taken back from production.
 */
export function contextForUndo(context: Context, plan: StoredPlan, engine = "local"): Context {
  const { home } = context;
  if (engine !== "local" && plan.steps.some(({ use }) => use?.startsWith("undo."))) {
    throw new BehestError("invalid_argument", "Undo is for the local engine, and Temporal cannot run it.", {
      suggestion: "Leave out --engine.",
    });
  }
  refuseRepeatedUndo(context, plan);
  const row = jobUndoneBy(home, plan);
  if (!row || plan.steps.every(({ use }) => use?.startsWith("undo."))) return context;
  const { job } = replay(home, row, readPlan(home.db, row.plan_id));
  const restored = restoreEnvironment(home, row, job, { plan, capabilities: capabilitiesOf(context, plan) });
  for (const notice of restored.notices) home.notify(notice);
  return { ...context, home: restored.home };
}
