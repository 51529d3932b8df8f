import { InvalidArgumentError, Option } from "commander";
import { coerceText } from "../core/coerce.ts";
import { BehestError } from "../core/errors.ts";
import { typesOf } from "../core/schema.ts";
import { type Fields, own, type Value } from "../core/value.ts";
import type { Inputs } from "../plan/inputs.ts";
import type { Cli } from "./action.ts";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const inputOption = new Option("--input <name=value>", "give an input a value; repeat for more").argParser(
  collect,
);

export function integer(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

/** Named words as typed arguments. A list's name can be repeated. */
export function toArguments(words: [name: string, text: string][], inputs: Inputs): Fields {
  const args = new Map<string, Value>();
  for (const [name, text] of words) {
    const schema = own(inputs, name) ?? {};
    const [earlier, value] = [args.get(name), coerceText(text, schema)];
    if (earlier !== undefined && !typesOf(schema).includes("array")) {
      throw new BehestError("invalid_argument", `\`${name}\` is given twice.`, { suggestion: "It takes one value." });
    }
    args.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return Object.fromEntries(args);
}

export function splitPair(pair: string): [name: string, text: string] {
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
