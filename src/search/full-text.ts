import MiniSearch, { type AsPlainObject } from "minisearch";
import type { Concept, TermVariant } from "./query.ts";
import { best, frequencyIn, rarity, type Scores } from "./scores.ts";
import { ONCE } from "./terms.ts";

/** The stored frequencies already allow for the fields and their lengths. */
const BM25 = { k: 1.5, b: 0, d: 0 };

/**
 * Picks the capabilities that are worth ranking. It scores roughly and in flat arrays, as thousands may share a term.
 */
export function shortlist(concepts: Concept[], size: number, within?: Set<number>): number[] {
  const variants = concepts.flatMap((concept) => concept.variants);
  const sums = new Float32Array(1 + Math.max(0, ...variants.map(({ postings }) => postings.at(-2) ?? 0)));
  const keys: number[] = [];
  const count = ({ postings }: TermVariant, termWeight: number) => {
    for (let at = 0; at < postings.length; at += 2) {
      const key = postings[at] as number;
      const frequency = postings[at + 1] as number;
      if (sums[key] === 0 && (!within || within.has(key))) keys.push(key);
      (sums[key] as number) += (termWeight * frequency) / (frequency + ONCE);
    }
  };
  for (const { weight, variants } of concepts) {
    for (const variant of variants) count(variant, weight * variant.weight * variant.rarity);
  }
  return [...best(keys, (key) => sums[key] as number, size).keys()];
}

/** An index of only these capabilities and terms, which loads in a hundredth of the time of the whole. */
function loadIndex(variants: TermVariant[], keys: number[]): MiniSearch {
  const index: AsPlainObject["index"] = variants.map(({ term, postings }) => {
    const frequencies: Record<number, number> = {};
    for (let at = 0; at < keys.length; at++) {
      const frequency = frequencyIn(postings, keys[at] as number);
      if (frequency > 0) frequencies[at] = frequency;
    }
    return [term, { 0: frequencies }];
  });
  const stored = {
    index,
    documentCount: keys.length,
    nextId: keys.length,
    documentIds: { ...keys },
    fieldIds: { text: 0 },
    fieldLength: { ...keys.map(() => [1]) },
    averageFieldLength: [1],
    storedFields: {},
    serializationVersion: 2,
  };
  return MiniSearch.loadJS(stored as unknown as AsPlainObject, {
    fields: ["text"],
    tokenize: (term) => [term],
    searchOptions: { bm25: BM25 },
  });
}

/**
 * MiniSearch's scores for these keys, concept by concept. Given several terms at once, it would multiply each score by
 * the number of terms matched, which favours long texts.
 */
export function scoreConcepts(concepts: Concept[], keys: number[]): Scores[] {
  const index = loadIndex(
    concepts.flatMap(({ variants }) => variants),
    keys,
  );
  return concepts.map((concept) => {
    const scores: Scores = new Map();
    for (const variant of concept.variants) {
      const hits = index.search(variant.term);
      // MiniSearch measured the term's rarity within the shortlist. This swaps that for its rarity in the whole
      // catalogue.
      const boost = (concept.weight * variant.weight * variant.rarity) / rarity(hits.length, keys.length);
      for (const { id, score } of hits) scores.set(id, Math.max(scores.get(id) ?? 0, score * boost));
    }
    return scores;
  });
}
