// What happens when the gate asks for approval: a person sees the whole plan and, at a terminal, is asked.

import { BehestError } from "../core/errors.ts";
import type { PlanWithVerdict } from "../operations/shown-plan.ts";
import type { Job } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import type { StartJob } from "./review.ts";
import { runAndAsk } from "./run-and-ask.ts";
import { interruptibly, type RunFlags } from "./run-job.ts";
import { say } from "./views/text.ts";

/** Shows the plan that an error holds for approval. Any other error is thrown again. */
async function showHeldPlan(cli: Cli, error: unknown): Promise<PlanWithVerdict> {
  const isHeld = error instanceof BehestError && error.type === "approval_required";
  const shown = isHeld ? (error.data as Partial<PlanWithVerdict> | undefined) : undefined;
  if (!shown?.verdict || !cli.human) throw error;
  say((await import("./views/plan.ts")).showPlan(shown as PlanWithVerdict));
  return shown as PlanWithVerdict;
}

const declined = (shown: PlanWithVerdict) => new BehestError("cancelled", "Nothing was changed.", { data: shown });

/** Tries work that cannot be previewed, and tries it again with approval if the person gives that. */
export async function withApproval<T>(
  cli: Cli,
  yes: boolean | undefined,
  attempt: (yes: boolean) => Promise<T>,
  label = "Run",
): Promise<T> {
  try {
    return await attempt(yes ?? false);
  } catch (error) {
    const shown = await showHeldPlan(cli, error);
    if (!cli.interactive) throw error;
    const { choose } = await import("./menu.ts");
    const choice = await interruptibly((signal) => choose([{ value: "run", label }], "cancel", signal));
    if (choice === "run") return attempt(true);
    throw declined(shown);
  }
}

interface ApprovalFlags extends RunFlags {
  /** Only a job on this machine, in the foreground, can be previewed and then continued. */
  cannotPreview?: boolean;
}

/** Tries a job, and if it needs approval has the person review it with its preview. */
export async function runWithApproval(cli: Cli, flags: ApprovalFlags, start: StartJob): Promise<{ job: Job }> {
  try {
    return await runAndAsk(cli, flags, start);
  } catch (error) {
    const held = await showHeldPlan(cli, error);
    const { withVerdict } = await import("../operations/shown-plan.ts");
    const { contextOfPlan } = await import("../operations/plan-context.ts");
    const context = await contextOfPlan(cli.behest.context, held.plan);
    const preview = flags.cannotPreview ? undefined : withVerdict(context, held.plan).preview;
    if (!cli.interactive) {
      if (preview) cli.tips.push("To see what it would really change, add --preview.");
      throw error;
    }
    const { reviewPlan } = await import("./review.ts");
    const reviewed = await reviewPlan(cli, { shown: { ...held, preview }, start });
    if ("job" in reviewed) return reviewed;
    throw declined(held);
  }
}
