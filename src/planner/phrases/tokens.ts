import { stemmer } from "stemmer";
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

const stems = new Map<string, string>();
const stem = (word: string): string =>
  stems.get(word) ?? (stems.set(word, /^[a-z]{4,}$/.test(word) ? stemmer(word) : word).get(word) as string);

const CONCEPTS = new Map<string, string>();
for (const [concept, others] of Object.entries(SYNONYMS)) {
  for (const phrase of [concept, ...others.split(", ")]) CONCEPTS.set(phrase, concept);
}

/** Only a plain ending is taken off on the way to a synonym: `listing` is `list`, but `lister` is not. */
function conceptOf(word: string): string {
  const roots = [/s$/, /es$/, /d$/, /ed$/, /ing$/].map((ending) => word.replace(ending, ""));
  const forms = word.length > 3 ? [word, ...roots, word.replace(/ie[sd]$/, "y"), word.replace(/ing$/, "e")] : [word];
  const known = forms.find((form) => (form === word || form.length > 2) && CONCEPTS.has(form));
  return CONCEPTS.get(known ?? "") ?? (RESERVED.has(word) ? word : (forms.find(isReservedNoun) ?? stem(word)));
}

const isReservedNoun = (word: string): boolean => word.length > 3 && RESERVED.has(word);
const concepts = new Map<string, string>();

export function toToken(text: string): Token {
  const lower = text.toLowerCase();
  if (!concepts.has(lower)) concepts.set(lower, conceptOf(lower));
  const ending = (/^[a-z]{2,}?(ed|ing|(?<![sui])s)$/.exec(lower)?.[1] ?? "") as Token["ending"];
  return { text, lower, concept: concepts.get(lower) as string, ending };
}

/** A function word, or one with synonyms: too common to be taken for a name. */
export const isCommon = ({ concept }: Token): boolean => RESERVED.has(concept) || Object.hasOwn(SYNONYMS, concept);

const PIECE = /"([^"]*)"|“([^”]*)”|`([^`]*)`|(?<!\S)['‘](.*?)['’](?![^\s,;.?!])|(\S+)/gs;
const LONGEST_SYNONYM = 4;

function split(piece: string): Token[] {
  const [, body = "", stop = ""] = /^(\.\.?$|.*?)([,;.?!:]*)$/s.exec(piece.replaceAll("’", "'")) ?? [];
  const owner = CONCEPTS.has(body.toLowerCase()) ? undefined : /^(.+)'s$/.exec(body)?.[1];
  // Programmers' "TODOs" are the comments that hold TODO.
  const [, marker, plural] = /^(todo|fixme)('?s)?$/i.exec(body) ?? [];
  const parts = marker && plural ? [marker.toUpperCase(), "comments"] : owner ? [owner, "'s"] : [body];
  return [...parts, /[,;.?!]/.test(stop) ? "," : ""].filter(Boolean).map(toToken);
}

export function tokenize(text: string): Token[] {
  const pieces = [...text.matchAll(PIECE)].flatMap(([, ...groups]): Token[] => {
    const quote = groups.slice(0, -1).find((group) => group !== undefined);
    return quote === undefined
      ? split(groups.at(-1) as string)
      : [{ text: quote, lower: "", concept: "", ending: "", quoted: true }];
  });
  const tokens: Token[] = [];
  for (let at = 0; at < pieces.length; ) {
    let run = pieces.slice(at, at + LONGEST_SYNONYM);
    const phrase = () => run.map(({ lower }) => lower).join(" ");
    while (run.length > 1 && !CONCEPTS.has(phrase())) run = run.slice(0, -1);
    const merged = run.length > 1 && { text: textOf(run), lower: phrase(), concept: CONCEPTS.get(phrase()) as string };
    // In "show me the commits", they are nobody's in particular.
    if (run.length === 1 && run[0]?.lower === "me" && !PREPOSITIONS.has(tokens.at(-1)?.concept ?? ""))
      run = [{ ...run[0], concept: "please" }];
    tokens.push(merged ? { ...merged, ending: "" } : (run[0] as Token));
    at += run.length;
  }
  while (tokens.at(-1)?.concept === ",") tokens.pop();
  return tokens;
}

export const textOf = (tokens: Token[]): string =>
  tokens.reduce((all, { text, concept }) => all + (all && !/^(,|'s)$/.test(concept) ? " " : "") + text, "");

/** The words of a name such as `order.list`, `per_page` or `dueDate`. */
export const wordsOfName = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[._-]+/g, " ");

export function numberOf({ lower }: Token): number | undefined {
  if (/^-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/.test(lower)) return Number(lower.replaceAll(",", ""));
  return NUMBER_WORDS.includes(lower) ? NUMBER_WORDS.indexOf(lower) : undefined;
}
