// `plans approve` at a terminal, for a plan that an agent has left waiting.

import { BehestError } from "../core/errors.ts";
import type { Fields } from "../core/value.ts";
import type { Job } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import { reviewPlan } from "./review.ts";
import { showPlan } from "./views/plan.ts";
import { say } from "./views/text.ts";

const APPROVE = { value: "approve", label: "Approve", hint: "the agent runs it, on things as they are then" } as const;

/** Gives the job if the person ran the plan, and nothing if the plan is to be approved for the agent to run. */
export async function reviewRequest(
  cli: Cli,
  id: string,
  terms: { inputs: Fields; cwd?: string },
): Promise<Job | undefined> {
  const shown = await cli.behest.plans.show(id);
  const { plan, preview } = shown;
  if (plan.review?.status !== "waiting" || !preview) return undefined;
  say(showPlan(shown));
  const reviewed = await reviewPlan(cli, {
    shown,
    start: (chosen) => cli.behest.execute(plan.id, { ...chosen, ...terms }),
    others: [APPROVE],
    isAgentsRequest: true,
  });
  if ("job" in reviewed) return reviewed.job;
  if (reviewed.choice === "approve") return undefined;
  throw new BehestError("cancelled", "Nothing was changed, and the plan still waits.", {
    suggestion: `To turn it down: behest plans reject ${plan.id}`,
  });
}
