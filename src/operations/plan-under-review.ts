// What a person who decides on a stored plan should know, beyond its verdict.

import { rootOfAgent, verdictOn } from "../policy/verdict.ts";
import { type HistoryEntry, readPlan, reviewHistory, type StoredPlan } from "../store/plans.ts";
import type { Context } from "./context.ts";
import { revisionOf } from "./decide-once.ts";
import type { OfferedSchedule } from "./schedules/offer.ts";
import { type PlanWithVerdict, withVerdict } from "./shown-plan.ts";

export interface PlanUnderReview extends PlanWithVerdict {
  /** Give it as `seen`, so that a decision applies only to the plan's review and jobs as they are now. */
  revision: string;
  /** The reviews of this plan and of the same one that its author sent at other times, oldest first. */
  history: HistoryEntry[];
  /** Why the agent whose plan it is could not run it, though the person who looks at it could. */
  denied_to_agent?: string[];
  /** Those of the stale capabilities that are switched off. */
  switched_off?: string[];
  /** The schedule that it was asked for with, as in "every weekday at 9". It is only offered. */
  schedule?: OfferedSchedule;
}

function whyDeniedToAgent(context: Context, { plan, verdict, stale }: PlanWithVerdict): string[] | undefined {
  if (!plan.actor.agent || context.actor.agent || verdict.action === "deny" || stale) return undefined;
  const forAgent = verdictOn({ ...context, actor: plan.actor, root: rootOfAgent(plan, context.root) }, plan);
  return forAgent.action === "deny" ? forAgent.reasons : undefined;
}

export function underReview(context: Context, { id }: StoredPlan): PlanUnderReview {
  // The revision is taken before the review is read, so that it never stands for a later state than the one shown.
  const revision = revisionOf(context, id);
  const shown = withVerdict(context, readPlan(context.home.db, id));
  const switchedOff = shown.stale?.filter((capability) => !context.catalog.isEnabled(capability));
  return {
    ...shown,
    revision,
    history: reviewHistory(context.home.db, shown.plan),
    denied_to_agent: whyDeniedToAgent(context, shown),
    switched_off: switchedOff?.length ? switchedOff : undefined,
  };
}
