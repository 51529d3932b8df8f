import {
  InsufficientScopeError,
  OAuthError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";

export class LoginNeeded extends BehestError {
  constructor(name: string) {
    super("config_error", `The MCP server ${name} wants you to sign in.`, {
      suggestion: `Run \`behest mcp login ${name}\`. If it takes a key instead, add it again with --header.`,
    });
  }
}

export const statusOf = (error: unknown): number | undefined =>
  error instanceof SdkHttpError ? error.status : error instanceof SseError ? error.code : undefined;

const isRefusedLogin = (error: unknown): boolean =>
  statusOf(error) === 401 ||
  [UnauthorizedError, OAuthError, InsufficientScopeError].some((kind) => error instanceof kind);

export interface FailureContext {
  name: string;
  /** The request had been sent, rather than the connection still being made. */
  sent: boolean;
  stderr?: string;
  /** The server's definition has its own Authorization header. */
  hasKey: boolean;
}

/** Says what an SDK error means: whether to try again, and whether the tool may have acted. */
export function toFailure(error: unknown, { name, sent, stderr, hasKey }: FailureContext): BehestError {
  // The HTTP client's own failure knows whether a request left the machine, and what to do about a proxy.
  if (error instanceof CallFailure && !sent) {
    const { message, suggestion, retryable } = error;
    return new CallFailure(`Cannot connect to the MCP server ${name}. ${message}`, { suggestion, retryable });
  }
  if (error instanceof BehestError) return error;
  if (isRefusedLogin(error)) {
    if (!hasKey) return new LoginNeeded(name);
    return new CallFailure(`The MCP server ${name} refused its Authorization header.`, {
      suggestion: "Correct the key in the home's .env, or add the server again with another --header.",
    });
  }
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : undefined;
  // The SDK's complaint about a message's shape is pages of JSON.
  const message = (error as Error)?.name === "ZodError" ? "its answer is not an MCP message" : messageOf(error);
  const reason = `${message}${cause ? ` (${cause.message})` : ""}`.slice(0, 4000);
  const lastOutput = stderr?.trim() ? `\nIts last output:\n${stderr.trim()}` : "";
  const status = statusOf(error);
  const transient = status === undefined || status === 429 || status >= 500;
  if (!sent) {
    return new CallFailure(`Cannot connect to the MCP server ${name}: ${reason}${lastOutput}`, {
      suggestion: "Check its command or address, and the variables that it needs.",
      retryable: transient,
    });
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.UnsupportedResultType) {
    return new CallFailure(`The MCP server ${name} asked for more input, which a step cannot give.`, {
      suggestion: "Pass the tool all that it needs as arguments.",
    });
  }
  if (error instanceof ProtocolError) {
    return new CallFailure(`The MCP server ${name} refused the call: ${reason}`, {
      suggestion: `If its tools have changed, run \`behest mcp refresh ${name}\`.`,
    });
  }

  return new CallFailure(`The MCP server ${name} gave no result: ${reason}${lastOutput}`, {
    suggestion: "Check that the server is running, and what the call did, before you repeat it.",
    retryable: transient,
    outcomeUnknown: transient && status !== 429,
  });
}
