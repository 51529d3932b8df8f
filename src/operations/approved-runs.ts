// An agent's request can wait in several previews at once, and on its plan's own page too. The first approval among them
// answers the request, so that people who each find one of them do not have it carried out twice.

import { hash } from "node:crypto";
import { BehestError } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import type { Job } from "../plan/job.ts";
import type { Database } from "../store/database.ts";
import { readMemo, writeMemo } from "../store/memos.ts";

type Run = Pick<Job, "id" | "plan_id" | "inputs" | "cwd">;

const memoOf = ({ plan_id, inputs, cwd }: Run): string =>
  `approved run of ${plan_id} ${hash("sha256", toJson([inputs, cwd]))}`;

export function noteApprovedRun(db: Database, run: Run): void {
  writeMemo(db, memoOf(run), { job: run.id, at: new Date().toISOString() });
}

/** Makes a preview the job that carries out its request. It throws if another has become that since the preview began. */
export function claimRequest(db: Database, preview: Job): void {
  db.transaction(() => {
    const last = readMemo<{ job: string; at: string }>(db, memoOf(preview));
    if (!last || last.job === preview.id || last.at < preview.started_at) return noteApprovedRun(db, preview);
    const message = `Nothing ran: after this preview, the same request was approved as job ${last.job}.`;
    throw new BehestError("validation_error", message, {
      suggestion: `End this job with \`behest jobs cancel ${preview.id}\`. To do it a second time, preview the plan again.`,
      data: { job: preview, approved_job: last.job },
    });
  });
}
