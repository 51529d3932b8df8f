// The rollback that a handler asks for with `undo.job`. It is the reverse plan of `behest undo`, run as a job of its own.

import { clearAbandonedDrafts } from "../builtins/files/drafts.ts";
import { listReasons } from "../builtins/undo/selection.ts";
import { UndoStore } from "../builtins/undo/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { BehestError } from "../core/errors.ts";
import { type Fields, own } from "../core/value.ts";
import { currentRow } from "../engine/history.ts";
import type { Engine, Launch, RollbackRequest } from "../engine/launch.ts";
import { rollbackOf } from "../engine/reverse-plan.ts";
import { isRolledBackBy } from "../engine/run-handlers-again.ts";
import type { RollbackResult } from "../plan/job.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import { roleOf } from "../policy/roles.ts";
import { judgeByRules, refuseDenied } from "../policy/verdict.ts";
import { alreadyMasked } from "../secrets/masked.ts";
import { newId } from "../store/ids.ts";
import { checkAndMask } from "./checked-plan.ts";

export async function rollBack(engine: Engine, launch: Launch, request: RollbackRequest): Promise<RollbackResult> {
  const { session, state, step, log } = request;
  const { home } = session;
  // A draft that a killed process left would pass for later work.
  clearAbandonedDrafts(home);
  const covers = (path: string) => isRolledBackBy(state, step, path);
  const job = { row: currentRow(home, launch.id), plan: launch.plan, state, covers };
  const reverse = await rollbackOf(session, new UndoStore(home), (id) => own(launch.capabilities, id), job);
  const { definition, takenBack, remaining, blocked, inDoubt } = reverse;
  const id = definition.steps.length > 0 ? await runReverse(engine, launch, definition, request) : null;

  // Nobody is there to decide, so all that can be taken back is, and only then does the step fail for the rest.
  const unsettled = [...blocked, ...inDoubt];
  if (unsettled.length > 0) {
    throw new BehestError("validation_error", `The rollback is not complete: ${listReasons(unsettled)}.`, {
      suggestion: `Once that is out of the way, \`behest undo ${launch.id}\` takes back the rest.`,
    });
  }
  for (const { step, reason } of remaining) log("notice", `The rollback leaves step ${step}: ${reason}.`);
  return { job: id, taken_back: takenBack, remaining };
}

/** The job's own approval covered these calls, as its plan showed them. They use the capabilities that it was checked with. */
async function runReverse(engine: Engine, launch: Launch, definition: PlanDefinition, request: RollbackRequest) {
  const { session, signal, log } = request;
  const { home, secrets } = session;
  const { capabilities, actor, cwd, root } = launch;
  const catalog = { get: (id: string) => own(capabilities, id), ids: () => Object.keys(capabilities) } as Catalog;
  const context = { home, catalog, actor, role: roleOf(actor), cwd, root };
  const provenance = { planner: "rollback", parent: launch.plan.id, undoes_job: launch.id, by_handler: true } as const;
  const plan = checkAndMask(context, definition, { provenance, secrets });
  refuseDenied(plan, judgeByRules(context, plan));

  const reversal = { ...launch, id: newId(), plan, inputs: alreadyMasked<Fields>({}), preview: undefined };
  const started = await engine.start(home, reversal, { signal });
  log("note", `Job ${started.id} is rolling this one back.\n`);
  const { job } = await started.done;
  if (job.status === "succeeded") return job.id;
  throw new BehestError(
    "validation_error",
    `The rollback, job ${job.id}, did not succeed. ${job.error?.message ?? ""}`.trim(),
    {
      suggestion: `See \`behest jobs show ${job.id}\`. \`behest undo ${launch.id}\` takes back the rest.`,
    },
  );
}
