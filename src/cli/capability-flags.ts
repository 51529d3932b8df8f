import { BehestError } from "../core/errors.ts";
import { didYouMean } from "../core/suggest.ts";
import type { Fields } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import { isRequired } from "../plan/inputs.ts";
import { splitPair, toArguments } from "./inputs.ts";

export const isFlag = (word: string): boolean => /^-\D/.test(word);

/** A capability's arguments from `--name value`, `--switch`, `--no-switch`, `--input` pairs and bare words. */
export function readFlags({ id, inputs }: Capability, words: string[], pairs: string[] = []): Fields {
  const names = Object.keys(inputs);
  const inputFor = (flag: string) =>
    names.find((name) => name === flag) ?? names.find((name) => name.replaceAll("_", "-") === flag);
  const isOwnFlag = (word: string) =>
    word.startsWith("--") && inputFor(word.replace(/^--(no-)?|=.*/gs, "")) !== undefined;
  const refuse = (message: string, nearest?: string) =>
    new BehestError("invalid_argument", message, {
      suggestion: nearest ?? `See \`behest ${id.replaceAll(".", " ")} -h\`.`,
    });

  const named = pairs.map(splitPair);
  const bare: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") bare.push(...rest.splice(0));
    else if (!isFlag(word)) bare.push(word);
    else {
      const [, flag = "", attached] = /^-+([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
      const name = inputFor(flag);
      const negated = inputFor(flag.replace(/^no-/, ""));
      if (name === undefined && negated && inputs[negated]?.type === "boolean" && !attached)
        named.push([negated, "false"]);
      else if (name === undefined) {
        throw refuse(
          `${id} has no flag --${flag}.`,
          didYouMean(
            `--${flag}`,
            names.map((known) => `--${known}`),
          ),
        );
      } else {
        const isSwitch = inputs[name]?.type === "boolean" && !/^(true|false)$/.test(rest[0] ?? "");
        const text = attached ?? (isSwitch ? "true" : rest.shift());
        if (text === undefined || (attached === undefined && isOwnFlag(text))) {
          throw refuse(`--${flag} needs a value.`, `Write one that looks like a flag as --${flag}=VALUE.`);
        }
        named.push([name, text]);
      }
    }
  }

  // Bare words fill the required inputs in order, and a list takes all that are left.
  const open = Object.entries(inputs).filter(
    ([name, input]) => isRequired(input) && !named.some(([given]) => given === name),
  );
  for (const [name, { type }] of open) {
    named.push(...bare.splice(0, type === "array" ? bare.length : 1).map((text): [string, string] => [name, text]));
  }
  if (bare.length > 0) throw refuse(`${id} does not know what to do with \`${bare.join(" ")}\`.`);
  return toArguments(named, inputs);
}
