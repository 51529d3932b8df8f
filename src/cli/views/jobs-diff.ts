import { toJson } from "../../core/value.ts";
import type { Difference, JobsDiff } from "../../operations/diff-jobs.ts";
import type { JobSummary } from "../../plan/job.ts";
import { diffRows } from "./file-diff.ts";
import { color, localTime, oneLine, paint, plural } from "./text.ts";

const heading = (sign: string, { id, status, started_at, title }: JobSummary): string =>
  `${sign} ${color.bold(`Job ${id}`)} ${paint(status)}, ${localTime(started_at)}: ${oneLine(title)}`;

function showDifference({ place, a = null, b = null, diff }: Difference): string {
  const name = color.bold(oneLine(place));
  if (diff !== undefined) return [name, ...diffRows(diff, "  ")].join("\n");
  const [before, after] = [toJson(a), toJson(b)];
  if (before === after) return `${name}  differs only in a secret`;
  return `${name}  ${color.red(oneLine(before))} → ${color.green(oneLine(after))}`;
}

export function showJobsDiff({ a, b, same, differences, more }: JobsDiff): string {
  const lines = same ? ["They have the same inputs, steps and outputs."] : differences.map(showDifference);
  if (more > 0) lines.push(color.dim(`… and ${plural(more, "more difference")}`));
  return [heading(color.red("-"), a), heading(color.green("+"), b), "", ...lines].join("\n");
}
