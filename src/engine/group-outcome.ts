// How a group of tasks ends once all of them have: a `for_each`, a nested plan, or the whole job.

import { BehestError, type ErrorInfo } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import type { Value } from "../core/value.ts";
import type { JobEventBody, JobStatus } from "../plan/job.ts";
import { errorOfItems } from "./item-outcomes.ts";
import { Deferred, type StepOutcome, stepError } from "./protocol.ts";
import { type Failure, failed, type Group, UNDECIDED } from "./tasks.ts";

/** Only the job has an error for it, which says how many steps were cut short with an unknown outcome. */
export function cancelledOutcome({ owner }: Group, unknownSteps: number): StepOutcome {
  const doubt = unknownSteps > 0 ? ` ${plural(unknownSteps, "step")} may have taken effect.` : "";
  const error = owner ? undefined : new BehestError("cancelled", `The job was cancelled.${doubt}`).info;
  return { status: "cancelled", output: null, error };
}

/** `keep` gives the group's result as the job keeps it. */
export function groupOutcome(group: Group, keep: (result: Value) => Value): StepOutcome | Deferred {
  const { failure, incomplete, result, tasks } = group;
  if (failure) return failed(failure.error);
  if (incomplete) return { status: "blocked", output: null };
  if (group.undecided) return UNDECIDED;
  try {
    const output = keep(result(tasks));
    const error = tasks[0]?.item && errorOfItems(tasks.map(({ outcome }) => outcome as StepOutcome));
    return error ? { status: "failed", output, error } : { status: "succeeded", output };
  } catch (error) {
    if (error instanceof Deferred) return error;
    const info = stepError(error);
    return failed({ ...info, message: `output: ${info.message}` });
  }
}

/** A plan's error as people read it. It names the step that failed, unless the plan has only that one. */
export function placedError({ failure, tasks }: Group, { status, error }: StepOutcome): ErrorInfo | undefined {
  const isOnlyStep = tasks.length === 1 && failure?.path === tasks[0]?.path;
  const place = status === "failed" && failure && !isOnlyStep ? `Step ${failure.path}: ` : "";
  return error && { ...error, message: place + error.message };
}

const HANDLERS_NAMED = 5;

/** A job's last event. Its error also names the handlers that failed, as a failed rollback must not go unnoticed. */
export function jobEnd(
  group: Group,
  outcome: StepOutcome,
  failedItems: number,
  failedHandlers: Failure[],
): JobEventBody {
  const error = placedError(group, outcome);
  const others = failedHandlers.filter(({ path }) => path !== group.failure?.path).slice(0, HANDLERS_NAMED);
  const more = others.map(({ path, error }) => `\nThe handler ${path} failed too: ${error.message}`).join("");
  return {
    type: "job.finished",
    status: outcome.status as JobStatus,
    output: outcome.output,
    error: error && { ...error, message: error.message + more },
    failed_items: failedItems || undefined,
  };
}
