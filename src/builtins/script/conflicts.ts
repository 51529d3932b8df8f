// A script's changes were worked out from the folder as it was. They must not be laid over what came later.

import { dirname } from "node:path";
import { BehestError } from "../../core/errors.ts";
import type { OverlayRun } from "./changes.ts";
import { entryAt, readTree, withDescendants } from "./entries.ts";

/** The two times are each rounded from nanoseconds, in different ways. */
const ROUNDING_MS = 0.001;

/** The first path that the run would change, and that something else has changed since the script started. */
async function firstConflict(
  { cwd, startedAt, changes }: OverlayRun,
  signal: AbortSignal,
): Promise<string | undefined> {
  /** What the run's own earlier changes take away or put there, which says nothing of the folder as it is now. */
  const own = new Set<string>();
  const isOwn = (path: string): boolean => own.has(path) || (path !== "." && isOwn(dirname(path)));
  for (const change of changes) {
    const { kind, path } = change;
    const newPath = kind === "move" ? change.to : "replaces" in change && !change.replaces ? path : undefined;
    if (newPath !== undefined && !isOwn(newPath) && entryAt(cwd, newPath)) return newPath;
    const losesSomething = kind === "delete" || kind === "move" || ("replaces" in change && change.replaces);
    if (!losesSomething) continue;
    const entry = entryAt(cwd, path);
    if (!entry) return path;
    const entries = withDescendants(await readTree(cwd, entry, signal));
    const newer = [...entries].find(({ stats }) => Number(stats.ctimeNs) / 1e6 > startedAt + ROUNDING_MS);
    if (newer) return newer.path;
    own.add(path);
  }
  return undefined;
}

export async function refuseConflicts(run: OverlayRun, signal: AbortSignal): Promise<void> {
  const path = await firstConflict(run, signal);
  if (path === undefined) return;
  throw new BehestError("validation_error", `Nothing was changed, as ${path} changed after the script started.`, {
    suggestion: "Run the script again, on the files as they are now.",
  });
}
