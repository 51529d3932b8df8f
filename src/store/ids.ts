import { randomBytes } from "node:crypto";
import { BehestError } from "../core/errors.ts";
import type { Database } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

export type IdKind = "plan" | "job";

export const newId = (): string => randomBytes(6).toString("hex");

/** Makes `id` what `last` means in this folder. */
export function rememberLast(db: Database, kind: IdKind, cwd: string, id: string): void {
  const key = `last ${kind} ${cwd}`;
  // Showing the same plan again then needs no write lock.
  if (readMemo(db, key) !== id) writeMemo(db, key, id);
}

/** The ids of plans and jobs look alike, and a run prints both. */
function refuseOtherKind(db: Database, wanted: IdKind, reference: string): void {
  // A shorter prefix would match by chance.
  if (reference.length < 6) return;
  const [table, planId] = wanted === "plan" ? ["jobs", "plan_id"] : ["plans", "id"];
  const sql = `SELECT ${planId} AS plan FROM ${table} WHERE id >= @prefix AND id < @prefix || '~' LIMIT 1`;
  const [found] = db.all<{ plan: string }>(sql, { prefix: reference.toLowerCase() });
  if (!found) return;
  const [other, suggestion] =
    wanted === "plan"
      ? ["job", `Its plan is ${found.plan}.`]
      : ["plan", `\`behest plans show ${found.plan}\` shows it, and \`behest jobs list\` has the jobs.`];
  throw new BehestError("resource_not_found", `There is no ${wanted} ${reference}: that is the id of a ${other}.`, {
    suggestion,
  });
}

/** The whole id that a unique prefix, or `last`, stands for. */
export function resolveId(db: Database, kind: IdKind, reference: string, cwd: string): string {
  const prefix = reference === "last" ? readMemo<string>(db, `last ${kind} ${cwd}`) : reference.toLowerCase();
  const sql = `SELECT id FROM ${kind}s WHERE id >= @prefix AND id < @prefix || '~' LIMIT 5`;
  const ids = prefix ? db.all<{ id: string }>(sql, { prefix }).map(({ id }) => id) : [];
  if (ids.length > 1) {
    throw new BehestError("invalid_argument", `Several ${kind}s start with ${reference}: ${ids.join(", ")}.`, {
      suggestion: "Give more of the id.",
    });
  }
  if (ids[0]) return ids[0];
  refuseOtherKind(db, kind, reference);
  const missing =
    reference === "last" ? `There is no ${kind} yet in this folder.` : `There is no ${kind} ${reference}.`;
  throw new BehestError("resource_not_found", missing, { suggestion: `See \`behest ${kind}s list\`.` });
}
