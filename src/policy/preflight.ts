import { type ErrorInfo, toBehestError } from "../core/errors.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Guard } from "./guard.ts";
import { knownCalls, type PendingJob } from "./known-calls.ts";

/**
 * Shows the guard every argument that is known before the job starts, and gives its first objection, redacted.
 * So a step that is sure to be refused stops the job before its first step, and not halfway through.
 */
export function preflight(
  { guard, secrets }: { guard: Guard; secrets: Secrets },
  job: PendingJob,
): ErrorInfo | undefined {
  try {
    for (const { capability, args } of knownCalls(job)) guard.check(capability, args);
    return undefined;
  } catch (error) {
    const { info } = toBehestError(error);
    return { ...info, message: secrets.redact(info.message) };
  }
}
