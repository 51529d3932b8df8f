// A plan that was drafted for the shapes of some files is right only while they have those shapes.

import type { Database } from "../../store/database.ts";
import { readMemo, writeMemo } from "../../store/memos.ts";
import type { ReliedShape } from "../look/reliance.ts";
import type { PlanRequest } from "../planner.ts";
import type { Swap } from "./request-words.ts";
import { swapped } from "./substitute.ts";

const memoOf = (planId: string) => `shapes of ${planId}`;

export function rememberShapes(db: Database, planId: string, shapes: ReliedShape[]): void {
  if (shapes.length > 0) writeMemo(db, memoOf(planId), shapes);
}

/** A file that takes the place of another in the request must have the shape that the other had. */
export async function shapesHold({ requester, text, secrets }: PlanRequest, planId: string, swaps: Swap[]) {
  const shapes = readMemo<ReliedShape[]>(requester.home.db, memoOf(planId));
  if (!shapes) return true;
  const [{ Look }, { fingerprintOfSight }] = await Promise.all([
    import("../look/index.ts"),
    import("../look/reliance.ts"),
  ]);
  const look = await Look.atRequest(requester, requester.cwd, text);
  for (const { target, fingerprint } of secrets.unmask(shapes)) {
    if (fingerprintOfSight(await look.see(swapped(target, swaps))) !== fingerprint) return false;
  }
  return true;
}
