// Recall answers a request with a plan that a model drafted earlier, so that the model need not be called again.
// The request must have the same words as the earlier one, or differ only in values such as a number or a file.
// When in doubt it gives nothing, and the request goes to the model.
//
// Start with `findRecallable` below. request-words.ts compares the two requests, substitute.ts puts the new values
// into the plan, derived-values.ts finds what would be wrong at another time or in another folder, and shapes.ts sees
// whether the files that the plan reads have changed their shape.

import { checkPlan } from "../../plan/check.ts";
import type { Effect } from "../../plan/effect.ts";
import { definitionOf, type Plan, type PlanDefinition } from "../../plan/plan.ts";
import { Guard } from "../../policy/guard.ts";
import { isSameAgent } from "../../policy/ownership.ts";
import { alreadyMasked } from "../../secrets/masked.ts";
import type { Database } from "../../store/database.ts";
import { hasSucceeded } from "../../store/jobs.ts";
import { readPlan, type StoredPlan } from "../../store/plans.ts";
import { insertRequest, requestsOfLength, wasRejected } from "../../store/requests.ts";
import { WorkingFolder } from "../folder.ts";
import { literalsOf } from "../literals.ts";
import { type Planner, type PlanRequest, withPipedData } from "../planner.ts";
import { asksForRecurrence } from "../recurrence.ts";
import { freezesFolder, freezesTime, holdsOwnNumber } from "./derived-values.ts";
import { type Swap, swapsBetween, wordsOf } from "./request-words.ts";
import { shapesHold } from "./shapes.ts";
import { keepsCopiedTexts, substitute } from "./substitute.ts";

const MOST_TRIED = 20;

interface Recalled {
  definition: PlanDefinition;
  source: Plan;
  hasNewValues: boolean;
}

/** A value can change what a request means, and the cost of being wrong about that must not be lost data. */
const mayDestroy = ({ effect }: { effect: Effect }): boolean => effect === "destructive" || effect === "unknown";

/** An earlier plan as it would be for this request, if it is safe to use again. */
function adapt(source: Plan, swaps: Swap[], { requester, text, stdin }: PlanRequest): PlanDefinition | undefined {
  const { catalog, cwd, actor } = requester;
  const { request: oldText } = source;
  const isPiped = stdin !== undefined;
  const hasNewValues = swaps.length > 0;
  if (!oldText || Boolean(source.piped?.length) !== isPiped) return undefined;
  if (hasNewValues && mayDestroy(source)) return undefined;
  // An agent's values or piped data may have steered the model, so others get its plan only for the very same words.
  const isAnotherAgents = source.actor.agent && !isSameAgent(actor, source.actor);
  if (isAnotherAgents && (isPiped || hasNewValues)) return undefined;
  const isStale = Object.entries(source.hashes).some(([used, hash]) => catalog.get(used)?.hash !== hash);
  if (isStale) return undefined;

  const definition = definitionOf(source);
  const literals = literalsOf(definition, catalog.get);
  if (freezesTime(literals, oldText) || !keepsCopiedTexts(literals, swaps, oldText, text)) return undefined;
  if (source.effect !== "read" && holdsOwnNumber(literals, oldText)) return undefined;
  if (source.cwd !== cwd && freezesFolder(literals, oldText, source.cwd)) return undefined;
  if (!hasNewValues) return definition;

  const guard = new Guard(requester);
  const folder = new WorkingFolder(cwd, catalog.home.inherited, (path) => guard.allows(path));
  return substitute(source, literals, swaps, catalog.get, folder);
}

/** The closest earlier request whose plan ran well and can be used again. */
async function findRecallable(request: PlanRequest): Promise<Recalled | undefined> {
  const { db } = request.requester.home;
  const words = wordsOf(request.text);
  const similar = requestsOfLength(db, words.length).flatMap((past) => {
    const swaps = swapsBetween(wordsOf(past.request), words);
    return swaps ? { id: past.plan_id, swaps } : [];
  });
  similar.sort((a, b) => a.swaps.length - b.swaps.length);

  for (const { id, swaps } of similar.slice(0, MOST_TRIED)) {
    const hasNewValues = swaps.length > 0;
    if (wasRejected(db, id)) {
      // A person turned down the plan for these very words, so an older or a similar one will not do either.
      if (!hasNewValues) return undefined;
      continue;
    }
    if (!hasSucceeded(db, id)) continue;
    const source = readPlan(db, id);
    const definition = adapt(source, swaps, request);
    if (definition && (await shapesHold(request, id, swaps))) return { definition, source, hasNewValues };
  }
  return undefined;
}

export const planByRecall: Planner = async (request) => {
  const { home, catalog } = request.requester;
  // An earlier release drafted a single run for a request to do something regularly.
  const found = asksForRecurrence(request.text) ? undefined : await findRecallable(request);
  if (!found) return undefined;
  const { definition, inputs, piped } = withPipedData(request.secrets.unmask(found.definition), request.stdin);
  // New values or new piped data may not fit the old plan, and a new value such as DELETE can raise its effect.
  const { program, faults } = checkPlan(definition, { lookup: catalog.get, values: inputs, piped });
  if (faults.length > 0 || (found.hasNewValues && program.steps.some(mayDestroy))) return undefined;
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
