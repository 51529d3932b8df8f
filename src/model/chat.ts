// The clients for an OpenAI-compatible endpoint. Start here, with `chat`. endpoint.ts decides the address and the key,
// dialect.ts learns what the endpoint accepts, and failures.ts reads its errors.

import { setTimeout as sleep } from "node:timers/promises";
import { APIError, type OpenAI } from "openai";
import { milliseconds } from "../core/duration.ts";
import { BehestError } from "../core/errors.ts";
import type { Schema } from "../core/schema.ts";
import { isFields, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import { openClient } from "./client.ts";
import { findJson, withoutReasoning } from "./content.ts";
import { contextSize, downgradeDialect, type Mode, recallDialect, rememberDialect } from "./dialect.ts";
import { modelEndpoint } from "./endpoint.ts";
import { explainFailure, ModelFailure, namedContext } from "./failures.ts";

export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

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
const RETRIES = 2;
const LONGEST_WAIT_MS = 60_000;

function responseFormat(mode: Mode | undefined, { schema, strict }: ChatRequest) {
  if (mode === "json_schema") return { type: mode, json_schema: { name: "reply", strict, schema } };
  return mode === "json_object" ? { type: mode } : undefined;
}

/** One answer from the configured model, in whatever dialect it speaks. It has no tools. */
export async function chat(home: Home, request: ChatRequest): Promise<ChatReply> {
  const endpoint = modelEndpoint(home);
  if (!endpoint) {
    throw new BehestError("config_error", "No model is set.", {
      suggestion: "Run `behest config model`, or set OPENAI_BASE_URL and OPENAI_MODEL.",
    });
  }
  const { messages, schema, signal } = request;
  const { mode: forced, max_tokens, temperature, timeout = TIMEOUT } = home.config.model ?? {};
  const client = openClient(endpoint);
  const format = request.strict ? "strict" : "loose";
  const usage = request.usage ?? noUsage();
  const known = recallDialect(home, endpoint);
  const context = contextSize(home, endpoint) ?? Number.POSITIVE_INFINITY;
  let dialect = known;
  let cap = max_tokens ?? Math.min(REPLY_TOKENS, Math.floor(context / 4));
  let mayRaiseCap = max_tokens === undefined;
  let retries = 0;

  while (true) {
    const mode = schema && (forced ?? dialect[format]);
    const body = {
      model: endpoint.name,
      messages,
      response_format: responseFormat(mode, request),
      temperature: dialect.temperature ? temperature : undefined,
      ...(dialect.cap && { [dialect.cap]: cap }),
    };
    usage.calls++;
    let completion: Completion;
    try {
      completion = await complete(client, body, milliseconds(timeout), signal);
    } catch (error) {
      if (signal?.aborted) throw new BehestError("cancelled", "The call to the model was cancelled.");
      const failure = explainFailure(error, endpoint);
      const wait = failure.retryAfterMs ?? 250 * 2 ** retries * (1 + Math.random());
      const downgraded =
        failure.kind === "refused" &&
        downgradeDialect(dialect, failure.message, schema && !forced ? format : undefined);
      const size = failure.kind === "overflow" && namedContext(error);
      if (size) {
        dialect = { ...dialect, context: size };
        rememberDialect(home, endpoint, dialect);
      }
      if (downgraded) {
        dialect = downgraded;
        continue;
      }
      // Some servers count the cap against the context, so the prompt itself may fit.
      const blamesCap = !max_tokens && /max_tokens|completion/.test(failure.message);
      if (size && blamesCap && cap > size / 4) {
        cap = Math.floor(size / 4);
        continue;
      }
      if (failure.kind !== "busy" || retries === RETRIES || wait > LONGEST_WAIT_MS) throw failure;
      retries++;
      await sleep(wait, undefined, { signal }).catch(() => {});
      continue;
    }

    if (dialect !== known) rememberDialect(home, endpoint, dialect);
    usage.prompt_tokens += completion.prompt_tokens;
    usage.completion_tokens += completion.completion_tokens;
    if (completion.finish === "length" && mayRaiseCap && dialect.cap) {
      // Reasoning counts against the cap, so more room often helps.
      cap = Math.min(cap * 4, Math.floor(context / 2));
      mayRaiseCap = false;
      continue;
    }
    warnIfClipped(home, messages, completion.prompt_tokens);
    const text = textOf(completion, endpoint.name);
    return { text, value: schema && findJson(text), usage, mode };
  }
}

interface Completion {
  message: { content?: unknown; refusal?: string | null; reasoning?: string; reasoning_content?: string };
  finish?: string;
  prompt_tokens: number;
  completion_tokens: number;
}

async function complete(
  client: OpenAI,
  body: OpenAI.ChatCompletionCreateParamsNonStreaming,
  timeout: number,
  signal?: AbortSignal,
): Promise<Completion> {
  let reply: Partial<OpenAI.ChatCompletion> & { error?: { code?: unknown } };
  try {
    reply = await client.chat.completions.create(body, { timeout, signal });
  } catch (error) {
    // Groq reports output that misses the schema as an error. It is a draft like any other.
    const content = error instanceof APIError && isFields(error.error) ? error.error.failed_generation : undefined;
    if (typeof content !== "string") throw error;
    return { message: { content }, prompt_tokens: 0, completion_tokens: 0 };
  }
  // OpenRouter reports a failure during generation inside a 200.
  const choice: (OpenAI.ChatCompletion.Choice & Pick<typeof reply, "error">) | undefined = reply?.choices?.[0];
  const error = reply?.error ?? choice?.error;
  if (error) throw new APIError(Number(error.code) || 502, error, undefined, undefined);
  if (!choice?.message) throw new Error("The reply is not a chat completion.");
  const { prompt_tokens = 0, completion_tokens = 0 } = reply.usage ?? {};
  return { message: choice.message, finish: choice.finish_reason, prompt_tokens, completion_tokens };
}

function textOf({ message, finish }: Completion, model: string): string {
  if (finish === "length") {
    const suggestion = "Ask for less at once, or raise `model.max_tokens` in config.yaml.";
    throw new ModelFailure("final", `The reply from ${model} was cut off (truncated) at its token limit.`, suggestion);
  }
  if (finish === "content_filter") {
    throw new ModelFailure("final", `A content filter stopped the reply from ${model}.`, "Reword the request.");
  }
  if (message.refusal) {
    throw new ModelFailure("final", `${model} refused to answer: ${message.refusal}`, "Reword the request.");
  }
  const parts: { text?: string }[] = Array.isArray(message.content) ? message.content : [];
  const content = typeof message.content === "string" ? message.content : parts.map(({ text }) => text ?? "").join("");
  return withoutReasoning(content.trim() || message.reasoning_content || message.reasoning || "");
}

/**
 * Ollama cuts a prompt down to its context and still answers 200.
 * No tokenizer averages six bytes a token, so fewer tokens mean a cut.
 */
function warnIfClipped(home: Home, messages: Message[], read: number): void {
  const bytes = messages.reduce((sum, { content }) => sum + content.length, 0);
  if (read < 500 || read * 6 > bytes) return;
  home.notify(
    `The model read only ${read} tokens of a prompt of about ${Math.round(bytes / 4)}. Give it a larger context ` +
      "(for Ollama, `PARAMETER num_ctx` in its Modelfile), or set `model.context` in config.yaml.",
  );
}
