import { type Capability, namespaceOf } from "../plan/capability.ts";
import { givesTerm, isIdentifier, takes } from "./links.ts";
import {
  countOf,
  frequencyIn,
  fromPostings,
  normalize,
  rarity,
  rescale,
  type Scores,
  sum,
  topScores,
} from "./scores.ts";
import type { SearchIndex } from "./search-index.ts";
import type { Aspect } from "./selection.ts";
import { nameInNamespace, namespaceTerm, spaced, termsOf } from "./terms.ts";

// Each weight is a share of the chosen capability's score.
const PRODUCER_WEIGHT = 0.7;
const SIBLING_WEIGHT = 0.1;
const SIMILAR_WEIGHT = 0.3;

/** The relevance of a producer that matches no word of the request. */
const BASE_RELEVANCE = 0.3;
/** A term or a namespace that more capabilities than this share says little about any of them. */
const TOO_COMMON = 300;

/**
 * Finds the capabilities that a plan will probably need beside a chosen one, even if the request does not name them.
 */
export class Companions {
  readonly #index: SearchIndex;
  readonly #relevance: Scores;
  readonly #seen = new Set<string>();

  /** `relevance` is how well each capability matches the request. */
  constructor(index: SearchIndex, relevance: Scores) {
    this.#index = index;
    this.#relevance = normalize(relevance, 1);
  }

  /** For each id that the capability needs as input, the capabilities that give such an id. */
  producers(capability: Capability, score: number): Aspect[] {
    const terms = [...takes(capability)].filter(isIdentifier).map(givesTerm);
    return terms
      .filter((term) => this.#isNew(term))
      .map((term) => {
        const postings = this.#index.postings(term);
        const scores = fromPostings(
          postings,
          (strength, key) => strength * (BASE_RELEVANCE + (this.#relevance.get(key) ?? 0)),
        );
        return { scores: normalize(topScores(scores, 8), PRODUCER_WEIGHT * score, 2), decay: 0.8 };
      });
  }

  /** The other matches in its namespace. */
  siblings({ id }: Capability, score: number): Aspect[] {
    const term = namespaceTerm(namespaceOf(id));
    if (!this.#isNew(term) || this.#index.countWith(term) > TOO_COMMON) return [];
    const postings = this.#index.postings(term);
    return [
      { scores: rescale(this.#relevance, (_, key) => SIBLING_WEIGHT * score * frequencyIn(postings, key)), decay: 0 },
    ];
  }

  /** The capabilities that are described in the same words as this one. The request may use other words. */
  similar({ id, description }: Capability, score: number): Aspect {
    const total = this.#index.count();
    const matches = [...new Set(termsOf(`${spaced(nameInNamespace(id))} ${description.slice(0, 150)}`))]
      .filter((term) => this.#index.countWith(term) < TOO_COMMON)
      .map((term) => {
        const postings = this.#index.postings(term);
        const weight = rarity(countOf(postings), total);
        return fromPostings(postings, (frequency) => (weight * frequency) / (frequency + 1.5));
      });
    return { scores: normalize(topScores(sum(matches), 30), SIMILAR_WEIGHT * score), decay: 0 };
  }

  #isNew(term: string): boolean {
    const isNew = !this.#seen.has(term);
    this.#seen.add(term);
    return isNew;
  }
}
