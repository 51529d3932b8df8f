import { checkPlan } from "../../plan/check.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../../plan/plan.ts";
import { isSameAgent } from "../../policy/ownership.ts";
import { alreadyMasked } from "../../secrets/masked.ts";
import { Secrets } from "../../secrets/secrets.ts";
import type { Database } from "../../store/database.ts";
import { hasSucceeded } from "../../store/jobs.ts";
import { readPlan, type StoredPlan } from "../../store/plans.ts";
import { insertRequest, requestsOfLength, wasRejected } from "../../store/requests.ts";
import { literalsOf } from "../literals.ts";
import { type Planner, type PlanRequest, withPipedData } from "../planner.ts";
import { freezesFolder, freezesTime } from "./derived-values.ts";
import { swapsBetween, wordsOf } from "./request-words.ts";
import { copiesHold, substitute } from "./substitute.ts";

const MOST_TRIED = 20;

interface Recalled {
  definition: PlanDefinition;
  source: Plan;
}

/** A plan that was drafted for this request, or one like it but for its values, and ran well. In doubt, none. */
function findRecallable({ requester, text: request, stdin }: PlanRequest): Recalled | undefined {
  const { catalog, cwd, actor } = requester;
  const piped = stdin !== undefined;
  const { db } = catalog.home;
  const lookup = catalog.get;
  const words = wordsOf(request);
  const alike = requestsOfLength(db, words.length).flatMap((past) => {
    const swaps = swapsBetween(wordsOf(past.request), words);
    return swaps ? { id: past.plan_id, swaps } : [];
  });

  for (const { id, swaps } of alike.sort((a, b) => a.swaps.length - b.swaps.length).slice(0, MOST_TRIED)) {
    if (wasRejected(db, id)) {
      if (swaps.length === 0) return undefined;
      continue;
    }
    const source = hasSucceeded(db, id) ? readPlan(db, id) : undefined;
    if (!source?.request || Boolean(source.piped?.length) !== piped) continue;
    // An agent's values or piped data may have steered the model, so others get its plan only for the very same words.
    const isForeign = source.actor.agent && !isSameAgent(actor, source.actor);
    if (isForeign && (piped || swaps.length > 0)) continue;
    if (Object.entries(source.hashes).some(([used, hash]) => lookup(used)?.hash !== hash)) continue;
    const same = definitionOf(source);
    const literals = literalsOf(same, lookup);
    if (freezesTime(literals, source.request) || !copiesHold(literals, swaps, source.request, request)) continue;
    if (source.cwd !== cwd && freezesFolder(literals, source.request, source.cwd)) continue;
    const definition = swaps.length === 0 ? same : substitute(source, literals, swaps, lookup, cwd);
    if (definition) return { definition, source };
  }
  return undefined;
}

export const planByRecall: Planner = async (request) => {
  const { home, catalog } = request.requester;
  const found = findRecallable(request);
  if (!found) return undefined;
  const { definition, inputs, piped } = withPipedData(new Secrets(home).unmask(found.definition), request.stdin);
  // The new values, or the new piped data, may not fit the old plan.
  const { faults } = checkPlan(definition, { lookup: catalog.get, values: inputs, piped });
  if (faults.length > 0) return undefined;
  return {
    definition,
    inputs,
    piped,
    provenance: { planner: "recall", request: request.text },
    onStored: (plan) => rememberRequest(home.db, plan, found.source.id),
  };
};

/** Notes which request a plan answers. It can be recalled once it has run well. */
export function rememberRequest(db: Database, { id, request = "" }: StoredPlan, sourceId = id): void {
  insertRequest(db, alreadyMasked({ plan_id: id, source_id: sourceId, words: wordsOf(request).length, request }));
}
