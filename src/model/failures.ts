import { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import { CallFailure } from "../core/call-failure.ts";
import { messageOf } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import { type ModelEndpoint, UNNAMED } from "./endpoint.ts";

/** Another dialect may cure `refused`, a shorter prompt `overflow`, and a wait `busy`. Nothing cures `final`. */
export type FailureKind = "refused" | "overflow" | "busy" | "final";

/** A failure of the model's endpoint. */
export class ModelFailure extends CallFailure {
  readonly kind: FailureKind;

  constructor(
    kind: FailureKind,
    message: string,
    suggestion: string,
    retryAfterMs?: number,
    retryable = kind === "busy",
  ) {
    super(message, { suggestion, retryable, retryAfterMs });
    this.kind = kind;
  }
}

const QUOTA = /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_hard_limit/i;
const OVERFLOW = /context[_ ](length|size|window)|prompt is too long|too many (input )?tokens/i;
const FORMAT = /response_format|json_schema|json_object|grammar|structured.output|requested parameters/i;

function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get("retry-after");
  const wait = value ? Number(value) * 1000 || Date.parse(value) - Date.now() : Number.NaN;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** The context size that a "prompt too long" error names, as OpenAI, vLLM, llama.cpp and LM Studio word it. */
export function namedContext(error: unknown): number | undefined {
  const text = error instanceof APIError ? `${toJson(error.error)} ${error.message}` : "";
  return Number(/(?:n_ctx\W+|context (?:length|size|window)\D{1,12})(\d{3,})/i.exec(text)?.[1]) || undefined;
}

const rootCause = (error: unknown): unknown => (error instanceof Error && error.cause ? rootCause(error.cause) : error);

export function explainFailure(error: unknown, { base_url, name, api_key, api_key_env }: ModelEndpoint): ModelFailure {
  if (error instanceof APIConnectionTimeoutError) {
    const suggestion = "Try again, or raise `model.timeout` in config.yaml.";
    return new ModelFailure("final", `${base_url} did not answer in time.`, suggestion, undefined, true);
  }
  // Some endpoints quote the key that they were given.
  const original = messageOf(rootCause(error));
  const detail = (api_key ? original.replaceAll(api_key, "‹key›") : original).replace(/\s+/g, " ").slice(0, 500);
  if (error instanceof APIConnectionError || !(error instanceof APIError)) {
    const suggestion = "Check that the server is running at that address. `behest doctor` tests it.";
    return new ModelFailure("final", `No answer from the model at ${base_url}. ${detail}`, suggestion, undefined, true);
  }

  const { status = 500, headers } = error;
  const codeAndDetail = `${error.code} ${error.type} ${detail}`;
  const fail = (kind: FailureKind, what: string, suggestion: string) =>
    new ModelFailure(kind, `${what}: ${detail}`, suggestion, retryAfter(headers));
  if (status === 402 || QUOTA.test(codeAndDetail)) {
    return fail(
      "final",
      `The account at ${base_url} is out of quota or credit`,
      "Check its billing; waiting will not help.",
    );
  }
  if (status === 429) return fail("busy", `${base_url} has hit its rate limit`, "Wait a little and try again.");
  if (status === 401 || status === 403 || /api.?key/i.test(codeAndDetail)) {
    const suggestion = api_key
      ? `Check the key in ${api_key_env ?? "OPENAI_API_KEY"}.`
      : "No key was sent. Name the variable that holds it in `model.api_key_env`, or run `behest config model`.";
    return fail("final", `${base_url} did not accept the key`, suggestion);
  }
  if (status === 413 || OVERFLOW.test(codeAndDetail)) {
    return fail("overflow", `The prompt is too long for ${name}`, "Send less, or give the model a larger context.");
  }
  if (/content.?(filter|management)/i.test(codeAndDetail)) {
    return fail("final", `The content filter at ${base_url} stopped the request`, "Reword the request.");
  }
  if (status === 400 || status === 422 || FORMAT.test(codeAndDetail)) {
    return fail("refused", `${base_url} refused the request`, "Check the model's name. `behest doctor` tests it.");
  }
  if (status === 408 || status >= 500) return fail("busy", `${base_url} failed`, "Try again in a while.");
  const suggestion =
    name === UNNAMED
      ? "Name a model with OPENAI_MODEL or `behest config model`."
      : "Check the model's name, and the address, which usually ends in /v1.";
  return fail("final", `${base_url} does not serve ${name}`, suggestion);
}
