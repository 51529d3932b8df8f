// One request for a chat completion, and the text in its reply.

import { APIError, type OpenAI } from "openai";
import { BehestError } from "../core/errors.ts";
import { isFields } from "../core/value.ts";
import { withoutReasoning } from "./content.ts";
import { ModelFailure } from "./failures.ts";

export interface Completion {
  message: { content?: unknown; refusal?: string | null; reasoning?: string; reasoning_content?: string };
  finish?: string;
  prompt_tokens: number;
  completion_tokens: number;
}

export async function complete(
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
  if (!choice?.message) {
    const suggestion = "Something answered, but not as a model does. Check the address, which usually ends in /v1.";
    throw new BehestError("integration_error", "The reply is not a chat completion.", { suggestion, retryable: true });
  }
  const { prompt_tokens = 0, completion_tokens = 0 } = reply.usage ?? {};
  return { message: choice.message, finish: choice.finish_reason, prompt_tokens, completion_tokens };
}

export function textOf({ message, finish }: Completion, model: string): string {
  const parts: { text?: string }[] = Array.isArray(message.content) ? message.content : [];
  const content = typeof message.content === "string" ? message.content : parts.map(({ text }) => text ?? "").join("");
  if (finish === "length") {
    const suggestion = "Ask for less at once, or raise `model.max_tokens` in config.yaml.";
    const cause = `The reply from ${model} was cut off (truncated) at its token limit.`;
    throw new ModelFailure("final", cause, suggestion, { partial: content });
  }
  if (finish === "content_filter") {
    throw new ModelFailure("final", `A content filter stopped the reply from ${model}.`, "Reword the request.");
  }
  if (message.refusal) {
    throw new ModelFailure("final", `${model} refused to answer: ${message.refusal}`, "Reword the request.");
  }
  return withoutReasoning(content.trim() || message.reasoning_content || message.reasoning || "");
}
