// `undo.job`: a handler's rollback of its own job. That is a job of its own, which only the engine can start.
import { BehestError } from "../../core/errors.ts";
import type { CallWith } from "../builtin.ts";

export async function job(call: CallWith) {
  const rollback = await call.job?.rollBack?.(call);
  if (rollback) return rollback;
  throw new BehestError("validation_error", "Undo is for the local engine, and Temporal cannot run it.", {
    suggestion: "Run the plan without --engine.",
  });
}
