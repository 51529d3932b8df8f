import { BehestError } from "../core/errors.ts";

export class ExpressionError extends BehestError {
  constructor(
    message: string,
    suggestion = "Correct the expression; docs/reference/expressions.md lists what it may use.",
    missingField = false,
  ) {
    super("validation_error", message, { suggestion, missingField });
  }
}

/** Thrown by an expression's own `fail(message)`. The expression is correct, and reports a problem with its data. */
export class DeclaredFailure extends ExpressionError {}

export function fail(message: string, suggestion?: string): never {
  throw new ExpressionError(message, suggestion);
}

/** Source text, short enough for a message. */
export function excerpt(source: string): string {
  const line = source.slice(0, 400).trim().replace(/\s+/g, " ");
  return line.length > 100 ? `${line.slice(0, 99)}…` : line;
}

/** A value is quoted whole or not at all, because a clipped secret could no longer be recognised and masked. */
export const quote = (text: string): string => (text.length <= 80 ? `"${text}"` : "this text");
