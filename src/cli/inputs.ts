// Turns `--input name=value` and other named texts from the command line into typed values.

import { InvalidArgumentError, Option } from "commander";
import { coerceText, isBrokenJson } from "../core/coerce.ts";
import { BehestError, messageOf } from "../core/errors.ts";
import { typesOf } from "../core/schema.ts";
import { quoteWord } from "../core/text.ts";
import { type Fields, own, toJson, type Value } from "../core/value.ts";
import type { Input, Inputs } from "../plan/inputs.ts";
import type { Cli } from "./action.ts";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const inputOption = new Option("--input <name=value>", "give an input a value; repeat for more").argParser(
  collect,
);

export function integer(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

/** An input's name, and the text that was given for it. */
export type NamedText = [name: string, text: string];

/** Broken JSON may be a slip or may be meant as text, and nothing tells which. */
function brokenJsonError(name: string, text: string, input: Input): BehestError {
  const types = typesOf(input);
  const takesText = types.length === 0 || types.includes("string");
  const quoted = quoteWord(toJson(takesText ? text : [text]));
  const asText = text.length < 80 ? quoted : `it as a JSON ${takesText ? "string" : "list of strings"}`;
  const advice = takesText || types.includes("array") ? ` If it is meant as text, write ${asText}.` : "";
  return new BehestError("validation_error", `\`${name}\` starts as JSON, but is not JSON: ${jsonErrorIn(text)}.`, {
    suggestion: `Correct it.${advice}`,
  });
}

function jsonErrorIn(text: string): string | undefined {
  try {
    JSON.parse(text);
  } catch (error) {
    return messageOf(error);
  }
}

/** Named texts as typed arguments. A list's name can be repeated. */
export function toArguments(texts: NamedText[], inputs: Inputs): Fields {
  const args = new Map<string, Value>();
  for (const [name, text] of texts) {
    const input = own(inputs, name) ?? {};
    const value = coerceText(text, input);
    if (value === text && own(inputs, name) && isBrokenJson(text, input)) throw brokenJsonError(name, text, input);
    const earlier = args.get(name);
    if (earlier !== undefined && !typesOf(input).includes("array")) {
      throw new BehestError("invalid_argument", `\`${name}\` is given twice.`, { suggestion: "It takes one value." });
    }
    args.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return Object.fromEntries(args);
}

export function splitPair(pair: string): NamedText {
  const at = pair.indexOf("=");
  if (at > 0) return [pair.slice(0, at), pair.slice(at + 1)];
  throw new BehestError("invalid_argument", `--input ${pair} has no value.`, {
    suggestion: "Write --input name=value.",
  });
}

export const readInputs = (pairs: string[] = [], inputs: Inputs): Fields => toArguments(pairs.map(splitPair), inputs);

/** `--input` values, typed by the plan, plan file or capability that they are for. */
export async function inputsFor({ behest }: Cli, source: string, pairs: string[] | undefined): Promise<Fields> {
  return pairs ? readInputs(pairs, await behest.plans.inputsOf(source)) : {};
}
