import { distance } from "fastest-levenshtein";
import type { SearchIndex } from "./search-index.ts";
import { stem } from "./terms.ts";

const MIN_LENGTH = 4;
const MAX_GUESSES = 3;

const swap = (word: string, at: number) =>
  word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2);

/** For a word that matches nothing, the indexed terms that it may be a typo, a beginning or another form of. */
export function guessTerms(index: SearchIndex, word: string): string[] {
  if (word.length < MIN_LENGTH || /\d/.test(word)) return [];
  const term = stem(word);
  const swapped = Array.from({ length: word.length - 1 }, (_, at) => stem(swap(word, at)));
  const known = [...index.termsStartingWith(word.charAt(0)), ...index.termsStartingWith(swap(word, 0).slice(0, 3))];
  const isWithin = (edits: number) => (other: string) =>
    Math.abs(other.length - term.length) <= edits && distance(other, term) <= edits;
  // The first of these tests that any term passes decides.
  const tests = [
    (other: string) => swapped.includes(other),
    (other: string) => word.length > MIN_LENGTH && isWithin(1)(other),
    (other: string) => other.startsWith(word) || (other.length > MIN_LENGTH && word.startsWith(other)),
    (other: string) => word.length > 7 && isWithin(2)(other),
  ];
  for (const test of tests) {
    const guesses = known.filter(test);
    if (guesses.length > 0) return guesses.slice(0, MAX_GUESSES);
  }
  return [];
}
