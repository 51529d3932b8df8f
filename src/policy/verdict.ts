import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { mapValues } from "../core/value.ts";
import { missingInputs, withDefaults } from "../plan/arguments.ts";
import type { Plan } from "../plan/plan.ts";
import { Secrets } from "../secrets/secrets.ts";
import type { StoredPlan } from "../store/plans.ts";
import { Guard, isGuarded } from "./guard.ts";
import { preflight } from "./preflight.ts";
import type { Requester } from "./roles.ts";
import { type JudgedPlan, judge, type Verdict } from "./rules.ts";
import { teamRules } from "./team-rules.ts";

/** The verdict of the rules. A team's are judged apart from the user's, so that no local rule can loosen a denial. */
export function judgeByRules({ home, actor }: Requester, plan: JudgedPlan & Pick<Plan, "actor">): Verdict {
  const teamVerdict = judge(plan, { rules: teamRules(home) }, actor, "the team's policy");
  if (teamVerdict.action === "deny") return { ...teamVerdict, by_team: true };
  // An agent's plan is judged as an agent's, whoever runs it.
  return judge(plan, home.config.policy, plan.actor.agent ? plan.actor : actor);
}

/** A verdict, turned into a denial if the job would be stopped for a path, program or host before its first step. */
export function withPreflight(requester: Requester, plan: StoredPlan, verdict: Verdict, cwd = plan.cwd): Verdict {
  const { home, actor, root, catalog } = requester;
  const { inputs, values, hashes } = plan;
  if (verdict.action === "deny" || !isGuarded(home, actor) || missingInputs(inputs, values).length > 0) return verdict;

  const secrets = new Secrets(home);
  const guard = new Guard({ home, cwd, actor, root });
  let objection: ErrorInfo | undefined;
  try {
    const job = secrets.unmask({ program: plan, inputs: withDefaults(inputs, values) });
    const capabilities = mapValues(hashes, (_, id) => catalog.get(id));
    objection = preflight({ guard, secrets }, { ...job, capabilities, now: Date.now() });
  } catch {
    // One of its secrets has changed. That is no denial, and is reported when the job starts.
  }
  if (objection?.type !== "denied") return verdict;
  return { ...verdict, action: "deny", reasons: [objection.message.replace(/\.$/, "")] };
}

/** All that can be said before a plan runs about whether it may. */
export const verdictOn = (requester: Requester, plan: StoredPlan, cwd?: string): Verdict =>
  withPreflight(requester, plan, judgeByRules(requester, plan), cwd);

export function refuseDenied(plan: Plan, verdict: Verdict): void {
  if (verdict.action !== "deny") return;
  throw new BehestError("denied", `Nothing ran: ${verdict.reasons.join("; ")}.`, {
    suggestion: verdict.by_team
      ? "Only the team's server can allow it, followed by `behest sync`."
      : "Only a change to `policy` in config.yaml allows it.",
    data: { plan, verdict },
  });
}
