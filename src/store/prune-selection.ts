// Decides what `jobs prune` takes. It only reads, so it works on a full disk, and on the tables of every release.

import type { Database } from "./database.ts";
import { neededBySchedules } from "./schedules.ts";

export interface PruneRules {
  /** Only what was started or made before this time. */
  until?: string;
  /** How many of the newest jobs stay, whatever their age. */
  keep: number;
  /** Whether stored plans that nothing uses go too. */
  plans: boolean;
  /** The `seq` of each job that reads `running` although its runner has died. */
  abandoned: number[];
}

export interface PruneSelection {
  /** The `seq` of each job to delete. */
  jobs: number[];
  /** The ids of the plans to delete. */
  plans: string[];
  /** The plans that stay although all their jobs go. They lose the data that was given to those jobs. */
  plansLeft: string[];
  /** How many of the plans to delete are in `plans list`. The others are those of direct calls. */
  listedPlans: number;
}

interface PlanLinks {
  id: string;
  direct: 0 | 1;
  status: string | null;
  created_at: string;
  parent: string | null;
  /** For a recalled plan: the plan that it came from. */
  source: string | null;
}

/** Sorts after every date. */
const END_OF_TIME = "9";

export function selectForPruning(db: Database, rules: PruneRules): PruneSelection {
  const { until = END_OF_TIME, keep } = rules;
  const abandoned = new Set(rules.abandoned);
  const scheduled = neededBySchedules(db);
  const all = db.all<{ seq: number; id: string; plan_id: string; status: string; started_at: string }>(
    "SELECT seq, id, plan_id, status, started_at FROM jobs ORDER BY seq DESC",
  );
  const jobs: number[] = [];
  const ranPruned = new Set<string>();
  const ranKept = new Set<string>();
  for (const [index, { seq, id, plan_id, status, started_at }] of all.entries()) {
    const hasEnded = (status !== "running" && status !== "waiting") || abandoned.has(seq);
    const goes = hasEnded && index >= keep && started_at < until && !scheduled.jobs.has(id);
    if (goes) jobs.push(seq);
    (goes ? ranPruned : ranKept).add(plan_id);
  }

  const plans = readPlanLinks(db);
  const awaitsRun = ({ status }: PlanLinks) => status === "waiting" || status === "approved";
  const used = withParents(plans, (plan) => ranKept.has(plan.id) || awaitsRun(plan) || scheduled.plans.has(plan.id));
  // A rejection keeps the plan's source from being recalled, so it is needed for as long as that source is.
  const blocksRecall = ({ status, source }: PlanLinks) => status === "rejected" && source !== null && used.has(source);
  const unused = [...plans.values()].filter((plan) => !used.has(plan.id));
  // A direct call's plan is nothing but its arguments, so it goes with its last job.
  const goesWithJob = ({ id, direct }: PlanLinks) => direct === 1 && ranPruned.has(id);
  const isOld = ({ created_at }: PlanLinks) => created_at < until;
  const deleted = new Set(
    unused.filter((plan) => goesWithJob(plan) || (rules.plans && isOld(plan) && !blocksRecall(plan))),
  );

  const behindPruned = withParents(plans, ({ id }) => ranPruned.has(id));
  const left = unused.filter((plan) => behindPruned.has(plan.id) && !deleted.has(plan));
  return {
    jobs,
    plans: [...deleted].map(({ id }) => id),
    plansLeft: left.map(({ id }) => id),
    listedPlans: [...deleted].filter(({ direct }) => !direct).length,
  };
}

function readPlanLinks(db: Database): Map<string, PlanLinks> {
  const rows = db.all<PlanLinks>(
    `SELECT id, direct, status, summary ->> 'created_at' AS created_at, plan ->> 'parent' AS parent, NULL AS source
     FROM plans`,
  );
  const plans = new Map(rows.map((plan) => [plan.id, plan]));
  const recalled = db.all<{ plan_id: string; source_id: string }>(
    "SELECT plan_id, source_id FROM requests WHERE plan_id != source_id",
  );
  for (const { plan_id, source_id } of recalled) {
    const plan = plans.get(plan_id);
    if (plan) plan.source = source_id;
  }
  return plans;
}

/** The ids of the plans that fit, and of those that they were edited or revised from. */
function withParents(plans: Map<string, PlanLinks>, fits: (plan: PlanLinks) => boolean): Set<string> {
  const ids = new Set([...plans.values()].filter(fits).map(({ id }) => id));
  // A set's iterator also visits what is added on the way.
  for (const id of ids) {
    const parent = plans.get(id)?.parent;
    if (parent) ids.add(parent);
  }
  return ids;
}

export const runningJobs = (db: Database) =>
  db.all<{ seq: number; engine: string; owner: string | null; started_at: string }>(
    "SELECT seq, engine, owner, started_at FROM jobs WHERE status = 'running'",
  );

/** A stored event or plan that names a blob. `at` is the time of an event that is being pruned. */
export interface BlobMention {
  text: string;
  isPruned: 0 | 1;
  at: string | null;
}

export const blobMentions = (db: Database, { jobs, plans }: PruneSelection): BlobMention[] =>
  db.all(
    `SELECT event AS text, job IN (SELECT value FROM json_each(?)) AS isPruned,
            iif(json_valid(event), event ->> 'at', NULL) AS at
     FROM job_events WHERE instr(event, '"$blob"')
     UNION ALL
     SELECT plan, id IN (SELECT value FROM json_each(?)), NULL FROM plans WHERE instr(plan, '"$blob"')`,
    JSON.stringify(jobs),
    JSON.stringify(plans),
  );
