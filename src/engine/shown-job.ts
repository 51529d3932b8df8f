// A job as callers get it: with its result in full where that is of a size to hand over, and without the bulk of a
// `for_each` that is too large for one reply.

import type { BlobRef } from "../core/blob.ts";
import type { Value } from "../core/value.ts";
import type { Session } from "../drivers/session.ts";
import { countStatuses, type Job, type JobStep, wentWrong } from "../plan/job.ts";
import { blobBytes, holdsBlob, isOuterBlob, replaceBlobs } from "./inner-blobs.ts";
import { sizeOf } from "./output-size.ts";
import { isItemPath } from "./step-paths.ts";

/** A job's result is given in full up to this size, and as a blob beyond it. */
export const RESULT_BYTES = 16 * 1024 * 1024;
/** A `for_each` is shortened when it has both more items and more in their outputs, commands and errors than this. */
const LONG = { items: 1000, characters: 8 * 1024 * 1024 };
/** How many of its first items are then shown, and how many of the others that need attention. */
const SHOWN = { first: 100, others: 1000 };

function weightOf({ output, attempts, error, children = [] }: JobStep): number {
  const own = sizeOf(output) + blobBytes(output) + (attempts.at(-1)?.action.length ?? 0) + (error?.message.length ?? 0);
  return children.reduce((sum, child) => sum + weightOf(child), own);
}

function shortened(step: JobStep): JobStep {
  const { children } = step;
  if (!children) return step;
  const isLong =
    children.length > LONG.items && children.reduce((sum, item) => sum + weightOf(item), 0) > LONG.characters;
  if (!isLong || !isItemPath(children[0]?.id ?? "")) return { ...step, children: children.map(shortened) };
  const others = children.slice(SHOWN.first).filter((item) => wentWrong(item) || item.status === "running");
  const shown = [...children.slice(0, SHOWN.first), ...others.slice(0, SHOWN.others)];
  return { ...step, item_statuses: countStatuses(children), children: shown.map(shortened) };
}

/** An output with the content of its blobs, masked, as far as that fits in a result. */
export function withContent({ secrets, blobs }: Session, output: Value): Value {
  if (isOuterBlob(output) && blobBytes(output) > RESULT_BYTES) return output;
  let room = RESULT_BYTES;
  return replaceBlobs(output, (blob: BlobRef): Value => {
    room -= blob.bytes;
    try {
      return room < 0 ? blob : secrets.mask(blobs.load(blob));
    } catch {
      return blob;
    }
  });
}

/** The session is opened only if the result is in a blob. */
export async function jobForCaller(job: Job, open: () => Session | Promise<Session>): Promise<Job> {
  const output = holdsBlob(job.output) ? withContent(await open(), job.output) : job.output;
  return { ...job, steps: job.steps.map(shortened), output };
}
