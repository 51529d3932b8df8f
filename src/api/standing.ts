import type { Launch } from "../engine/launch.ts";
import { toBehestError } from "../errors.ts";
import type { Plan } from "../plan/plan.ts";
import type { Verdict } from "../plan/policy.ts";
import type { Context } from "./context.ts";
import { capabilitiesOf, inputsToRun, verdictOf } from "./gate.ts";

// What would stop a plan, found for the dry run.

/** The verdict, with what a job would find before its first step: a path, program or host that is not allowed. */
export async function fullVerdict(context: Context, plan: Plan, cwd = plan.cwd): Promise<Verdict> {
  const { home, actor, root } = context;
  const verdict = verdictOf(context, plan);
  const { paths, programs, hosts } = home.config.policy ?? {};
  if (verdict.action === "deny" || !(paths || programs || hosts)) return verdict;
  const [{ prepare }, { Session }] = await Promise.all([
    import("../engine/prepare.ts"),
    import("../drivers/session.ts"),
  ]);
  try {
    const launch = { id: plan.id, plan, inputs: inputsToRun(plan), capabilities: capabilitiesOf(context, plan) };
    prepare(new Session({ home, cwd, actor, root }), launch as Launch, new Date().toISOString());
  } catch (error) {
    const { type, message } = toBehestError(error);
    if (type === "denied") return { ...verdict, action: "deny", reasons: [message.replace(/^Nothing ran: |\.$/g, "")] };
  }
  return verdict;
}

export function missingFor({ catalog }: Context, { hashes }: Plan) {
  const lacking = Object.keys(hashes).flatMap((id) => {
    const capability = catalog.get(id);
    return capability?.requires && !catalog.isAvailable(capability) ? [capability.requires] : [];
  });
  return [...new Map(lacking.map((needed) => [needed.program, needed])).values()];
}
