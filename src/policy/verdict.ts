import { BehestError } from "../core/errors.ts";
import { mapValues } from "../core/value.ts";
import { missingInputs, withDefaults } from "../plan/arguments.ts";
import type { Plan } from "../plan/plan.ts";
import { Secrets } from "../secrets/secrets.ts";
import type { StoredPlan } from "../store/plans.ts";
import { namedFiles, needsConsent, type UnnamedRead, unnamedReads } from "./credential-consent.ts";
import { Guard, isGuarded } from "./guard.ts";
import type { PendingJob } from "./known-calls.ts";
import { preflight } from "./preflight.ts";
import type { Requester } from "./roles.ts";
import { type JudgedPlan, judge, type Verdict } from "./rules.ts";
import { whyScriptAsks } from "./scripts.ts";
import { teamRules } from "./team-rules.ts";

/** The verdict of the rules. A team's are judged apart from the user's, so that no local rule can loosen a denial. */
export function judgeByRules(
  { home, actor }: Pick<Requester, "home" | "actor">,
  plan: JudgedPlan & Pick<Plan, "actor">,
): Verdict {
  const teamVerdict = judge(plan, { rules: teamRules(home) }, actor, "the team's policy");
  if (teamVerdict.action === "deny") return { ...teamVerdict, by_team: true };
  // An agent's plan is judged as an agent's, whoever runs it.
  return judge(plan, home.config.policy, plan.actor.agent ? plan.actor : actor);
}

/** A stored plan as the job that it would be. An input that has no value yet is null. */
export function pendingJob(
  { home, catalog }: Pick<Requester, "home" | "catalog">,
  plan: StoredPlan,
): PendingJob | undefined {
  try {
    const job = new Secrets(home).unmask({ program: plan, inputs: withDefaults(plan.inputs, plan.values) });
    return { ...job, capabilities: mapValues(plan.hashes, (_, id) => catalog.get(id)), now: Date.now() };
  } catch {
    // One of its secrets has changed. That is reported when the job starts.
    return undefined;
  }
}

/** The reads of credential files in a plan that a person must approve, as far as they can be told before it runs. */
export function readsToApprove(
  requester: Pick<Requester, "home" | "catalog" | "actor">,
  plan: StoredPlan,
  cwd: string,
): UnnamedRead[] {
  const job = needsConsent(plan, requester.actor) && pendingJob(requester, plan);
  return job ? unnamedReads(job, namedFiles(plan, requester.actor, cwd), cwd) : [];
}

/** Why a person must be asked about a plan's scripts. */
export const questionsOnScripts = ({ home, catalog }: Requester, plan: Plan, cwd: string): string[] =>
  Object.keys(plan.hashes).flatMap((id) => {
    const capability = catalog.get(id);
    return (capability && whyScriptAsks(home, capability, cwd)) ?? [];
  });

/** A verdict that also asks about the plan's scripts and its reads of credential files, whatever the rules allow. */
function withQuestions(requester: Requester, plan: StoredPlan, verdict: Verdict, cwd: string): Verdict {
  if (verdict.action === "deny") return verdict;
  const reads = readsToApprove(requester, plan, cwd).map(({ reason }) => reason);
  const reasons = [...questionsOnScripts(requester, plan, cwd), ...reads];
  if (reasons.length === 0) return verdict;
  return { action: "ask", reasons: [...verdict.reasons, ...reasons], unseen: [...verdict.unseen, ...reasons] };
}

/** A verdict, turned into a denial if the job would be stopped for a path, program or host before its first step. */
function withPreflight(requester: Requester, plan: StoredPlan, verdict: Verdict, cwd: string): Verdict {
  const { home, actor, root } = requester;
  const isComplete = missingInputs(plan.inputs, plan.values).length === 0;
  const job = verdict.action !== "deny" && isGuarded(home, actor) && isComplete && pendingJob(requester, plan);
  if (!job) return verdict;
  const objection = preflight({ guard: new Guard({ home, cwd, actor, root }), secrets: new Secrets(home) }, job);
  if (objection?.type !== "denied") return verdict;
  return { ...verdict, action: "deny", reasons: [objection.message.replace(/\.$/, "")] };
}

/** All that can be said before a plan runs about whether it may. */
export function verdictOn(requester: Requester, plan: StoredPlan, cwd = plan.cwd): Verdict {
  // The preflight comes first, so that an agent learns nothing of the files outside its folders.
  const verdict = withPreflight(requester, plan, judgeByRules(requester, plan), cwd);
  return withQuestions(requester, plan, verdict, cwd);
}

/** The folder that bounds the paths of an agent's plan. */
export function rootOfAgent(plan: Plan, reviewerRoot: string): string {
  // An earlier release did not store it, but let a plan wait for review only if its own folder was inside.
  return plan.root ?? (plan.review ? plan.cwd : reviewerRoot);
}

export function refuseDenied(plan: Plan, verdict: Verdict): void {
  if (verdict.action !== "deny") return;
  throw new BehestError("denied", `Nothing ran: ${verdict.reasons.join("; ")}.`, {
    suggestion: verdict.by_team
      ? "Only the team's server can allow it, followed by `behest sync`."
      : "Only a change to `policy` in config.yaml allows it. `behest config show` has the rules, and the home that holds that file.",
    data: { plan, verdict },
  });
}
