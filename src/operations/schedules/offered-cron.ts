// Remembers the cron line that a plan was asked for with. It is apart from offer.ts, which loads the cron parser.

import type { Home } from "../../home/home.ts";
import type { Plan } from "../../plan/plan.ts";
import { readMemo, writeMemo } from "../../store/memos.ts";

const memoOf = (planId: string) => `schedule of ${planId}`;

export const offeredCron = (home: Home, planId: string): string | undefined => readMemo(home.db, memoOf(planId));

export const noteOfferedCron = (home: Home, planId: string, cron: string): void =>
  writeMemo(home.db, memoOf(planId), cron);

/** A plan that was edited, filled in or checked again is still meant for its parent's schedule. */
export function inheritOfferedCron(home: Home, { id, parent }: Plan): void {
  const cron = parent && offeredCron(home, parent);
  if (cron) noteOfferedCron(home, id, cron);
}
