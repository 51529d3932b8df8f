// Tells people what they would otherwise miss, by calling the capabilities that `notify` in the settings names.
//
// Each call is a job in the log. Such a job is never marked as unattended, so its failure causes no further message.

import { hash } from "node:crypto";
import { toJson } from "../../core/value.ts";
import { currentRow } from "../../engine/history.ts";
import type { StartedJob } from "../../engine/launch.ts";
import { type Job, waitsForPerson } from "../../plan/job.ts";
import { readJobRow } from "../../store/jobs.ts";
import {
  deleteMessage,
  markSeen,
  movedUnattendedJobs,
  queueMessage,
  unsentMessages,
} from "../../store/notifications.ts";
import { scheduleOfJob } from "../../store/schedules.ts";
import type { Context } from "../context.ts";
import { stateOf } from "../find-jobs.ts";
import { jobMessage } from "./messages.ts";
import { notifyTargets, startNotification } from "./notification-job.ts";

const askedOf = ({ questions, pending = [] }: Job): string => toJson((questions ?? pending).map(({ step }) => step));

/** Queues a message for each unattended job that has newly failed, or has come to wait for a person. */
function queueJobMessages(context: Context): void {
  const { db } = context.home;
  for (const { id, seen_asking } of movedUnattendedJobs(db)) {
    const row = currentRow(context.home, id);
    if (row.status === "running") continue;
    const job = row.status === "succeeded" ? undefined : stateOf(context, row).job;
    const asking = job && waitsForPerson(job) ? askedOf(job) : null;
    // A job that is woken by a timer while its question is open comes to wait for the same answer again.
    const isNews = job && (asking === null || asking !== seen_asking);
    const message = isNews && jobMessage(job, scheduleOfJob(db, row));
    db.transaction(() => markSeen(db, row, asking) && message && queueMessage(db, message));
  }
}

/** Starts a job for each message that is owed and each capability that is to hear of it, and gives those jobs. */
export async function* sendNotifications(context: Context): AsyncGenerator<{ job: StartedJob; schedule?: string }> {
  const { home, catalog } = context;
  queueJobMessages(context);
  const unsent = unsentMessages(home.db);
  if (unsent.length > 0) await catalog.refresh();
  for (const { id, message } of unsent) {
    let isUnderWay = false;
    for (const [index, target] of notifyTargets(home.config).entries()) {
      if (target.on && !target.on.includes(message.event)) continue;
      // Every process works out the same id, so none sends what another has, even if that one died halfway.
      const jobId = hash("sha256", `${id} ${index}`).slice(0, id.length);
      const job = await startNotification(context, { jobId, target, message });
      if (job) yield { job, schedule: message.schedule };
      isUnderWay ||= readJobRow(home.db, jobId)?.status === "running";
    }
    // The message is kept until its jobs have ended, in case their process dies.
    if (!isUnderWay) deleteMessage(home.db, id);
  }
}
