import type { Postings } from "../store/search.ts";
import type { SearchClause, SearchWord } from "./request.ts";
import { countOf, rarity } from "./scores.ts";
import type { SearchIndex } from "./search-index.ts";
import { guessTerms } from "./spelling.ts";
import { synonymsOf } from "./synonyms.ts";

const SYNONYM_WEIGHT = 0.3;
/** The weight of a synonym or another spelling, when the word itself is not in the index. */
const SUBSTITUTE_WEIGHT = 0.6;
const REPEAT_WEIGHT = 0.2;
/** In a long request, most words that match nothing are names and not typos. */
const MAX_CORRECTIONS = 3;

export interface TermVariant {
  term: string;
  weight: number;
  rarity: number;
  postings: Postings;
}

/** A word of the request, with the indexed terms that stand for it. */
export interface Concept {
  weight: number;
  /** The word as the user typed it, unless it comes from a file name, a number or the like. */
  typed?: string;
  /** The clauses that have it, by position. */
  clauses: Set<number>;
  variants: TermVariant[];
}

/** Looks the request's words up, with their synonyms and, for those that match nothing, their likely spellings. */
export function lookUp(index: SearchIndex, clauses: SearchClause[]): Concept[] {
  const total = index.count();
  const typedTerms = new Set(clauses.flatMap(({ words }) => words.flatMap(({ term, typed }) => (typed ? term : []))));
  const read = (terms: string[], weight: number, maxRarity = Number.POSITIVE_INFINITY): TermVariant[] =>
    terms.flatMap((term) => {
      const postings = index.postings(term);
      if (postings.length === 0) return [];
      return { term, weight, postings, rarity: Math.min(maxRarity, rarity(countOf(postings), total)) };
    });

  let corrections = 0;
  const variantsOf = ({ term, typed }: SearchWord): TermVariant[] => {
    const [own] = read([term], 1);
    const synonyms = typed ? synonymsOf(term).filter((other) => !typedTerms.has(other)) : [];
    // A rare synonym is worth no more than the word that it stands for.
    if (own) return [own, ...read(synonyms, SYNONYM_WEIGHT, own.rarity)];
    const mayBeMisspelt = typed && synonyms.length === 0 && corrections++ < MAX_CORRECTIONS;
    return read(mayBeMisspelt ? guessTerms(index, typed) : synonyms, SUBSTITUTE_WEIGHT);
  };

  const concepts = new Map<string, Concept>();
  clauses.forEach(({ words }, clause) => {
    for (const word of words) {
      const known = concepts.get(word.term);
      const concept = known ?? { weight: 0, typed: word.typed, clauses: new Set(), variants: variantsOf(word) };
      const repeatBonus = concept.clauses.has(clause)
        ? 0
        : Math.min(concept.weight, word.weight) / (concept.clauses.size || 1);
      concept.weight = Math.max(concept.weight, word.weight) + REPEAT_WEIGHT * repeatBonus;
      concept.clauses.add(clause);
      concepts.set(word.term, concept);
    }
  });
  return [...concepts.values()].filter(({ variants }) => variants.length > 0);
}
