import { BehestError } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import type { Plan, Review } from "../plan/plan.ts";
import { upgradeProgram } from "../plan/upgrade.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Database } from "./database.ts";

export interface PlanSummary extends Pick<Plan, "id" | "effect" | "planner" | "actor" | "created_at" | "review"> {
  title: string;
  steps: number;
}

/** A plan as the store takes and gives it. */
export type StoredPlan = Masked<Plan>;

/** The request, or else the description, or else the first few capabilities that the plan uses. */
export function titleOf({ request, description, steps }: Plan): string {
  const used = new Set(steps.flatMap(({ use }) => use ?? []));
  return request ?? description ?? [...used].slice(0, 5).join(", ");
}

/** The same direct call made twice has one id, and is stored once. */
export function insertPlan(db: Database, plan: StoredPlan): void {
  const { id, effect, planner, actor, created_at, steps } = plan;
  const summary: PlanSummary = { id, title: titleOf(plan), steps: steps.length, effect, planner, actor, created_at };
  db.run(
    "INSERT OR IGNORE INTO plans (id, direct, summary, plan) VALUES (?, ?, ?, ?)",
    ...[id, planner === "direct" ? 1 : 0, toJson(summary), toJson(plan)],
  );
}

export const hasPlan = (db: Database, id: string): boolean =>
  db.get("SELECT 1 FROM plans WHERE id = ?", id) !== undefined;

type PlanRow = { json: string; review: string | null };
const withReview = <T>({ json, review }: PlanRow): T => ({
  ...parseJson<T>(json),
  ...(review && { review: parseJson(review) }),
});

/** Reads a plan by its whole id. Use `resolveId` first for a prefix or `last`. */
export function readPlan(db: Database, id: string): StoredPlan {
  const row = db.get<PlanRow>("SELECT plan AS json, review FROM plans WHERE id = ?", id);
  const plan = row && withReview<Plan>(row);
  if (plan) return alreadyMasked(upgradeProgram(plan, plan.hashes));
  throw new BehestError("resource_not_found", `There is no plan ${id}.`, { suggestion: "See `behest plans list`." });
}

export interface PlanFilter {
  status?: Review["status"];
  /** Only the plans of the agent of this name. */
  agent?: string;
  limit: number;
}

/** Newest first. Direct calls appear only in the lists of a review status. */
export function listPlans(db: Database, filter: PlanFilter): PlanSummary[] {
  const conditions = [filter.status ? "status = @status" : "NOT direct"];
  if (filter.agent) conditions.push("summary ->> '$.actor.agent' AND summary ->> '$.actor.name' = @agent");
  const sql = `SELECT summary AS json, review FROM plans WHERE ${conditions.join(" AND ")} ORDER BY seq DESC LIMIT @limit`;
  return db.all<PlanRow>(sql, filter).map((row) => withReview<PlanSummary>(row));
}

export function findReview(db: Database, id: string): Masked<Review> | undefined {
  const review = db.get<{ review: string | null }>("SELECT review FROM plans WHERE id = ?", id)?.review;
  return review ? parseJson<Masked<Review>>(review) : undefined;
}

export function setReview(db: Database, id: string, review: Masked<Review>): void {
  db.run("UPDATE plans SET status = ?, review = ? WHERE id = ?", review.status, toJson(review), id);
}
