// Splits a request or an example into tokens. Words that mean the same, such as "list" and "display", get one concept.

import { stemmer } from "stemmer";
import { cached } from "../cached.ts";
import { NUMBER_WORDS, PREPOSITIONS, RESERVED, SYNONYMS } from "./lexicon.ts";

export interface Token {
  /** As it was typed, without its quotes. */
  text: string;
  lower: string;
  /** What it has in common with its other forms and its synonyms. Empty for quoted text. */
  concept: string;
  /** The plural, past or continuous ending. */
  ending: "" | "s" | "ed" | "ing";
  quoted?: boolean;
}

const CONCEPTS = new Map<string, string>();
/** The starts of the synonyms that have several words. */
const OPENINGS = new Set<string>();
for (const [concept, others] of Object.entries(SYNONYMS)) {
  for (const phrase of [concept, ...others.split(", ")]) {
    CONCEPTS.set(phrase, concept);
    for (let space = phrase.indexOf(" "); space > 0; space = phrase.indexOf(" ", space + 1))
      OPENINGS.add(phrase.slice(0, space));
  }
}

/** Only a plain ending is taken off on the way to a synonym: `listing` is `list`, but `lister` is not. */
function conceptOf(word: string): string {
  if (CONCEPTS.has(word) || RESERVED.has(word) || !/^[a-z]{4,}$/.test(word)) return CONCEPTS.get(word) ?? word;
  const bare = word.replace(/(es|ed|ing)$/, "");
  const roots = [word.replace(/s$/, ""), bare, `${bare}e`, bare.replace(/i$/, "y")];
  const isKnown = (root: string) => root.length > 2 && (CONCEPTS.has(root) || RESERVED.has(root));
  const root = roots.find((root) => isKnown(root) && (bare !== word || word.startsWith(root)));
  return root ? (CONCEPTS.get(root) ?? root) : stemmer(word.replace(/(?<=[^aeiou]us)es$/, ""));
}

export const toToken = cached((text): Token => {
  const lower = text.toLowerCase();
  const ending = (/^[a-z]{2,}?(ed|ing|(?<![sui])s)$/.exec(lower)?.[1] ?? "") as Token["ending"];
  return { text, lower, concept: conceptOf(lower), ending };
});

export const quotedToken = (text: string): Token => ({ text, lower: "", concept: "", ending: "", quoted: true });

/** A function word, or one with synonyms: too common to be taken for a name. */
export const isCommon = ({ concept }: Token): boolean => RESERVED.has(concept) || Object.hasOwn(SYNONYMS, concept);

/** The words that are part of a synonym of several words. */
const JOINERS = new Set(
  [...CONCEPTS.keys()]
    .filter((phrase) => phrase.includes(" "))
    .join(" ")
    .split(" "),
);

/** Whether a word has the same concept whatever stands beside it. */
export const standsAlone = ({ lower }: Token): boolean => !JOINERS.has(lower) && !/^(todo|fixme)/.test(lower);

/** "Ann's" is two words, but "what's" is one. Programmers' "TODOs" are the comments that hold TODO. */
function wordsIn(piece: string): string[] {
  const plain = piece.replaceAll("’", "'").replace(/^wheres$/i, "where's");
  const marker = /^(todo|fixme)'?s$/i.exec(plain)?.[1];
  if (marker) return [marker.toUpperCase(), "comments"];
  const owner = CONCEPTS.has(plain.toLowerCase()) ? undefined : /^(.+)'s$/.exec(plain)?.[1];
  if (owner) return [owner, /^where$/i.test(owner) ? "is" : "'s"];
  // A path keeps the apostrophe that it was typed with.
  return [/[./]/.test(piece) ? piece : plain];
}

/** The tokens of a run of characters. Punctuation that closes a clause or a sentence becomes a comma. */
const split = cached((piece): Token[] => {
  const [, body = "", punctuation = ""] = /^(\.\.?$|.*?)([,;.?!:]{0,4})$/s.exec(piece) ?? [];
  const comma = /[,;.?!]/.test(punctuation) ? "," : "";
  return [...wordsIn(body), comma].filter(Boolean).map(toToken);
});

/** Quoted text, or else a run of characters. */
const PIECE = /"[^"]*"|“[^”]*”|`[^`]*`|(?<!\S)['‘].*?['’](?![^\s,;.?!])|\S+/gs;
const QUOTED = /^["“`'‘].*["”`'’]$/s;

/** A text's words one by one, and its quoted parts. */
export function wordsOf(text: string): Token[] {
  return [...text.matchAll(PIECE)].flatMap(({ 0: piece, index }) => {
    if (QUOTED.test(piece)) return quotedToken(piece.slice(1, -1));
    // A dot straight after a closing quote ends the sentence, and is not the working folder.
    return split(piece === "." && /\S/.test(text.charAt(index - 1)) ? "," : piece);
  });
}

export const tokenize = (text: string): Token[] => joinSynonyms(wordsOf(text));

/** Each token is an object of its own, so that two of the same word can be told apart. */
export function joinSynonyms(pieces: Token[]): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const start = at;
    const token = { ...(pieces[at] as Token) };
    // The longest synonym that starts here, such as "get rid of", becomes one token.
    for (let end = at + 1, lower = token.lower; end < pieces.length && OPENINGS.has(lower); end++) {
      lower += ` ${pieces[end]?.lower}`;
      if (!CONCEPTS.has(lower)) continue;
      Object.assign(token, {
        text: textOf(pieces.slice(start, end + 1)),
        lower,
        concept: CONCEPTS.get(lower),
        ending: "",
      });
      at = end;
    }
    // The "me" of "show me the commits" is only a courtesy, unlike that of "commits by me".
    if (token.lower === "me" && !PREPOSITIONS.has(tokens.at(-1)?.concept ?? "")) token.concept = "please";
    // "The branch list" and "every branch" are "the branches".
    const noun = token.lower === "list" ? tokens.at(-1) : tokens.at(-1)?.lower === "every" && token;
    if (noun && !noun.ending && !noun.quoted && !isCommon(noun)) noun.ending = "s";
    tokens.push(token);
  }
  while (tokens.at(-1)?.concept === ",") tokens.pop();
  return tokens;
}

export const textOf = (tokens: Token[]): string =>
  tokens.reduce((all, { text, concept }) => all + (all && !/^(,|'s)$/.test(concept) ? " " : "") + text, "");

/** The words of a name such as `order.list`, `per_page` or `dueDate`. */
export const wordsOfName = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[._-]+/g, " ");

/** A fraction seldom ends in a zero, so 1.500 may well be fifteen hundred. */
export const mayGroupThousands = (number: string): boolean => /^-?[1-9]\d{0,2}\.\d\d0$/.test(number);

export function numberOf({ lower }: Token): number | undefined {
  if (mayGroupThousands(lower)) return undefined;
  if (/^-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(lower)) return Number(lower.replaceAll(",", ""));
  return NUMBER_WORDS.includes(lower) ? NUMBER_WORDS.indexOf(lower) : undefined;
}

export const isSeparator = (token?: Token): boolean => /^(,|and|next)$/.test(token?.concept ?? "");
