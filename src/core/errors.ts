export const EXIT_CODES = {
  approval_required: 77,
  denied: 77,
  config_error: 78,
  validation_error: 82,
  invalid_argument: 85,
  resource_not_found: 92,
  integration_error: 105,
  internal_error: 110,
  cancelled: 130,
} as const;

export type ErrorType = keyof typeof EXIT_CODES;

/** An error as the envelope and the job log hold it. */
export interface ErrorInfo {
  code: number;
  type: ErrorType;
  message: string;
  suggestion: string;
  retryable: boolean;
  /** The plan names a field or a column that its data lacks, so it would fail in the same way again. */
  missing_field?: true;
  /** The step's own expression, arguments or query is at fault, so a resume would fail in the same way. */
  fails_again?: true;
  /** An API refused a call whose secret is not set. */
  needs_sign_in?: true;
  /** The secret that a step could not do without. A resume takes it from whoever resumes. */
  unset_secret?: string;
}

export interface ErrorDetails {
  /** What to do next. */
  suggestion?: string;
  retryable?: boolean;
  missingField?: boolean;
  failsAgain?: boolean;
  needsSignIn?: boolean;
  unsetSecret?: string;
  /** The envelope's `data`: the plan that waits, the faults found, the question to answer. */
  data?: unknown;
  cause?: unknown;
}

export class BehestError extends Error {
  override readonly name = "BehestError";
  readonly type: ErrorType;
  readonly code: number;
  readonly suggestion: string;
  readonly retryable: boolean;
  readonly missingField: boolean;
  readonly failsAgain: boolean;
  readonly needsSignIn: boolean;
  readonly unsetSecret: string | undefined;
  readonly data: unknown;

  constructor(type: ErrorType, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.type = type;
    this.code = EXIT_CODES[type];
    this.suggestion = details.suggestion ?? "";
    this.retryable = details.retryable ?? false;
    this.missingField = details.missingField ?? false;
    this.failsAgain = details.failsAgain ?? false;
    this.needsSignIn = details.needsSignIn ?? false;
    this.unsetSecret = details.unsetSecret;
    this.data = details.data;
  }

  get info(): ErrorInfo {
    const { code, type, message, suggestion, retryable } = this;
    return {
      code,
      type,
      message,
      suggestion,
      retryable,
      ...(this.missingField && { missing_field: true }),
      ...(this.failsAgain && { fails_again: true }),
      ...(this.needsSignIn && { needs_sign_in: true }),
      ...(this.unsetSecret && { unset_secret: this.unsetSecret }),
    };
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const DATABASE_TROUBLE = /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|CORRUPT|NOTADB|BUSY)/;

/** SQLite reports a full disk in several ways, by the file that it was writing. A quota shows as a failed write. */
const DISK_FULL_CODES: unknown[] = ["ENOSPC", "EDQUOT", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE"];

/** Whether this error, or one that caused it, comes from a lack of room. */
export const isDiskFull = (error: unknown): boolean =>
  error instanceof Error &&
  (DISK_FULL_CODES.includes((error as NodeJS.ErrnoException).code) || isDiskFull(error.cause));

/** Wraps any thrown value. A failure of the system, such as a full disk, is not reported as a bug in behest. */
export function toBehestError(error: unknown, type: ErrorType = "internal_error"): BehestError {
  if (error instanceof BehestError) return error;
  const { syscall, code = "" } = (error ?? {}) as NodeJS.ErrnoException;
  if (type === "internal_error" && (syscall || DATABASE_TROUBLE.test(code))) {
    const isHomeFull = DATABASE_TROUBLE.test(code) && isDiskFull(error);
    const suggestion = isHomeFull
      ? "Make room on the disk that holds BEHEST_HOME, for example with `behest jobs prune`."
      : "Check that the path is right and yours to use, and that its disk has room.";
    return new BehestError("config_error", messageOf(error), { suggestion, cause: error });
  }
  const suggestion = type === "internal_error" ? "This is a bug. BEHEST_DEBUG=1 shows where, for a report." : "";
  return new BehestError(type, messageOf(error), { suggestion, cause: error });
}

/** One thing wrong with a plan, a manifest or an input. */
export interface Fault {
  /** Where it is, such as `steps.report.with.path` or `shop.yaml:12`. */
  place: string;
  message: string;
  suggestion?: string;
}

export function describeFault({ place, message, suggestion }: Fault): string {
  const located = place ? `${place}: ${message}` : message;
  if (!suggestion) return located;
  if (message.endsWith(".")) return `${located} ${suggestion}`;
  const isSentence = /^[A-Z]/.test(suggestion);
  return `${located}${isSentence ? "." : ";"} ${suggestion}`;
}

/** One error that reports every fault at once. */
export function faultsError(subject: string, faults: Fault[], type: ErrorType = "validation_error"): BehestError {
  const lines = faults.slice(0, 50).map((fault) => `  ${describeFault(fault)}`);
  const count = faults.length === 1 ? "a fault" : `${faults.length} faults`;
  return new BehestError(type, [`${subject} has ${count}:`, ...lines].join("\n"), {
    suggestion: faults.find((fault) => fault.suggestion)?.suggestion ?? "Correct this and try again.",
    data: { faults },
  });
}

/** The faults that an error reports, if it is one from `faultsError`. */
export const faultsOf = (error: unknown): Fault[] | undefined =>
  error instanceof BehestError ? (error.data as { faults?: Fault[] } | undefined)?.faults : undefined;
