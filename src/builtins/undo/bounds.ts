// How much is kept for undo, and for how long.
import { milliseconds } from "../../core/duration.ts";
import { bytesOf } from "../../core/size.ts";
import type { Session } from "../../drivers/session.ts";
import type { Config } from "../../home/config.ts";
import { readUsage } from "./usage.ts";

export interface Bounds {
  keep: boolean;
  maxBytes: number;
  maxAgeMs: number;
  /** Why a change past `maxBytes` cannot be undone. */
  tooLarge: string;
}

export const SWITCHED_OFF = "`undo.keep` is off";

export function boundsOf({ undo = {} }: Config): Bounds {
  const { keep = true, max_size = "1GB", max_age = "7d" } = undo;
  const shownSize = typeof max_size === "number" ? `${max_size} bytes` : max_size;
  return {
    keep,
    maxBytes: bytesOf(max_size),
    maxAgeMs: milliseconds(max_age),
    tooLarge: `its copy would pass the ${shownSize} that \`undo.max_size\` allows`,
  };
}

/** Tells beforehand which of a job's changes will not be kept. Older jobs' copies make way, so only its own count. */
export class KeepForecast {
  readonly #bounds: Bounds;
  #keptBytes: number;

  /** Give the job's id if it may have changed files already. */
  constructor({ home }: Session, jobId?: string) {
    this.#bounds = boundsOf(home.config);
    this.#keptBytes = (jobId && readUsage(home).get(jobId)?.bytes) || 0;
  }

  /** Why the next change, which deletes or replaces this many bytes, could not be undone. Nothing if it could. */
  wouldKeep(bytes: number): string | undefined {
    const { keep, maxBytes, tooLarge } = this.#bounds;
    if (!keep) return SWITCHED_OFF;
    if (bytes > 0 && this.#keptBytes + bytes > maxBytes) return tooLarge;
    this.#keptBytes += bytes;
    return undefined;
  }
}
