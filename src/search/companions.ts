import { type Capability, namespaceOf } from "../plan/capability.ts";
import type { Database } from "../store/database.ts";
import { indexedCount, readPostings } from "../store/search.ts";
import { givesTerm, isIdentifier, takes } from "./links.ts";
import { countOf, frequencyIn, fromPostings, leaders, normalize, rarity, rescale, type Scores, sum } from "./scores.ts";
import type { Aspect } from "./selection.ts";
import { nameInNamespace, namespaceTerm, spaced, termsOf } from "./terms.ts";

// Each is a share of the chosen capability's score.
const PRODUCER = 0.7;
const SIBLING = 0.1;
const LOOKALIKE = 0.3;

/** What a producer counts for before any word of the request speaks for it. */
const UNASKED = 0.3;
/** A term or a namespace that more capabilities share says little about any of them. */
const TOO_COMMON = 300;

/** What a request will want beside a capability that has been chosen, though its words may not say so. */
export class Companions {
  readonly #db: Database;
  readonly #fit: Scores;
  readonly #seen = new Set<string>();

  /** `fit` is how well each capability matches the request. */
  constructor(db: Database, fit: Scores) {
    this.#db = db;
    this.#fit = normalize(fit, 1);
  }

  /** For each id that it needs, those that give one. */
  producers(capability: Capability, score: number): Aspect[] {
    const terms = [...takes(capability)].filter(isIdentifier).map(givesTerm);
    return terms
      .filter((term) => this.#isNew(term))
      .map((term) => {
        const postings = readPostings(this.#db, term);
        const scores = fromPostings(postings, (strength, key) => strength * (UNASKED + (this.#fit.get(key) ?? 0)));
        return { scores: normalize(leaders(scores, 8), PRODUCER * score, 2), fades: 0.8 };
      });
  }

  /** The other matches in its namespace. */
  siblings({ id }: Capability, score: number): Aspect[] {
    const term = namespaceTerm(namespaceOf(id));
    if (!this.#isNew(term)) return [];
    const postings = readPostings(this.#db, term);
    if (countOf(postings) > TOO_COMMON) return [];
    return [{ scores: rescale(this.#fit, (_, key) => SIBLING * score * frequencyIn(postings, key)), fades: 0 }];
  }

  /** Those described in the same words, which may not be the request's. */
  lookalikes({ id, description }: Capability, score: number): Aspect {
    const total = indexedCount(this.#db);
    const matches = [...new Set(termsOf(`${spaced(nameInNamespace(id))} ${description.slice(0, 150)}`))]
      .map((term) => readPostings(this.#db, term))
      .filter((postings) => countOf(postings) < TOO_COMMON)
      .map((postings) => {
        const worth = rarity(countOf(postings), total);
        return fromPostings(postings, (frequency) => (worth * frequency) / (frequency + 1.5));
      });
    return { scores: normalize(leaders(sum(matches), 30), LOOKALIKE * score), fades: 0 };
  }

  #isNew(term: string): boolean {
    return !this.#seen.has(term) && Boolean(this.#seen.add(term));
  }
}
