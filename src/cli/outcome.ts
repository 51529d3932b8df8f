import { hasEnded, type Job, waitsForPerson } from "../plan/job.ts";
import type { Cli } from "./action.ts";
import { print } from "./output.ts";
import { showBulkChanges, showFailedItems } from "./views/result.ts";
import { say } from "./views/text.ts";

/** Tells a person what a job's result or error does not: what it waits to do, what it did, and how to undo that. */
export async function tellOutcome(cli: Cli, job: Job, isPreviewSeen: boolean): Promise<void> {
  const summary = job.status === "running" || job.status === "succeeded" ? "" : showBulkChanges(job, cli);
  if (summary) say(summary);
  if (job.status === "succeeded" && job.failed_items && process.stderr.isTTY) say(showFailedItems(job));
  const tip = hasEnded(job) && (await import("./undo-tip.ts")).undoTip(cli.behest.context, job);
  if (tip) cli.tips.push(tip);
  if (waitsForPerson(job)) {
    const { showWaiting, showWaysOn } = await import("./views/preview.ts");
    print(isPreviewSeen ? showWaysOn(job) : showWaiting(job, { lookup: cli.behest.context.catalog.get }));
  }
}
