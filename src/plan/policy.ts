import type { Effect } from "./capability.ts";
import { matches } from "./pattern.ts";
import type { Actor, Drafting, Program, Step } from "./plan.ts";
import { showHost } from "./wording.ts";

export type Action = "allow" | "ask" | "deny";

export interface Rule {
  match?: string;
  effect?: Effect;
  action: Action;
}

export interface Policy {
  /** The first match wins. */
  rules?: Rule[];
  /** The folders that inputs marked `format: path` may name. */
  paths?: string[];
  /** The programs that steps may start. */
  programs?: string[];
  /** The hosts that steps may reach. */
  hosts?: string[];
}

export interface Verdict {
  action: Action;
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

/** A denial is read widely, so that `git` or `Git.*` does not leave open what it was written to close. */
function covers({ match = "*", action }: Rule, id: string): boolean {
  if (action !== "deny") return matches(match, id);
  return [match, `${match}.*`].some((pattern) => matches(pattern.toLowerCase(), id.toLowerCase()));
}

/** Judges a whole plan, with the plans nested in it, before its first step. */
export function judge(
  plan: Program & Pick<Drafting, "request" | "doubts">,
  policy: Policy | undefined,
  actor: Actor,
): Verdict {
  const found = { deny: new Set<string>(), ask: new Set<string>(), unseen: new Set<string>() };

  function judgeAddresses(id: string, { hosts = [], carries_data }: NonNullable<Step["reaches"]>): void {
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
    if (step.use === undefined) return;
    const { use, effect, nested } = step;
    const id = step.hidden && parent ? parent : use;
    const rule = policy?.rules?.find(
      (rule) => (rule.effect ?? effect) === effect && (covers(rule, id) || covers(rule, use)),
    );
    // A named plan that does no more than its steps do is left to their verdicts.
    const harmless = effect === "read" || nested?.steps.some((inner) => inner.effect === effect);
    const action = rule?.action ?? (harmless ? "allow" : "ask");
    if (action === "deny") found.deny.add(`the policy denies ${id}`);
    if (action === "ask") found.ask.add(rule ? `the policy asks about ${id}` : `${id} ${DOES[effect]}`);
    if (!harmless && effect !== "write") found.unseen.add(`${id} ${DOES[effect]}`);
    if (step.reaches) judgeAddresses(id, step.reaches);
    for (const inner of nested?.steps ?? []) judgeStep(inner, id);
  }

  for (const step of plan.steps) judgeStep(step, undefined);
  for (const { risky, message } of plan.doubts ?? []) if (risky) found.unseen.add(message);
  const action = found.deny.size > 0 ? "deny" : found.ask.size > 0 ? "ask" : "allow";
  return { action, reasons: action === "allow" ? [] : [...found[action]], unseen: [...found.unseen] };
}
