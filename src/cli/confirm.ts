import { BehestError } from "../core/errors.ts";
import type { PlanWithVerdict } from "../operations/shown-plan.ts";
import type { Cli } from "./action.ts";

/** Tries a job. When it needs approval, a person sees the whole plan and, at a terminal, is asked. */
export async function withApproval<T>(
  cli: Cli,
  yes: boolean | undefined,
  attempt: (yes: boolean) => Promise<T>,
): Promise<T> {
  try {
    return await attempt(yes ?? false);
  } catch (error) {
    const waits = error instanceof BehestError && error.type === "approval_required";
    const shown = waits ? (error.data as Partial<PlanWithVerdict> | undefined) : undefined;
    if (!shown?.verdict || !cli.human) throw error;
    const { showPlan } = await import("./views/plan.ts");
    process.stderr.write(`${showPlan(shown as PlanWithVerdict)}\n\n`);
    if (!cli.interactive) throw error;
    const { confirm } = await import("@clack/prompts");
    if ((await confirm({ message: "Run it?", initialValue: false, output: process.stderr })) === true)
      return attempt(true);
    throw new BehestError("cancelled", "Nothing ran.", { data: shown });
  }
}
