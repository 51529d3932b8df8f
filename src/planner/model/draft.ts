import type { Catalog } from "../../catalog/catalog.ts";
import { toBehestError } from "../../core/errors.ts";
import { Conversation, ModelQuestion, ModelRefusal } from "./conversation.ts";
import type { Draft, DraftTask, Explanation } from "./task.ts";

const isRisky = ({ doubts }: Draft): boolean => doubts.some(({ risky }) => risky);

const isSurer = (draft: Draft, other: Draft): boolean =>
  isRisky(draft) === isRisky(other) ? draft.doubts.length < other.doubts.length : isRisky(other);

/** Whether an error in the second draft should discard the first. A doubt may be unfounded, so most errors do not. */
function outweighsDraft(error: unknown, doubtful: Draft): boolean {
  const confirmsDoubt = error instanceof ModelQuestion || (error instanceof ModelRefusal && isRisky(doubtful));
  const { type } = toBehestError(error);
  return confirmsDoubt || type === "cancelled" || type === "internal_error";
}

/** Has the model draft a plan that passes its check. A draft with doubts goes back once, and the surer one is kept. */
export async function draftPlan(catalog: Catalog, task: DraftTask, explanation: Explanation): Promise<Draft> {
  const conversation = new Conversation(catalog, task, explanation);
  const first = await conversation.nextDraft();
  if (first.doubts.length === 0) return first;
  try {
    conversation.sendBack(first);
    const second = await conversation.nextDraft();
    return isSurer(second, first) ? second : first;
  } catch (error) {
    if (outweighsDraft(error, first)) throw error;
    return first;
  }
}
