// When a request lacks just one value, the planner asks for it. The answer comes back as a model's does, in brackets
// after the request: `create a branch (What is the value of "branch"? fix/login)`.

import { coerceText } from "../../core/coerce.ts";
import { BehestError } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import type { Capability } from "../../plan/capability.ts";
import type { Input } from "../../plan/inputs.ts";
import { nonNullTypes } from "./inputs.ts";
import { isSeparator, wordsOf } from "./tokens.ts";

export interface Answer {
  name: string;
  text: string;
}

const ANSWERED = /^(?<request>.*) \(What is the value of "(?<name>[^"]+)"\? (?<text>.+)\)$/s;

export function askFor({ id, inputs }: Capability, name: string): BehestError {
  const question = `What is the value of "${name}"?`;
  const description = inputs[name]?.description;
  return new BehestError(
    "validation_error",
    `${id} also needs ${name}${description ? ` (${description})` : ""}. ${question}`,
    {
      suggestion: "Ask again, with the answer in the request.",
      data: { question, capability: id },
    },
  );
}

export function splitAnswer(text: string): { request: string; answer?: Answer } {
  const found = ANSWERED.exec(text)?.groups as (Answer & { request: string }) | undefined;
  return found ? { request: found.request, answer: { name: found.name, text: found.text } } : { request: text };
}

/** An answer is taken as it stands, but for quotes around it. A list's items are its words. */
export function answeredValue({ text }: Answer, input: Input): Value {
  const words = wordsOf(text);
  if (nonNullTypes(input).includes("array")) {
    return words.filter((word) => !isSeparator(word)).map((word) => coerceText(word.text, input.items ?? {}));
  }
  return coerceText(words.length === 1 && words[0]?.quoted ? words[0].text : text, input);
}
