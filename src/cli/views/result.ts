import type { Schema } from "../../core/schema.ts";
import { isFields, mapValues, own, type Value } from "../../core/value.ts";
import { bulkSummaries, resultIsBulkReplies } from "../../plan/bulk-wording.ts";
import { type Job, wentWrong } from "../../plan/job.ts";
import { showSize } from "../../plan/preview-wording.ts";
import { readPlan } from "../../store/plans.ts";
import type { Cli } from "../action.ts";
import { glyph } from "./job-tree.ts";
import { showValue } from "./table.ts";
import { color, localTime, oneLine, paint } from "./text.ts";
import { wrapped } from "./wrap.ts";

const FAILURES_SHOWN = 5;

/** Sizes and times as people read them, wherever the type says that a value is one. */
function readable(value: Value, { format, items = {}, properties }: Schema): Value {
  if (Array.isArray(value)) return value.map((item) => readable(item, items));
  if (isFields(value)) return mapValues(value, (field, name) => readable(field, own(properties, name) ?? {}));
  if (format === "bytes" && typeof value === "number") return showSize(value);
  return format === "date-time" && typeof value === "string" && Date.parse(value) ? localTime(value) : value;
}

/** A line for each bulk change that a job made, such as "Deleted 14 files." */
export function showBulkChanges(job: Job, { behest: { context } }: Cli): string {
  const plan = readPlan(context.home.db, job.plan_id);
  const summaries = bulkSummaries(plan, job, (use) => context.catalog.get(use)?.description);
  return summaries.map((summary) => `${oneLine(summary)}.`).join("\n");
}

/** Why items failed in a job that went on past them. The live view has room for only the start of each reason. */
export function showFailedItems({ id, steps, failed_items: failedCount = 0 }: Job): string {
  const failed = steps.flatMap(({ children = [] }) => children.filter(wentWrong)).slice(0, FAILURES_SHOWN);
  const rows = failed.flatMap((item) => [
    ...wrapped(`${item.id}: ${item.error?.message.trim().split("\n", 1)[0]}`, { margin: `${glyph(item.status)} ` }),
  ]);
  const rest = failedCount > failed.length ? [color.dim(`For the others: behest jobs show ${id}`)] : [];
  return [...rows, ...rest].join("\n");
}

/** What a person sees when a job has run. */
export async function showResult({ job }: { job: Job }, cli: Cli): Promise<string> {
  const { behest } = cli;
  if (job.status === "running") return `Job ${job.id} is running. Follow it with \`behest jobs watch ${job.id}\`.`;
  if (job.status === "waiting") return (await import("./preview.ts")).showWaysOn(job);
  const summary = showBulkChanges(job, cli);
  if (job.output === null) return summary || `Job ${job.id} ${paint(job.status)}.`;
  if (summary && resultIsBulkReplies(readPlan(behest.context.home.db, job.plan_id))) return summary;
  const { type, display } = await behest.plans.resultOf(job.plan_id);
  return [summary, showValue(readable(job.output, type), display)].filter(Boolean).join("\n\n");
}
