// A decision on a plan (to approve, reject or run it) can name the revision that it was made on. It then applies only
// to that revision, and only once, however often the request is sent.

import { hash } from "node:crypto";
import { BehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import type { Review } from "../plan/plan.ts";
import { listedAgent } from "../policy/ownership.ts";
import { findJobs } from "../store/jobs-queries.ts";
import { readMemo, writeMemo } from "../store/memos.ts";
import { findReview } from "../store/plans.ts";
import type { Context } from "./context.ts";

/** Counts the decisions on a plan. A job enters the log only a moment after the decision to run it. */
const decisionsMemo = (planId: string): string => `decisions on ${planId}`;

function stateOfPlan({ home: { db }, actor }: Context, planId: string) {
  const review = findReview(db, planId);
  const [job] = findJobs(db, { plan: planId, agent: listedAgent(actor) }, 1);
  const decisions = readMemo<number>(db, decisionsMemo(planId)) ?? 0;
  const revision = hash("sha256", toJson([review?.status, review?.at, job?.id, decisions])).slice(0, 16);
  return { review, job, decisions, revision };
}

/** A text that changes whenever the plan is reviewed or run. */
export const revisionOf = (context: Context, planId: string): string => stateOfPlan(context, planId).revision;

const REVIEWED: Record<Review["status"], string> = {
  waiting: "has asked for approval",
  approved: "has approved it",
  used: "has let it run",
  rejected: "has rejected it",
};

function changedError(planId: string, { review, job }: ReturnType<typeof stateOfPlan>): BehestError {
  const hasJustRun = job !== undefined && (!review || review.status === "used" || job.started_at >= review.at);
  const byReview = review ? `${review.by} ${REVIEWED[review.status]}` : "another decision has been made";
  const change = hasJustRun ? `job ${job.id} of it has started` : byReview;
  return new BehestError("validation_error", `Nothing was done: since you saw this plan, ${change}.`, {
    suggestion: `See it as it is now with \`behest plans show ${planId}\`, and decide again.`,
    data: { started_job: hasJustRun ? job.id : undefined },
  });
}

/** Carries out a decision, unless the plan has been reviewed or run since the revision `seen`. */
export function decideOnce<T>(context: Context, planId: string, seen: string | undefined, decide: () => T): T {
  if (seen === undefined) return decide();
  const { db } = context.home;
  const decisionsBefore = db.transaction(() => {
    const state = stateOfPlan(context, planId);
    if (state.revision !== seen) throw changedError(planId, state);
    writeMemo(db, decisionsMemo(planId), state.decisions + 1);
    return state.decisions;
  });
  try {
    return decide();
  } catch (error) {
    // A decision that was refused has not been made, and can be tried again.
    writeMemo(db, decisionsMemo(planId), decisionsBefore);
    throw error;
  }
}
