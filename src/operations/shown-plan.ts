import type { Capability } from "../plan/capability.ts";
import type { Plan } from "../plan/plan.ts";
import { allSteps } from "../plan/step.ts";
import { unsetSecrets } from "../plan/unset-secrets.ts";
import { readsOnlyLocally } from "../policy/preview-rules.ts";
import type { Verdict } from "../policy/rules.ts";
import { pendingJob, verdictOn } from "../policy/verdict.ts";
import { insertPlan, type StoredPlan } from "../store/plans.ts";
import { staleCapabilities } from "./checked-plan.ts";
import { type Context, noteAsLast } from "./context.ts";

/** A plan as it is shown for review. */
export interface PlanWithVerdict {
  plan: StoredPlan;
  verdict: Verdict;
  /** The capabilities that have changed since it was checked, if any. */
  stale?: string[];
  /** The programs that it needs and this machine lacks, if any. */
  missing?: NonNullable<Capability["requires"]>[];
  /** The secrets that its calls need and that are not set, if any. */
  unset_secrets?: string[];
  /**
   * Present if it changes something and can be previewed. It is `automatic` if all its reads are bundled ones inside the
   * working folder, so that a review may start the preview unasked, with `localReads`.
   */
  preview?: "automatic" | "on_request";
}

function missingPrograms({ catalog }: Context, { hashes }: Plan) {
  const lacking = Object.keys(hashes).flatMap((id) => {
    const capability = catalog.get(id);
    return capability?.requires && !catalog.isAvailable(capability) ? [capability.requires] : [];
  });
  return [...new Map(lacking.map((needed) => [needed.program, needed])).values()];
}

function previewOf(context: Context, plan: StoredPlan): PlanWithVerdict["preview"] {
  const job = pendingJob(context, plan);
  // A review must not start to wait, or to ask, before the person has chosen anything.
  const waits = allSteps(plan).some(({ wait, approve, until }) => wait ?? approve ?? until);
  return job && !waits && readsOnlyLocally(job, plan.cwd) ? "automatic" : "on_request";
}

/** A plan with all that a reviewer should know of it. It becomes what `last` means. */
export function withVerdict(context: Context, plan: StoredPlan): PlanWithVerdict {
  noteAsLast(context, "plan", plan.id);
  const stale = staleCapabilities(context, plan);
  const missing = missingPrograms(context, plan);
  const capabilities = Object.keys(plan.hashes).flatMap((id) => context.catalog.get(id) ?? []);
  const unset = unsetSecrets(capabilities, (name) => context.home.variable(name));
  const verdict = verdictOn(context, plan);
  const canPreview = plan.effect !== "read" && verdict.action !== "deny" && stale.length === 0;
  return {
    plan,
    verdict,
    ...(stale.length > 0 && { stale }),
    ...(missing.length > 0 && { missing }),
    ...(unset.length > 0 && { unset_secrets: unset }),
    ...(canPreview && { preview: previewOf(context, plan) }),
  };
}

export function storeAndShow(context: Context, plan: StoredPlan): PlanWithVerdict {
  insertPlan(context.home.db, plan);
  return withVerdict(context, plan);
}
