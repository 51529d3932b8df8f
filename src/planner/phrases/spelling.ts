import type { Capability } from "../../plan/capability.ts";
import { RESERVED, SYNONYMS } from "./lexicon.ts";
import { type Token, tokenize } from "./tokens.ts";

/** The words that this could be a typo of: two letters swapped, or one doubled or not. Other typos often are real words. */
const corrections = (word: string): string[] =>
  [...word].flatMap((letter, at) => {
    const [before, next, rest] = [word.slice(0, at), word.charAt(at + 1), word.slice(at + 2)];
    return [before + letter + word.slice(at), before + (next === letter ? "" : next) + letter + rest];
  });

/** The request with its one mistyped word put right, if it has just one and that can be only one known word. */
export function respell(tokens: Token[], capabilities: Capability[]): Token[] | undefined {
  const sayings = capabilities.flatMap(({ examples = [] }) =>
    examples.map((it) => (typeof it === "string" ? it : it.say)),
  );
  const known = new Set([...sayings, ...Object.entries(SYNONYMS).flat(), ...RESERVED].join(" ").match(/[a-z]+/g));
  const [repair, another] = tokens.flatMap(({ lower }, at) => {
    const options = /^[a-z]{3,20}$/.test(lower) && !known.has(lower) ? new Set(corrections(lower)) : [];
    return [...options]
      .filter((word) => (word.length > 3 ? known.has(word) : word === "the"))
      .map((word) => ({ at, word }));
  });
  return repair && !another ? tokens.toSpliced(repair.at, 1, ...tokenize(repair.word)) : undefined;
}
