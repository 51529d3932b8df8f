import { ZodError } from "zod";
import { messageOf } from "../core/errors.ts";
import type { Skipped } from "./source.ts";

export function reasonOf(error: unknown): string {
  const [issue] = error instanceof ZodError ? error.issues : [];
  return issue ? [issue.path.join("."), issue.message].filter(Boolean).join(": ") : messageOf(error);
}

/** Converts one entry. If it cannot be, it is noted as skipped and the others go on. */
export function tryConvert(skipped: Skipped[], what: string, convert: () => void): void {
  try {
    convert();
  } catch (error) {
    skipped.push({ what, reason: reasonOf(error) });
  }
}
