// The rows that belong to a pruned job or plan, and two ways to be rid of them: deleting them, or copying the rest.

import { own, parseJson, toJson } from "../core/value.ts";
import type { Plan } from "../plan/plan.ts";
import type { Database } from "./database.ts";
import type { PruneSelection } from "./prune-selection.ts";

const JOBS = "(SELECT value FROM json_each(@jobs))";
const PLANS = "(SELECT value FROM json_each(@plans))";
const KEPT_IDS = `(SELECT id FROM main.jobs WHERE seq NOT IN ${JOBS} UNION ALL SELECT id FROM main.plans WHERE id NOT IN ${PLANS})`;

/** For each table that holds anything of a job or a plan, the rows that go. A new table of that kind belongs here. */
export const PRUNED_ROWS: Record<string, string> = {
  jobs: `seq IN ${JOBS}`,
  job_events: `job IN ${JOBS}`,
  job_calls: `job IN ${JOBS}`,
  job_capabilities: `job IN ${JOBS}`,
  job_texts: `job IN ${JOBS}`,
  job_environments: `job IN ${JOBS}`,
  job_snapshots: `job IN ${JOBS}`,
  // No schedule goes, since `selectForPruning` leaves its plan.
  schedules: "0",
  schedule_runs: `job IN ${JOBS}`,
  unattended_jobs: `job IN ${JOBS}`,
  plans: `id IN ${PLANS}`,
  requests: `plan_id IN ${PLANS}`,
  // The key of a `last` memo names a folder that the user worked in.
  memos: `CASE WHEN key GLOB 'last *' THEN value ->> '$' NOT IN ${KEPT_IDS}
               WHEN key GLOB 'fixed by *' THEN substr(key, length('fixed by ') + 1) NOT IN ${KEPT_IDS}
               WHEN key GLOB 'shapes of *' OR key GLOB 'schedule of *'
                 THEN substr(key, instr(key, ' of ') + length(' of ')) NOT IN ${KEPT_IDS}
               ELSE 0 END`,
};

const parametersOf = ({ jobs, plans }: PruneSelection) => ({ jobs: toJson(jobs), plans: toJson(plans) });

/** Tables first, since an index needs its table. A home that is not yet migrated lacks some of them. */
const schemaOf = (db: Database) =>
  db.all<{ type: string; name: string; sql: string }>(
    "SELECT type, name, sql FROM main.sqlite_master WHERE sql IS NOT NULL ORDER BY type != 'table', rowid",
  );

/** Deletes the selected rows, inside the caller's transaction. Their bytes stay in the file until it is compacted. */
export function deleteRows(db: Database, selection: PruneSelection): void {
  const parameters = parametersOf(selection);
  for (const { name } of schemaOf(db)) {
    const condition = own(PRUNED_ROWS, name);
    if (condition) db.run(`DELETE FROM ${name} WHERE ${condition}`, parameters);
  }
  for (const id of selection.plansLeft) storeWithoutJobData(db, id, "main");
}

/** The bytes of a database file that holds everything but the selected rows. It is built in memory. */
export function imageWithout(db: Database, selection: PruneSelection): Buffer {
  db.run("PRAGMA foreign_keys = OFF");
  db.run("PRAGMA temp_store = MEMORY");
  db.run("ATTACH ':memory:' AS copy");
  const parameters = { ...parametersOf(selection), left: toJson(selection.plansLeft) };
  const schema = schemaOf(db).filter(({ name }) => name !== "sqlite_sequence");
  for (const { type, name, sql } of schema) {
    db.run(sql.replace(/^CREATE (UNIQUE )?(TABLE|INDEX) /, "$&copy."));
    if (type !== "table") continue;
    const isPruned = own(PRUNED_ROWS, name) ?? "0";
    // These are copied below, once they have lost their jobs' data.
    const comesLater = name === "plans" ? "id IN (SELECT value FROM json_each(@left))" : "0";
    db.run(`INSERT INTO copy.${name} SELECT * FROM main.${name} WHERE NOT (${isPruned} OR ${comesLater})`, parameters);
  }
  for (const id of selection.plansLeft) storeWithoutJobData(db, id, "copy");
  db.run("DELETE FROM copy.sqlite_sequence");
  db.run("INSERT INTO copy.sqlite_sequence SELECT * FROM main.sqlite_sequence");
  db.run(`PRAGMA copy.user_version = ${db.version}`);
  // These two bytes of the header say that the file uses a write-ahead log, which a database in memory never does.
  return db.serialize("copy").fill(2, 18, 20);
}

/**
 * Stores a plan again without its piped data, and without the inputs of an approval that has been used. A piped input
 * also becomes required, so that running the plan again asks for the data and does not go on with other data.
 */
function storeWithoutJobData(db: Database, id: string, into: "main" | "copy"): void {
  const row = db.get<{ plan: string }>("SELECT plan FROM main.plans WHERE id = ?", id) as { plan: string };
  const plan = parseJson<Plan>(row.plan);
  for (const name of plan.piped ?? []) {
    delete plan.values[name];
    delete plan.inputs[name]?.default;
    delete plan.inputs[name]?.optional;
  }
  db.run(
    `INSERT OR REPLACE INTO ${into}.plans
     SELECT seq, id, direct, status, json_remove(review, '$.inputs'), summary, ? FROM main.plans WHERE id = ?`,
    toJson(plan),
    id,
  );
}
