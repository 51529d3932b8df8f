import type { Fields } from "../core/value.ts";
import type { Job } from "../plan/job.ts";
import { definitionOf } from "../plan/plan.ts";
import { Secrets } from "../secrets/secrets.ts";
import { checkAndMask, findPlan } from "./checked-plan.ts";
import type { Context } from "./context.ts";
import { contextOfPlan } from "./plan-context.ts";
import { type PlanWithVerdict, storeAndShow, withVerdict } from "./shown-plan.ts";

/** A job's plan, ready to run again in the job's folder. `given` replaces the plan's own values for those inputs. */
export async function planToReplay(caller: Context, job: Job, given: Fields = {}): Promise<PlanWithVerdict> {
  const stored = findPlan(caller, job.plan_id, { toRun: true });
  const context = await contextOfPlan(caller, stored);
  if (job.cwd === stored.cwd && Object.keys(given).length === 0) return withVerdict(context, stored);

  const parent = new Secrets(context.home).unmask(stored);
  const { request, model, doubts, from_project, undoes_job, piped, values } = parent;
  const planner = parent.planner === "direct" ? "author" : parent.planner;
  const plan = checkAndMask({ ...context, cwd: job.cwd }, definitionOf(parent), {
    inputs: { ...values, ...given },
    piped,
    provenance: { planner, request, model, doubts, from_project, undoes_job, parent: parent.id },
  });
  return storeAndShow(context, plan);
}
