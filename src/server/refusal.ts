import { BehestError, type ErrorDetails, type ErrorType } from "../core/errors.ts";

/** An error of the server's own, with an HTTP status that says more than its type's would. */
export class Refusal extends BehestError {
  constructor(
    readonly status: 401 | 413 | 429,
    type: ErrorType,
    message: string,
    details: ErrorDetails,
  ) {
    super(type, message, details);
  }
}
