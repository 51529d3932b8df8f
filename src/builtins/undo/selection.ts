// Which of a job's changes a step of a reverse plan takes back. The plan names them by number, as in `1-500,502`, so
// that it stays short however many there are.
import { BehestError } from "../../core/errors.ts";
import type { Entry } from "./journal.ts";
import type { UndoStore } from "./store.ts";

export type Range = [first: number, last: number];

export const showRanges = (ranges: Range[]): string =>
  ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");

/** A change that is to be taken back. `step` is the step that first made it. */
export interface Selected {
  step: string;
  entry: Entry;
}

/** The named changes that are still in effect, the latest first. */
export function selectChanges(store: UndoStore, job: string, ranges: string): Selected[] {
  const journal = store.journal(job);
  const numbers = new Set<number>();
  for (const range of ranges.split(",")) {
    const [first = 0, last = first] = range.split("-").map(Number);
    if (!journal.get(first) || !journal.get(last)) {
      throw new BehestError("validation_error", `Nothing is kept for the changes ${range} of job ${job}.`, {
        suggestion: "Its copies may have been erased: see `undo.max_age` and `undo.max_size`.",
      });
    }
    for (let number = first; number <= last; number++) numbers.add(number);
  }
  return journal.entries.reverse().flatMap((original) => {
    const entry = numbers.has(original.number) && store.entryInEffect(original);
    return entry ? { step: original.step, entry } : [];
  });
}

/** A step that had, or may have had, an effect that the undo does not take back. */
export interface Remainder {
  step: string;
  reason: string;
}

const NAMED_REASONS = 3;

/** The first few reasons, as a part of a sentence. */
export function listReasons(remainders: Remainder[]): string {
  const reasons = [...new Set(remainders.map(({ reason }) => reason))];
  const others = reasons.length - NAMED_REASONS;
  return [...reasons.slice(0, NAMED_REASONS), ...(others > 0 ? [`and ${others} more`] : [])].join("; ");
}

/** `hasRest` is false if all of the undo is blocked, so that a partial one would do nothing. */
export function blockedError(job: string, blocked: Remainder[], hasRest = true): BehestError {
  const partial = hasRest ? ` \`behest undo ${job} --partial\` leaves it, and undoes the rest.` : "";
  return new BehestError("validation_error", `Later work blocks the undo of job ${job}: ${listReasons(blocked)}.`, {
    suggestion: `If a later job did that, undo it first. Otherwise put things back as this job left them.${partial}`,
    data: { blocked, has_rest: hasRest },
  });
}
