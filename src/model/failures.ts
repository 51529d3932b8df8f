// Reads an endpoint's errors. Providers agree on few codes, so this is the one place that goes by their wording.

import { APIConnectionTimeoutError, APIError } from "openai";
import { CallFailure } from "../core/call-failure.ts";
import { BehestError, messageOf } from "../core/errors.ts";
import { toJson, toText, type Value } from "../core/value.ts";
import { retryAfterMs } from "../drivers/http/retry-after.ts";
import { type ModelEndpoint, UNNAMED } from "./endpoint.ts";

/** Another dialect may cure `refused`, a shorter prompt `overflow`, and a wait `busy`. Nothing cures `final`. */
export type FailureKind = "refused" | "overflow" | "busy" | "final";

/** The part of a request that an endpoint does not accept. For "cap name" it asks for `max_completion_tokens`. */
export type RefusedPart = "cap name" | "cap" | "temperature" | "format";

interface ModelFailureDetails {
  retryAfterMs?: number;
  retryable?: boolean;
  refused?: RefusedPart;
  /** How many tokens a prompt and its reply may have together, if the endpoint said so. */
  context?: number;
  /** The start of a reply that was cut off. */
  partial?: string;
}

/** A failure of the model's endpoint. */
export class ModelFailure extends CallFailure {
  readonly kind: FailureKind;
  readonly refused: RefusedPart | undefined;
  readonly context: number | undefined;
  readonly partial: string | undefined;

  constructor(kind: FailureKind, message: string, suggestion: string, details: ModelFailureDetails = {}) {
    const { retryAfterMs, retryable = kind === "busy" } = details;
    super(message, { suggestion, retryable, retryAfterMs });
    this.kind = kind;
    this.refused = details.refused;
    this.context = details.context;
    this.partial = details.partial;
  }
}

const NO_CREDIT = /insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_hard_limit/i;
/** Scaleway and Alibaba also say "insufficient quota" of a limit that passes by itself. */
const PASSING_LIMIT = /concurren|per[ _-]?(second|min)|throttl|\b[RT]P[MS]\b/i;
const OVERFLOW = /context[_ ](length|size|window)|prompt is too long|too many (input )?tokens/i;
/** One request has more tokens than a whole minute allows, so no wait would help. */
const ABOVE_THE_RATE = /request too large/i;
/** As OpenAI, vLLM, llama.cpp and LM Studio word it. For Groq, a minute's tokens bound a request in the same way. */
const CONTEXT_SIZE = /(?:n_ctx\W+|context (?:length|size|window)\D{1,12}|\(TPM\): Limit )(\d{3,})/i;
/** Gemini gives the wait in the body, and not in `Retry-After`. */
const RETRY_DELAY = /"retryDelay": ?"([\d.]+)s"/;
const KEY = /api.?key|authenticat/i;
const CONTENT_FILTER = /content.?(filter|management)|moderation/i;
const REFUSED_PARTS: [RefusedPart, RegExp][] = [
  ["cap name", /\bmax_tokens\b.*\bmax_completion_tokens\b/i],
  ["cap", /max_?(completion_|output_?)?tokens/i],
  ["temperature", /\btemperature\W.*(support|allow|only|deprecat)|(support|allow).*\btemperature\b/i],
  ["format", /response.?(format|mime)|schema|json.(object|mode)|grammar|structured.output|requested parameters/i],
];

const rootCause = (error: unknown): unknown => (error instanceof Error && error.cause ? rootCause(error.cause) : error);

/** Some endpoints quote the key that they were given. */
const shortened = (text: string, key: string | undefined): string =>
  (key ? text.replaceAll(key, "‹key›") : text).replace(/\s+/g, " ").slice(0, 500);

