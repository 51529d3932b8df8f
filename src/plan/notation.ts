// How the values of a call are written down for people to read.

import { quoteWord } from "../core/text.ts";
import { toJson, type Value } from "../core/value.ts";

export interface Notation {
  quote(word: string): string;
  json(value: Value): string;
}

/** For a call whose values are all known: as one would type it. */
export const EXACT: Notation = { quote: quoteWord, json: (value) => toJson(value) };

const PLACEHOLDER = /(‹[^‹›]*›)/;
const PLACEHOLDER_IN_JSON = /‹(?:[^"\\‹›]|\\[^‹›])*›/g;

function quoteAroundPlaceholders(word: string): string {
  // Splitting on a group puts the placeholders at the odd places.
  const parts = word.split(PLACEHOLDER);
  const outline = parts.map((part, at) => (at % 2 === 1 ? "_" : part)).join("");
  if (quoteWord(outline) === outline) return word;
  return `'${parts.map((part, at) => (at % 2 === 1 ? part : part.replaceAll("'", `'\\''`))).join("")}'`;
}

/** For a dry run. No shell or JSON parser will ever read a ‹placeholder›, so its expression stays as it was written. */
export const WITH_PLACEHOLDERS: Notation = {
  quote: quoteAroundPlaceholders,
  json: (value) => toJson(value).replace(PLACEHOLDER_IN_JSON, (escaped) => JSON.parse(`"${escaped}"`)),
};
