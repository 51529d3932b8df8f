import { countStatuses, type JobStep, wentWrong } from "../plan/job.ts";
import { blobBytes } from "./inner-blobs.ts";
import { sizeOf } from "./output-size.ts";
import { isItemPath } from "./step-paths.ts";

/** A `for_each` is shortened when it has both more items and more in their outputs, commands and errors than this. */
const LONG = { items: 1000, characters: 8 * 1024 * 1024 };
/** How many of its first items are then shown, and how many of the others that need attention. */
const SHOWN = { first: 100, others: 1000 };

function weightOf({ output, attempts, error, children = [] }: JobStep): number {
  const own = sizeOf(output) + blobBytes(output) + (attempts.at(-1)?.action.length ?? 0) + (error?.message.length ?? 0);
  return children.reduce((sum, child) => sum + weightOf(child), own);
}

/** A step without the bulk of a `for_each` that is too large for one reply. */
export function shortened(step: JobStep): JobStep {
  const { children } = step;
  if (!children) return step;
  const isLong =
    children.length > LONG.items && children.reduce((sum, item) => sum + weightOf(item), 0) > LONG.characters;
  if (!isLong || !isItemPath(children[0]?.id ?? "")) return { ...step, children: children.map(shortened) };
  const others = children.slice(SHOWN.first).filter((item) => wentWrong(item) || item.status === "running");
  const shown = [...children.slice(0, SHOWN.first), ...others.slice(0, SHOWN.others)];
  return { ...step, item_statuses: countStatuses(children), children: shown.map(shortened) };
}
