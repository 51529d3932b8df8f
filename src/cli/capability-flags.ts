// Reads the words after a capability's id as its arguments.

import { BehestError, type Fault, faultsError, faultsOf } from "../core/errors.ts";
import { typesOf } from "../core/schema.ts";
import { didYouMean } from "../core/suggest.ts";
import type { Fields } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import { type Input, type Inputs, isRequired } from "../plan/inputs.ts";
import { type NamedText, splitPair, toArguments } from "./inputs.ts";

/** People write these after a switch to set it, but they could as well be the next argument. */
const LOOSE_BOOLEAN = /^(true|false|yes|no|on|off|0)$/i;

export const isFlag = (word: string): boolean => /^-\D/.test(word);

/** Whether an input is a boolean, or a boolean that may be null, and so needs no value after its flag. */
export function isSwitch(input: Input = {}): boolean {
  const types = typesOf(input).filter((type) => type !== "null");
  return types.length > 0 && types.every((type) => type === "boolean");
}

/** The input that a flag, without its dashes, stands for. `dry-run` can stand for `dry_run`. */
export function inputFor(inputs: Inputs, flag: string): string | undefined {
  const names = Object.keys(inputs);
  return names.find((name) => name === flag) ?? names.find((name) => name.replaceAll("_", "-") === flag);
}

/** The flags of behest's own that people add to a call, and so mistype there. */
const OWN_FLAGS = ["--yes", "--preview", "--json", "--human", "--help"];
const MOST_FLAGS_LISTED = 12;

const flagsOf = (inputs: Inputs): string[] => Object.keys(inputs).map((name) => `--${name}`);

function usageAdvice({ id, inputs }: Capability): string {
  const flags = flagsOf(inputs);
  if (flags.length === 0) return "It takes no arguments.";
  const listed = flags.length > MOST_FLAGS_LISTED ? "" : `It takes ${flags.join(", ")}. `;
  return `${listed}See \`behest ${id.replaceAll(".", " ")} -h\`.`;
}

const refusal = (capability: Capability, message: string, suggestion?: string) =>
  new BehestError("invalid_argument", message, { suggestion: suggestion ?? usageAdvice(capability) });

/** The checker speaks of inputs. On the command line, one that is missing is a flag to add. */
export function withFlagAdvice({ id, inputs }: Capability, args: Fields, error: unknown): unknown {
  const isMissing = ({ place }: Fault) => Object.hasOwn(inputs, place) && !Object.hasOwn(args, place);
  const faults = faultsOf(error);
  if (!faults?.some(isMissing)) return error;
  const advised = faults.map((fault) =>
    isMissing(fault) ? { ...fault, suggestion: `add --${fault.place} VALUE` } : fault,
  );
  return faultsError(`The input of ${id}`, advised);
}

/** The value of a switch. It takes the next word from `rest` only if that is one of its values. */
function readSwitch(capability: Capability, flag: string, input: Input, rest: string[]): string {
  const [next = ""] = rest;
  const isValue = next === "true" || next === "false" || (next === "null" && typesOf(input).includes("null"));
  if (isValue) return rest.shift() as string;
  if (!LOOSE_BOOLEAN.test(next)) return "true";
  throw refusal(
    capability,
    `\`${next}\` could be the value of --${flag}, or an argument of its own.`,
    `Write --${flag}=true or --${flag}=false.`,
  );
}

/** Reads one flag, and takes its value from `rest` unless `=` attaches it. */
function readFlag(capability: Capability, word: string, rest: string[]): NamedText {
  const { id, inputs } = capability;
  const [, flag = "", attached] = /^-+([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  const name = inputFor(inputs, flag);
  if (name === undefined) {
    const negated = inputFor(inputs, flag.replace(/^no-/, ""));
    if (negated && isSwitch(inputs[negated]) && attached === undefined) return [negated, "false"];
    const nearest = didYouMean(`--${flag}`, [...flagsOf(inputs), ...OWN_FLAGS]);
    // A word with one dash, such as `-la`, is most often meant for a program.
    const asValue = word.startsWith("--")
      ? undefined
      : `If ${word} is a value, write --NAME=${word}. ${usageAdvice(capability)}`;
    throw refusal(capability, `${id} has no flag --${flag}.`, asValue ?? nearest);
  }
  if (attached !== undefined) return [name, attached];
  const input = inputs[name] as Input;
  if (isSwitch(input)) return [name, readSwitch(capability, flag, input, rest)];

  const value = rest.shift();
  const isAnotherFlag = value?.startsWith("--") && inputFor(inputs, value.replace(/^--(no-)?|=.*/gs, ""));
  if (value === undefined || isAnotherFlag) {
    throw refusal(capability, `--${flag} needs a value.`, `Write one that looks like a flag as --${flag}=VALUE.`);
  }
  return [name, value];
}

/** A capability's arguments from `--name value`, `--switch`, `--no-switch`, `--input` pairs and bare words. */
export function readFlags(capability: Capability, words: string[], pairs: string[] = []): Fields {
  const { id, inputs } = capability;
  const named = pairs.map(splitPair);
  const bare: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") bare.push(...rest.splice(0));
    else if (isFlag(word)) named.push(readFlag(capability, word, rest));
    else bare.push(word);
  }

  // Bare words fill the required inputs in order, and a list takes all that are left.
  const unfilled = Object.entries(inputs).filter(
    ([name, input]) => isRequired(input) && !named.some(([given]) => given === name),
  );
  for (const [name, { type }] of unfilled) {
    for (const text of bare.splice(0, type === "array" ? bare.length : 1)) named.push([name, text]);
  }
  if (bare.length > 0)
    throw refusal(capability, `\`${bare.join(" ")}\` follows no flag, so ${id} cannot tell what it is for.`);
  return toArguments(named, inputs);
}
