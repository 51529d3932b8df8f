import { own } from "../core/value.ts";
import { matchesWildcard } from "../core/wildcard.ts";
import type { Policy, PolicyAction, Rule } from "../home/config.ts";
import type { Actor } from "../plan/actor.ts";
import type { Effect } from "../plan/effect.ts";
import type { Plan } from "../plan/plan.ts";
import type { CallStep, PlanStep, Reach, Step } from "../plan/step.ts";
import { showHost } from "../plan/wording.ts";

export interface Verdict {
  action: PolicyAction;
  /** Why it asks or denies. */
  reasons: string[];
  /** Why it must not run before a person has seen it, even with `--yes`. */
  unseen: string[];
  /** The denial is a team server's, which no local rule lifts. */
  by_team?: true;
}

const DOES: Record<Effect, string> = {
  read: "reads",
  write: "writes",
  unknown: "has an unknown effect",
  destructive: "is destructive",
};

const namesHost = (request: string, host: string): boolean =>
  request
    .toLowerCase()
    .split(/[^\w.:[\]-]+/)
    .some((word) => [word, word.replace(/:\d*$/, "")].some((named) => named.replace(/\.$/, "") === host));

/** A denial ignores letter case and covers the ids under its pattern, so that `git` or `Git.*` also denies git.push. */
function covers({ match = "*", action }: Rule, id: string): boolean {
  if (action !== "deny") return matchesWildcard(match, id);
  return [match, `${match}.*`].some((pattern) => matchesWildcard(pattern.toLowerCase(), id.toLowerCase()));
}

/** These do the work of other steps, so a rule that asks about one of those, or denies it, holds for them too. */
const ALSO_DOES: Record<string, string[]> = {
  "data.convert": ["data.read", "data.write"],
  "data.set": ["data.read", "data.write"],
  "data.query": ["data.read"],
  "fs.archive-files": ["fs.archive"],
  "script.read": ["fs.read"],
  "script.change": ["fs.read", "fs.write", "fs.delete"],
};

/** The first rule that fits a step. `id` is the name by which its caller knows it. */
function ruleFor({ use, effect }: CallStep | PlanStep, id: string, rules: Rule[] = []): Rule | undefined {
  const firstFor = (...ids: string[]) =>
    rules.find((rule) => (rule.effect ?? effect) === effect && ids.some((name) => covers(rule, name)));
  const shared = (own(ALSO_DOES, use) ?? []).map((other) => firstFor(id, use, other));
  const sharedThat = (action: PolicyAction) => shared.find((rule) => rule?.action === action);
  return sharedThat("deny") ?? sharedThat("ask") ?? firstFor(id, use);
}

/** What the rules need to know of a plan. */
export type JudgedPlan = Pick<Plan, "steps" | "request" | "doubts">;

/** Judges a whole plan, with the plans nested in it, before its first step. `policyName` is how the reasons call it. */
export function judge(plan: JudgedPlan, policy: Policy | undefined, actor: Actor, policyName = "the policy"): Verdict {
  const found = { deny: new Set<string>(), ask: new Set<string>(), unseen: new Set<string>() };

  function judgeAddresses(id: string, { hosts = [], carries_data }: Reach): void {
    for (const host of hosts) {
      const where = showHost(host);
      if (carries_data) found.ask.add(`${id} sends data to ${where}`);
      else if (actor.agent) found.ask.add(`${id} reaches ${where} for an agent`);
      if (carries_data && !namesHost(plan.request ?? "", host)) {
        found.unseen.add(`${id} sends data to ${where}, which the request did not name`);
      }
    }
  }

  function judgeStep(step: Step, parent: string | undefined): void {
    if (step.kind === "call" || step.kind === "plan") judgeCall(step, parent);
  }

  function judgeCall(step: CallStep | PlanStep, parent: string | undefined): void {
    const { use, effect, nested } = step;
    const id = step.hidden && parent ? parent : use;
    const rule = ruleFor(step, id, policy?.rules);
    // A named plan gets its effect from one of its steps, and that step is judged by itself below.
    const harmless = effect === "read" || nested?.steps.some((inner) => inner.effect === effect);
    const action = rule?.action ?? (harmless ? "allow" : "ask");
    if (action === "deny") found.deny.add(`${policyName} denies ${id}`);
    if (action === "ask") found.ask.add(rule ? `${policyName} asks about ${id}` : `${id} ${DOES[effect]}`);
    if (!harmless && effect !== "write") found.unseen.add(`${id} ${DOES[effect]}`);
    if (step.reaches) judgeAddresses(id, step.reaches);
    for (const inner of nested?.steps ?? []) judgeStep(inner, id);
  }

  for (const step of plan.steps) judgeStep(step, undefined);
  for (const { risky, message } of plan.doubts ?? []) if (risky) found.unseen.add(message);
  const action = found.deny.size > 0 ? "deny" : found.ask.size > 0 ? "ask" : "allow";
  return { action, reasons: action === "allow" ? [] : [...found[action]], unseen: [...found.unseen] };
}
