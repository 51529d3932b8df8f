import type { Schema } from "../../core/schema.ts";
import { isFields, mapValues, own, type Value } from "../../core/value.ts";
import type { Job } from "../../plan/job.ts";
import type { Cli } from "../action.ts";
import { showValue } from "./table.ts";
import { localTime, paint } from "./text.ts";

const UNITS = ["B", "kB", "MB", "GB", "TB"];

function size(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power]}`;
}

/** Sizes and times as people read them, wherever the type says that a value is one. */
function readable(value: Value, { format, items = {}, properties }: Schema): Value {
  if (Array.isArray(value)) return value.map((item) => readable(item, items));
  if (isFields(value)) return mapValues(value, (field, name) => readable(field, own(properties, name) ?? {}));
  if (format === "bytes" && typeof value === "number") return size(value);
  return format === "date-time" && typeof value === "string" && Date.parse(value) ? localTime(value) : value;
}

/** What a person sees when a job has run. */
export async function showResult({ job }: { job: Job }, { behest }: Cli): Promise<string> {
  if (job.status === "running") return `Job ${job.id} is running. Follow it with \`behest jobs watch ${job.id}\`.`;
  if (job.output === null) return `Job ${job.id} ${paint(job.status)}.`;
  const { type, display } = await behest.plans.resultOf(job.plan_id);
  return showValue(readable(job.output, type), display);
}
