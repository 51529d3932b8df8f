// Ollama cuts a prompt down to its context, and still answers 200. An answer from a part of the input is a wrong one.

import { ModelFailure } from "./failures.ts";
import type { Message } from "./message.ts";

/** No context is smaller than this, so a lower count is only a server that counts badly. */
const FEWEST_TOKENS = 500;
/** Contexts are multiples of this, and a cut prompt fills one to within a few tokens. */
const CONTEXT_STEP = { tokens: 1024, slack: 16 };
/** Prose has four or five characters to a token, and code has fewer. */
const MOST_CHARACTERS_TO_A_TOKEN = 6;
/** Every tokenizer needs at least one token for each of these words. */
const PADDING = Array.from({ length: 64 }, (_, index) => `x${index}`);

const nearestContext = (tokens: number) => Math.round(tokens / CONTEXT_STEP.tokens) * CONTEXT_STEP.tokens;
const fillsAContext = (tokens: number) => Math.abs(tokens - nearestContext(tokens)) <= CONTEXT_STEP.slack;

/** A count that looks cut is put to a test: a server that reads all of a prompt counts more for a longer one. */
export async function wasClipped(
  messages: Message[],
  tokensRead: number,
  countTokens: (messages: Message[]) => Promise<number>,
): Promise<boolean> {
  const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
  const looksCut = fillsAContext(tokensRead) || characters > tokensRead * MOST_CHARACTERS_TO_A_TOKEN;
  if (tokensRead < FEWEST_TOKENS || !looksCut) return false;
  // The first of the user's messages is the one that a server drops or cuts first.
  const first = messages.find(({ role }) => role === "user");
  const longer = messages.map((message) =>
    message === first ? { ...message, content: `${PADDING.join(" ")}\n${message.content}` } : message,
  );
  return Math.abs((await countTokens(longer)) - tokensRead) < PADDING.length / 2;
}

export function clippedFailure(model: string, tokensRead: number): ModelFailure {
  const message = `The prompt is too long for ${model}, which read only ${tokensRead} tokens of it.`;
  const suggestion =
    "Send less, or give the model a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH or `num_ctx`) " +
    "and run `behest doctor`.";
  const context = fillsAContext(tokensRead) ? nearestContext(tokensRead) : undefined;
  return new ModelFailure("overflow", message, suggestion, { context });
}
