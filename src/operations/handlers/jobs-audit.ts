import { BehestError } from "../../core/errors.ts";
import { callsOf, chainFault, jobStatistics, type PastCall } from "../../engine/audit.ts";
import type { Job } from "../../plan/job.ts";
import { eachJob, type JobQuery } from "../../store/jobs-queries.ts";
import type { Context } from "../context.ts";
import { findJobRow, freshQuery, stateOf, toQuery } from "../find-jobs.ts";
import type { JobsInputs } from "../table/jobs.ts";

export async function stats(context: Context, filter: JobsInputs["stats"]) {
  return jobStatistics(context.home.db, await freshQuery(context, filter));
}

/** Whole jobs, newest first, each read when it is asked for. `head` is the end of its hash chain. */
async function exportJobs(context: Context, filter: JobsInputs["export"]) {
  return wholeJobs(context, await freshQuery(context, filter));
}

function* wholeJobs(context: Context, query: JobQuery): Generator<Job & { head: string }> {
  for (const row of eachJob(context.home.db, query)) yield { ...stateOf(context, row).job, head: row.head };
}

export { exportJobs as export };

/** Checks the hash chain of one job, or of all. It throws if an event was changed or is missing. */
export async function verify(
  context: Context,
  { id }: JobsInputs["verify"],
): Promise<{ verified: number; head?: string }> {
  const one = id === undefined ? undefined : await findJobRow(context, id);
  const flawed: { id: string; flaw: string }[] = [];
  let verified = 0;
  for (const row of one ? [one] : eachJob(context.home.db, toQuery(context, {}))) {
    const flaw = chainFault(context.home.db, row);
    if (flaw) flawed.push({ id: row.id, flaw });
    else verified++;
  }
  if (flawed.length === 0) return { verified, head: one?.head };
  const lines = flawed.slice(0, 50).map(({ id, flaw }) => `  job ${id}: ${flaw}`);
  throw new BehestError("validation_error", ["The log is not as behest wrote it:", ...lines].join("\n"), {
    suggestion: "Compare these jobs with a backup or an earlier export before you trust or resume them.",
    data: { verified, flawed },
  });
}

/** Erases jobs that have ended, with all their data. */
export async function prune({ home }: Context, options: JobsInputs["prune"]) {
  const { pruneHome } = await import("../../engine/prune.ts");
  return pruneHome(home.path, options, (work) => home.db.whileClosed(work));
}

/** A capability's latest attempts, newest first. */
export function calls(context: Context, { capability, status, limit }: JobsInputs["calls"]): PastCall[] {
  const found: PastCall[] = [];
  for (const row of eachJob(context.home.db, toQuery(context, { capability }))) {
    // A job can have more calls than fit in memory, so only the last few are held.
    const latest: PastCall[] = [];
    for (const call of callsOf(context.home.db, row)) {
      if (call.use !== capability || (status !== undefined && call.status !== status)) continue;
      latest.push(call);
      if (found.length + latest.length > limit) latest.shift();
    }
    for (const call of latest.reverse()) found.push(call);
    if (found.length >= limit) break;
  }
  return found;
}
