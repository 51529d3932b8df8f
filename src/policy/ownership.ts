// People see every plan and job. An agent sees only its own, because those of others may hold what it must not read.

import { BehestError } from "../core/errors.ts";
import type { Actor } from "../plan/actor.ts";
import { type IdKind, resolveId } from "../store/ids.ts";
import { readJobRow, summaryOf } from "../store/jobs.ts";
import { readPlan, type StoredPlan } from "../store/plans.ts";
import type { Requester } from "./roles.ts";

export const isSameAgent = (actor: Actor, other: Actor): boolean =>
  actor.agent && other.agent && actor.name === other.name;

/** The agent to whose plans and jobs a list is limited, if the actor is one. */
export const listedAgent = (actor: Actor): string | undefined => (actor.agent ? actor.name : undefined);

/** An agent is not told what a prefix matches, or it could find the ids of others a digit at a time. */
const notYours = (kind: IdKind, reference: string) =>
  new BehestError("resource_not_found", `You have no ${kind} ${reference}.`, { suggestion: "Give its whole id." });

function resolveFor({ home, cwd, actor }: Requester, kind: IdKind, reference: string): string {
  try {
    return resolveId(home.db, kind, reference, cwd);
  } catch (error) {
    throw actor.agent && error instanceof BehestError ? notYours(kind, reference) : error;
  }
}

/**
 * The plan that an id, a prefix or `last` stands for, if the requester may read it.
 * With `toRun`, an agent also gets a person's plan, provided that it was given the whole id.
 */
export function readablePlan(requester: Requester, reference: string, { toRun = false } = {}): StoredPlan {
  const { home, actor } = requester;
  const plan = readPlan(home.db, resolveFor(requester, "plan", reference));
  if (!actor.agent || isSameAgent(actor, plan.actor)) return plan;
  if (plan.id !== reference) throw notYours("plan", reference);
  if (toRun && !plan.actor.agent) return plan;
  throw new BehestError("denied", `Plan ${reference} is someone else's.`, {
    suggestion: "An agent can use only its own plans.",
  });
}

/** The id of the job that an id, a prefix or `last` stands for, if the requester may read it. */
export function readableJobId(requester: Requester, reference: string): string {
  const { home, actor } = requester;
  const id = resolveFor(requester, "job", reference);
  const row = actor.agent && readJobRow(home.db, id);
  if (!row || isSameAgent(actor, summaryOf(row).actor)) return id;
  if (id !== reference) throw notYours("job", reference);
  throw new BehestError("denied", `Job ${reference} was started by someone else.`, {
    suggestion: "An agent can use only its own jobs.",
  });
}

/** Only a person may decide to retry or skip a step, since that takes finding out whether it took effect. */
export function requirePersonToSettle({ actor }: Requester, jobId: string): void {
  if (!actor.agent) return;
  throw new BehestError("denied", "Only a person can say whether to retry or skip a step.", {
    suggestion: `Ask the user to run \`behest jobs resume ${jobId}\`.`,
  });
}
