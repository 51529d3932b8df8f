import { Session } from "../drivers/session.ts";
import type { Launch } from "../engine/launch.ts";
import { prepare } from "../engine/prepare.ts";
import { toBehestError } from "../errors.ts";
import { checkArguments, withDefaults } from "../plan/arguments.ts";
import type { Plan } from "../plan/plan.ts";
import type { Verdict } from "../plan/policy.ts";
import type { Context } from "./context.ts";

// What would stop a plan, found before anyone is asked to approve it.

/** A verdict, with what a job would find before its first step: a path, program or host that is not allowed. */
export function confined(
  { home, actor, root, catalog }: Context,
  plan: Plan,
  verdict: Verdict,
  cwd = plan.cwd,
): Verdict {
  const { paths, programs, hosts } = home.config.policy ?? {};
  if (verdict.action === "deny" || !(paths || programs || hosts || actor.agent)) return verdict;
  const { id, inputs, values, hashes } = plan;
  const lacksInput = checkArguments(inputs, values, new Set(Object.keys(values))).length > 0;
  if (lacksInput) return verdict;
  const capabilities = Object.fromEntries(Object.keys(hashes).map((used) => [used, catalog.get(used)]));
  try {
    const launch = { id, plan, inputs: withDefaults(inputs, values), capabilities } as Launch;
    prepare(new Session({ home, cwd, actor, root }), launch, new Date().toISOString());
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
