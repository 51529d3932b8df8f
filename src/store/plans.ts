import { BehestError } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import type { PastReview, Plan, Review } from "../plan/plan.ts";
import { upgradeProgram } from "../plan/upgrade.ts";
import { alreadyMasked, type Masked } from "../secrets/masked.ts";
import type { Database } from "./database.ts";
import { withUndoneJob } from "./job-rollbacks.ts";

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
  if (plan) return alreadyMasked(upgradeProgram(withUndoneJob(plan), plan.hashes));
  throw new BehestError("resource_not_found", `There is no plan ${id}.`, { suggestion: "See `behest plans list`." });
}

export interface PlanFilter {
  status?: Review["status"];
  /** Only the plans of the agent of this name. */
  agent?: string;
  /** Also the direct calls that have been up for review. */
  calls?: boolean;
  limit: number;
}

/** Newest first. Direct calls appear only with `calls`, and in the lists of a review status. */
export function listPlans(db: Database, filter: PlanFilter): PlanSummary[] {
  const ofAgent = filter.agent ? "AND summary ->> '$.actor.agent' AND summary ->> '$.actor.name' = @agent" : "";
  // Each kind has an index. Joined by OR, they would read every direct call that was ever made.
  const kinds = [filter.status ? "status = @status" : "NOT direct"];
  if (filter.calls && !filter.status) kinds.push("direct AND seq IN (SELECT seq FROM plans WHERE status IS NOT NULL)");
  const selects = kinds.map((kind) => `SELECT seq, summary AS json, review FROM plans WHERE ${kind} ${ofAgent}`);
  const sql = `${selects.join(" UNION ALL ")} ORDER BY seq DESC LIMIT @limit`;
  return db.all<PlanRow>(sql, filter).map((row) => withReview<PlanSummary>(row));
}

export function findReview(db: Database, id: string): Masked<Review> | undefined {
  const review = db.get<{ review: string | null }>("SELECT review FROM plans WHERE id = ?", id)?.review;
  return review ? parseJson<Masked<Review>>(review) : undefined;
}

const EARLIER_REVIEWS_KEPT = 20;

const asPast = ({ status, by, at, reason }: PastReview): PastReview => ({ status, by, at, reason });

/** Replaces a plan's review, and keeps the one before in its `earlier`, unless that said the same. */
export function setReview(db: Database, id: string, review: Masked<Review>): void {
  db.transaction(() => {
    const before = findReview(db, id);
    const earlier = before?.earlier ?? [];
    const isRepeated = before?.status === review.status && before.by === review.by && before.reason === review.reason;
    if (before && !isRepeated) earlier.push(asPast(before));
    const stored = { ...review, earlier: earlier.length > 0 ? earlier.slice(-EARLIER_REVIEWS_KEPT) : undefined };
    db.run("UPDATE plans SET status = ?, review = ? WHERE id = ?", review.status, toJson(stored), id);
  });
}

export type HistoryEntry = PastReview & { plan: string };

/** Comparing plans means reading them whole, so only this many of an author's latest are compared. */
const PLANS_COMPARED = 500;

/**
 * The reviews of a plan and of its twins, oldest first. A definition that is sent again becomes a new plan, so a twin is
 * a plan by the same author with the same steps, values and folder.
 */
export function reviewHistory(db: Database, { id, actor }: Plan): HistoryEntry[] {
  const whatItDoes = "json_extract(plan, '$.steps', '$.values', '$.cwd')";
  const rows = db.all<{ id: string; review: string }>(
    `SELECT id, review FROM plans
     WHERE seq IN (
       SELECT seq FROM plans INDEXED BY plans_by_status
       WHERE status IS NOT NULL AND summary ->> '$.actor.name' = @name AND summary ->> '$.actor.agent' = @agent
       ORDER BY id = @id DESC, seq DESC LIMIT ${PLANS_COMPARED})
     AND ${whatItDoes} = (SELECT ${whatItDoes} FROM plans WHERE id = @id)`,
    { id, name: actor.name, agent: Number(actor.agent) },
  );
  const entries = rows.flatMap((row) => {
    const review = parseJson<Review>(row.review);
    return [...(review.earlier ?? []), review].map((entry) => ({ ...asPast(entry), plan: row.id }));
  });
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
