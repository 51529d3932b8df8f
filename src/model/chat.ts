// The clients for an OpenAI-compatible endpoint. Start here, with `chat`. endpoint.ts decides the address and the key,
// dialect.ts learns what the endpoint accepts, and failures.ts reads its errors.

import type { OpenAI } from "openai";
import { milliseconds } from "../core/duration.ts";
import { BehestError } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import type { Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { openClient, retryWhileBusy } from "./client.ts";
import { clippedFailure, wasClipped } from "./clipped-prompt.ts";
import { type Completion, complete, textOf } from "./completion.ts";
import { findJson } from "./content.ts";
import { contextSize, type Dialect, downgradeDialect, type Mode, recallDialect, rememberDialect } from "./dialect.ts";
import { type ModelEndpoint, modelEndpoint } from "./endpoint.ts";
import { ModelFailure } from "./failures.ts";
import type { Message } from "./message.ts";

export type { Message };

export interface ChatRequest {
  messages: Message[];
  /** Asks for JSON. An endpoint may ignore it, so the messages must say "JSON" and give the shape too. */
  schema?: Schema;
  /** The schema is legal in OpenAI's strict mode. */
  strict?: boolean;
  signal?: AbortSignal;
  /** A tally to add to, which also counts the calls that fail. */
  usage?: Usage;
}

export interface Usage {
  calls: number;
  prompt_tokens: number;
  completion_tokens: number;
}

export const noUsage = (): Usage => ({ calls: 0, prompt_tokens: 0, completion_tokens: 0 });

export interface ChatReply {
  text: string;
  /** With `schema`: the JSON in the reply, if it has any. The caller validates it. */
  value?: Value;
  usage: Usage;
  mode?: Mode;
}

const REPLY_TOKENS = 4096;
const TIMEOUT = "5m";
const LONGEST_WAIT_MS = 60_000;

function responseFormat(mode: Mode | undefined, { schema, strict }: ChatRequest) {
  if (mode === "json_schema") return { type: mode, json_schema: { name: "reply", strict, schema } };
  return mode === "json_object" ? { type: mode } : undefined;
}

/** One answer from the configured model, in whatever dialect it speaks. It has no tools. */
export async function chat(home: Home, request: ChatRequest): Promise<ChatReply> {
  const endpoint = modelEndpoint(home);
  if (endpoint) return new ChatCall(home, endpoint, request).answer();
  throw new BehestError("config_error", "No model is set.", {
    suggestion: "Run `behest config model`, or set OPENAI_BASE_URL and OPENAI_MODEL.",
  });
}

/** Sends one request, and sends it again in another form for as long as the endpoint's replies suggest one. */
class ChatCall {
  readonly #home: Home;
  readonly #endpoint: ModelEndpoint;
  readonly #request: ChatRequest;
  readonly #client: OpenAI;
  readonly #usage: Usage;
  readonly #format: "strict" | "loose";
  #dialect: Dialect;
  /** The most tokens that the reply may have. */
  #cap: number;

  constructor(home: Home, endpoint: ModelEndpoint, request: ChatRequest) {
    this.#home = home;
    this.#endpoint = endpoint;
    this.#request = request;
    this.#client = openClient(home, endpoint);
    this.#usage = request.usage ?? noUsage();
    this.#format = request.strict ? "strict" : "loose";
    this.#dialect = recallDialect(home, endpoint);
    this.#cap = this.#settings.max_tokens ?? Math.min(REPLY_TOKENS, this.#shareOfContext(1 / 4));
  }

  async answer(): Promise<ChatReply> {
    const { messages, schema } = this.#request;
    let completion = await this.#completeInAnyDialect();
    if (completion.finish === "length" && this.#dialect.cap && !this.#settings.max_tokens) {
      // Reasoning counts against the cap, so more room often helps.
      this.#cap = Math.min(this.#cap * 4, this.#shareOfContext(1 / 2));
      completion = await this.#completeInAnyDialect();
    }
    const countTokens = async (longer: Message[]) => (await this.#complete(longer, 1)).prompt_tokens;
    if (await wasClipped(messages, completion.prompt_tokens, countTokens)) {
      const failure = clippedFailure(this.#endpoint.name, completion.prompt_tokens);
      this.#learnContext(failure);
      throw failure;
    }
    const text = textOf(completion, this.#endpoint.name);
    return { text, value: schema && findJson(text), usage: this.#usage, mode: this.#mode };
  }

  get #settings() {
    return this.#home.config.model ?? {};
  }

  get #mode(): Mode | undefined {
    return this.#request.schema && (this.#settings.mode ?? this.#dialect[this.#format]);
  }

  #shareOfContext(share: number): number {
    return Math.floor((contextSize(this.#home, this.#endpoint) ?? Number.POSITIVE_INFINITY) * share);
  }

  /** A dialect is remembered only once it has worked. */
  async #completeInAnyDialect(): Promise<Completion> {
    const [knownDialect, knownMode] = [this.#dialect, this.#mode];
    let lastRefusal = "";
    for (;;) {
      try {
        const completion = await this.#complete(this.#request.messages, this.#cap);
        if (this.#dialect !== knownDialect) rememberDialect(this.#home, this.#endpoint, this.#dialect);
        if (this.#mode !== knownMode) this.#home.notify(steppedDown(this.#endpoint.name, lastRefusal));
        return completion;
      } catch (error) {
        if (!(error instanceof ModelFailure) || !this.#adaptTo(error)) throw error;
        if (error.refused === "format") lastRefusal ||= error.message;
      }
    }
  }

  /** Changes the request so that it may get past this failure, if there is a way. */
  #adaptTo(failure: ModelFailure): boolean {
    if (failure.kind === "overflow") {
      this.#learnContext(failure);
      // Many servers count the cap against the context or the rate, so the prompt itself may fit.
      const smallerCap = this.#shareOfContext(1 / 4);
      if (this.#settings.max_tokens || smallerCap >= this.#cap) return false;
      this.#cap = smallerCap;
      return true;
    }
    const mayStepDown = this.#request.schema && !this.#settings.mode;
    const downgraded = downgradeDialect(this.#dialect, failure.refused, mayStepDown ? this.#format : undefined);
    if (downgraded) this.#dialect = downgraded;
    return downgraded !== undefined;
  }

  #learnContext({ context }: ModelFailure): void {
    if (context === undefined) return;
    this.#dialect = { ...this.#dialect, context };
    rememberDialect(this.#home, this.#endpoint, { ...recallDialect(this.#home, this.#endpoint), context });
  }

  async #complete(messages: Message[], cap: number): Promise<Completion> {
    const { temperature, timeout = TIMEOUT } = this.#settings;
    const { signal } = this.#request;
    const body = {
      model: this.#endpoint.name,
      messages,
      response_format: responseFormat(this.#mode, this.#request),
      temperature: this.#dialect.temperature ? temperature : undefined,
      ...(this.#dialect.cap && { [this.#dialect.cap]: cap }),
    };
    const completion = await retryWhileBusy(this.#endpoint, { signal, longestWaitMs: LONGEST_WAIT_MS }, () => {
      this.#usage.calls++;
      return complete(this.#client, body, milliseconds(timeout), signal);
    });
    this.#usage.prompt_tokens += completion.prompt_tokens;
    this.#usage.completion_tokens += completion.completion_tokens;
    return completion;
  }
}

const steppedDown = (model: string, refusal: string): string =>
  `${model} will be asked for JSON without a schema, until \`behest doctor\` tests it again. ${refusal}`;