export function explainFailure(error: unknown, endpoint: ModelEndpoint): ModelFailure {
  const { base_url, api_key } = endpoint;
  if (error instanceof APIConnectionTimeoutError) {
    const suggestion = "Try again, or raise `model.timeout` in config.yaml.";
    return new ModelFailure("final", `${base_url} did not answer in time.`, suggestion, { retryable: true });
  }
  if (error instanceof APIError && error.status !== undefined) return explainReply(error, error.status, endpoint);
  const cause = rootCause(error);
  const { suggestion = "Check that the server is running at that address.", retryable = true } =
    cause instanceof BehestError ? cause : {};
  const message = `No answer from the model at ${base_url}. ${shortened(messageOf(cause), api_key)}`;
  return new ModelFailure("final", message, `${suggestion} \`behest doctor\` tests it.`, { retryable });
}

function explainReply(error: APIError, status: number, endpoint: ModelEndpoint): ModelFailure {
  const { base_url, name, api_key, api_key_env = "OPENAI_API_KEY" } = endpoint;
  const body: { metadata?: { raw?: Value } } = error.error ?? {};
  // OpenRouter's own message is only "Provider returned error".
  const message = `${error.message} ${toText(body.metadata?.raw)}`.trim();
  const detail = shortened(message, api_key);
  const said = `${error.code} ${error.type} ${error.param} ${message}`;
  const everything = `${said} ${toJson(body)}`;
  const delay = RETRY_DELAY.exec(everything)?.[1];
  const waitMs = retryAfterMs(error.headers?.get("retry-after") ?? delay);
  const fail = (kind: FailureKind, what: string, suggestion: string, details: ModelFailureDetails = {}) =>
    new ModelFailure(kind, `${what}: ${detail}`, suggestion, { retryAfterMs: waitMs, ...details });

  const passes = status === 429 && (waitMs !== undefined || PASSING_LIMIT.test(said));
  if (status === 402 || (NO_CREDIT.test(said) && !passes)) {
    const suggestion = "Check its billing; waiting will not help.";
    return fail("final", `The account at ${base_url} is out of quota or credit`, suggestion);
  }
  if (status === 413 || (status === 429 ? ABOVE_THE_RATE : OVERFLOW).test(said)) {
    const context = Number(CONTEXT_SIZE.exec(everything)?.[1]) || undefined;
    const suggestion = "Send less, or use a model with a larger context or rate.";
    return fail("overflow", `The prompt is too long for ${name}`, suggestion, { context });
  }
  if (status === 429) return fail("busy", `${base_url} has hit its rate limit`, "Wait a little and try again.");
  if (CONTENT_FILTER.test(said)) {
    return fail("final", `The content filter at ${base_url} stopped the request`, "Reword the request.");
  }
  if (status === 403 && (said.includes(name) || /\bmodel/i.test(said))) {
    const suggestion = "Choose another model with `behest config model`, or get access to this one.";
    return fail("final", `${base_url} does not let this account use ${name}`, suggestion);
  }
  if (status === 401 || status === 403 || KEY.test(said)) {
    const suggestion = api_key
      ? `Check the key in ${api_key_env}.`
      : "No key was sent. If OPENAI_BASE_URL gives the address, set OPENAI_API_KEY. Otherwise run `behest config model`, or name the key's variable in `model.api_key_env`.";
    return fail("final", `${base_url} did not accept the key`, suggestion);
  }
  const [refused] = REFUSED_PARTS.find(([, wording]) => wording.test(said)) ?? [];
  if (status === 400 || status === 422 || refused === "format") {
    const suggestion = "Check the model's name with `behest doctor`. If it takes no schema, set `model.mode: prompt`.";
    return fail("refused", `${base_url} refused the request`, suggestion, { refused });
  }
  if (status === 408 || status >= 500) return fail("busy", `${base_url} failed`, "Try again in a while.");
  const suggestion =
    name === UNNAMED
      ? "Name a model with OPENAI_MODEL or `behest config model`."
      : "Check the model's name, and the address, which usually ends in /v1.";
  return fail("final", `${base_url} does not serve ${name}`, suggestion);
}
