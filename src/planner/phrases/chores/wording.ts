// A wording is a small pattern of words, such as "(larger|bigger) than {size}", with what it says about a chore.
//
//   (a|b)    either word, or run of words
//   a?       a word or a group that may be left out
//   file[s]  a word with or without that ending
//   {size}   a value, which slots.ts reads

import { lazy } from "../../cached.ts";
import type { ParseContext } from "../reading.ts";
import type { Token } from "../tokens.ts";
import type { Chore } from "./chore.ts";
import { SLOTS, type SlotName, type SlotValues } from "./slots.ts";

/** Some words of a request, and the line that a wording's expression is tried on. */
interface Phrase {
  words: Token[];
  line: string;
}

export type Wording = (phrase: Phrase, parsing: ParseContext) => Chore | undefined;

const PART = /\{(\w+)\}|([\w'/+-]+)(?:\[(\w+)\])?| /g;

/** The expression matches words that each end in a space. A slot takes as few of them as it can. */
function compile(pattern: string): RegExp {
  const source = pattern.replace(PART, (_part, slot?: SlotName, word?: string, ending?: string) => {
    if (slot) return `(?<${slot}>(?:\\S+ ){1,${SLOTS[slot].most}}?)`;
    return word ? `(?:${word.replace("+", "\\+")}${ending ? `(?:${ending})?` : ""} )` : "";
  });
  return new RegExp(`^(?:${source})$`, "d");
}

/** Quoted text is one word that no wording has. Brackets, as around "(including subfolders)", do not count. */
export const toPhrase = (words: Token[]): Phrase => ({
  words,
  line: words.map(({ lower }) => `${lower.replace(/^\(|\)$/g, "") || '"'} `).join(""),
});

export function wording(pattern: string, meaning: Chore | ((values: SlotValues) => Chore | undefined) = {}): Wording {
  const expression = lazy(() => compile(pattern));
  return ({ words, line }, parsing) => {
    const match = expression().exec(line);
    if (!match) return undefined;
    const wordAt = (offset: number) => line.slice(0, offset).split(" ").length - 1;
    const values: Record<string, unknown> = {};
    for (const [name, span] of Object.entries(match.indices?.groups ?? {})) {
      if (!span) continue;
      const taken = words.slice(wordAt(span[0]), wordAt(span[1])) as [Token, ...Token[]];
      values[name] = SLOTS[name as SlotName].read(taken, parsing);
      if (values[name] === undefined) return undefined;
    }
    return typeof meaning === "function" ? meaning(values as SlotValues) : meaning;
  };
}
