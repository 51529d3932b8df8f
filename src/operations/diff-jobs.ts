// Compares two jobs as the log holds them, so a secret is compared, and shown, only by its mark.

import { isDeepStrictEqual } from "node:util";
import { unifiedDiff } from "../builtins/preview/unified-diff.ts";
import { isFields, mapParts, own, toJson, type Value } from "../core/value.ts";
import { withContent } from "../engine/stored-values.ts";
import type { JobStep, JobSummary } from "../plan/job.ts";
import { shortenMarks } from "../secrets/marks.ts";
import { summaryOf } from "../store/jobs.ts";
import type { Context } from "./context.ts";
import { findJobRow, sessionOf, stateOf } from "./find-jobs.ts";

const MOST_LISTED = 200;
/** A longer value is given only as a diff. */
const LONGEST_VALUE = 2000;

export interface Difference {
  /** Such as `status`, `inputs.url`, `steps.fetch.output` or `steps.refunds[3].status`. */
  place: string;
  /** The two values, unless one is long. A job that has no such input or step gives null. */
  a?: Value;
  b?: Value;
  /** A unified diff, if either value has several lines or is long. */
  diff?: string;
}

export interface JobsDiff {
  a: JobSummary;
  b: JobSummary;
  same: boolean;
  differences: Difference[];
  /** How many more differences there are than those listed. */
  more: number;
}

/** The output of a `for_each` or of a named plan only repeats those of its parts. */
function factsOfStep({ status, attempts, error, output, children }: JobStep): Record<string, Value | undefined> {
  return {
    status,
    action: attempts.at(-1)?.action,
    error: error?.message,
    output: children?.length ? undefined : output,
  };
}

async function readJob(context: Context, reference: string) {
  const row = await findJobRow(context, reference);
  const { job, steps } = stateOf(context, row);
  const session = await sessionOf(context, job);
  return { summary: summaryOf(row), job, steps, load: (value: Value) => withContent(session, value) };
}

/** The order of an object's fields is no difference. */
function withSortedFields(value: Value): Value {
  const sorted = isFields(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
  return mapParts(sorted, withSortedFields);
}

function describe(place: string, a: Value, b: Value): Difference {
  const areTexts = typeof a === "string" && typeof b === "string";
  const asText = (value: Value) => (areTexts ? (value as string) : toJson(withSortedFields(value), 2));
  const [before, after] = [asText(a), asText(b)];
  const isLong = Math.max(before.length, after.length) > LONGEST_VALUE;
  const hasLines = before.includes("\n") || after.includes("\n");
  const needsDiff = (isLong || hasLines) && before !== after;
  // The diff would remark on a last line that has no end, which matters only if that is how they differ.
  const end = before.endsWith("\n") || after.endsWith("\n") ? "" : "\n";
  const diff = needsDiff ? unifiedDiff(place, before + end, after + end) : undefined;
  return { place, ...(!isLong && { a, b }), diff };
}

const inEither = (a: Iterable<string>, b: Iterable<string>) => new Set([...a, ...b]);

export async function diffJobs(context: Context, first: string, second: string): Promise<JobsDiff> {
  const a = await readJob(context, first);
  const b = await readJob(context, second);
  const differences: Difference[] = [];
  let more = 0;
  function compare(place: string, storedA: Value = null, storedB: Value = null): void {
    if (isDeepStrictEqual(storedA, storedB)) return;
    const [valueA, valueB] = [a.load(storedA), b.load(storedB)];
    if (isDeepStrictEqual(valueA, valueB)) return;
    if (differences.length < MOST_LISTED) differences.push(describe(place, shortenMarks(valueA), shortenMarks(valueB)));
    else more++;
  }

  compare("status", a.job.status, b.job.status);
  compare("error", a.job.error?.message, b.job.error?.message);
  compare("cwd", a.job.cwd, b.job.cwd);
  for (const name of inEither(Object.keys(a.job.inputs), Object.keys(b.job.inputs))) {
    compare(`inputs.${name}`, own(a.job.inputs, name), own(b.job.inputs, name));
  }
  compare("output", a.job.output, b.job.output);
  for (const path of inEither(a.steps.keys(), b.steps.keys())) {
    const [stepA, stepB] = [a.steps.get(path), b.steps.get(path)];
    if (!stepA || !stepB) compare(`steps.${path}.status`, stepA?.status, stepB?.status);
    else {
      const factsB = factsOfStep(stepB);
      for (const [name, fact] of Object.entries(factsOfStep(stepA)))
        compare(`steps.${path}.${name}`, fact, factsB[name]);
    }
  }
  return { a: a.summary, b: b.summary, same: differences.length === 0, differences, more };
}
