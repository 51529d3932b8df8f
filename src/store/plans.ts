import { parseJson, toJson } from "../expression/value.ts";
import type { Plan, Review } from "../plan/plan.ts";
import type { Database } from "./database.ts";

export interface PlanSummary extends Pick<Plan, "id" | "effect" | "planner" | "actor" | "created_at" | "review"> {
  title: string;
  steps: number;
}

export const titleOf = ({ request, description, steps }: Plan): string =>
  request ?? description ?? [...new Set(steps.flatMap(({ use }) => use ?? []))].slice(0, 5).join(", ");

/** The same direct call made twice has one id, and is stored once. */
export function insertPlan(db: Database, plan: Plan): void {
  const { id, effect, planner, actor, created_at, steps } = plan;
  const summary: PlanSummary = { id, title: titleOf(plan), steps: steps.length, effect, planner, actor, created_at };
  db.run(
    "INSERT OR IGNORE INTO plans (id, direct, summary, plan) VALUES (?, ?, ?, ?)",
    ...[id, planner === "direct" ? 1 : 0, toJson(summary), toJson(plan)],
  );
}

type Row = { json: string; review: string | null };
const reviewed = <T>({ json, review }: Row): T => ({
  ...parseJson<T>(json),
  ...(review && { review: parseJson(review) }),
});

export function findPlan(db: Database, id: string): Plan | undefined {
  const row = db.get<Row>("SELECT plan AS json, review FROM plans WHERE id = ?", id);
  return row && reviewed<Plan>(row);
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
  return db.all<Row>(sql, filter).map((row) => reviewed<PlanSummary>(row));
}

export function findReview(db: Database, id: string): Review | undefined {
  const review = db.get<{ review: string | null }>("SELECT review FROM plans WHERE id = ?", id)?.review;
  return review ? parseJson<Review>(review) : undefined;
}

export function setReview(db: Database, id: string, review: Review): void {
  db.run("UPDATE plans SET status = ?, review = ? WHERE id = ?", review.status, toJson(review), id);
}
