// How much one run of a script may print and change. Its time is bounded by the step's `timeout`.

import { statfsSync } from "node:fs";
import { CallFailure } from "../../core/call-failure.ts";
import { showSize } from "../../plan/preview-wording.ts";

export const LIMITS = { outputBytes: 256e6, changedBytes: 4e9, changedFiles: 100_000 };

const POLL_MS = 50;

export const tooMuchChanged = (amount: string): CallFailure =>
  new CallFailure(`Nothing was changed, as the script wrote more than ${amount}.`, {
    suggestion:
      "Split the work. A file or folder that a script moves counts as written, so move large ones with fs.move.",
  });

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/**
 * Runs `work`, and aborts its signal if the disk of `folder` fills by more than the limit. The free space is watched,
 * and not the folder, because that also shows a file that was deleted and is still being written.
 */
export async function withDiskLimit<T>(
  folder: string,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const freeAtStart = freeBytes(folder);
  // Applying the changes copies them, which takes as much room again.
  const limit = Math.min(LIMITS.changedBytes, freeAtStart / 2);
  const controller = new AbortController();
  const timer = setInterval(() => {
    if (freeAtStart - freeBytes(folder) > limit) controller.abort(tooMuchChanged(showSize(limit)));
  }, POLL_MS);
  try {
    return await work(AbortSignal.any([outer, controller.signal]));
  } finally {
    clearInterval(timer);
  }
}
