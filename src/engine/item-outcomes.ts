// How a `for_each` step ends, given how its items did.

import { BehestError, type ErrorInfo } from "../core/errors.ts";
import type { StepOutcome } from "./protocol.ts";

type ItemOutcome = Pick<StepOutcome, "status" | "error" | "unmet">;

/** The error of a step whose output did not meet its capability's `expect`. */
export const unmetError = (message: string): ErrorInfo => new BehestError("integration_error", message).info;

/**
 * The error of a `for_each` that achieved nothing: each item that ran failed, or did not meet its capability's `expect`.
 * One whose items were all skipped, or that had none, has no error.
 */
export function errorOfItems(items: ItemOutcome[]): ErrorInfo | undefined {
  const ran = items.filter(({ status }) => status !== "skipped");
  if (ran.some(({ status, unmet }) => status === "succeeded" && unmet === undefined)) return undefined;
  const unmet = ran.find((item) => item.unmet !== undefined)?.unmet;
  const first = unmet === undefined ? ran[0]?.error : unmetError(unmet);
  if (!first || ran.length === 1) return first;
  return { ...first, message: `All ${ran.length} items failed. For example: ${first.message}` };
}
