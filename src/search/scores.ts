import type { Postings } from "../store/search.ts";
import { ONCE } from "./terms.ts";

/** A score for each capability, by its key in the index. */
export type Scores = Map<number, number>;

/** BM25's inverse document frequency. */
export const rarity = (matching: number, total: number): number =>
  Math.log(1 + (Math.max(total - matching, 0) + 0.5) / (matching + 0.5));

export const countOf = (postings: Postings): number => postings.length / 2;

export function fromPostings(postings: Postings, score: (frequency: number, key: number) => number): Scores {
  const scores: Scores = new Map();
  for (let at = 0; at < postings.length; at += 2) {
    const key = postings[at] as number;
    scores.set(key, score((postings[at + 1] as number) / ONCE, key));
  }
  return scores;
}

/** Postings are in order of key, so a few can be found among thousands by binary search. */
export function frequencyIn(postings: Postings, key: number): number {
  let low = 0;
  let high = postings.length / 2;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((postings[2 * middle] as number) < key) low = middle + 1;
    else high = middle;
  }
  return postings[2 * low] === key ? (postings[2 * low + 1] as number) / ONCE : 0;
}

export function highest(scores: Scores): number {
  let most = 0;
  scores.forEach((score) => {
    if (score > most) most = score;
  });
  return most;
}

export function sum(all: Scores[]): Scores {
  const totals: Scores = new Map();
  for (const scores of all) scores.forEach((score, key) => void totals.set(key, (totals.get(key) ?? 0) + score));
  return totals;
}

export function rescale(scores: Scores, change: (score: number, key: number) => number): Scores {
  const changed: Scores = new Map();
  scores.forEach((score, key) => void changed.set(key, change(score, key)));
  return changed;
}

/** Scales the scores so that the highest is `weight`. A power above 1 widens its lead over the others. */
export function normalize(scores: Scores, weight: number, power = 1): Scores {
  const most = highest(scores);
  return rescale(scores, (score) => weight * (score / most) ** power);
}

/** The `size` best of these keys, in no order. A tie goes to the earlier key. */
export function best(keys: number[], scoreOf: (key: number) => number, size: number): Scores {
  const scores = new Float64Array(keys.length);
  for (let at = 0; at < keys.length; at++) scores[at] = scoreOf(keys[at] as number);
  const sorted = scores.toSorted();
  const cutoff = sorted[Math.max(0, keys.length - size)] ?? Number.POSITIVE_INFINITY;
  const above = keys.length - 1 - sorted.lastIndexOf(cutoff);
  let tiesToKeep = size - above;
  const kept: Scores = new Map();
  for (let at = 0; at < keys.length; at++) {
    const score = scores[at] as number;
    if (score > cutoff || (score === cutoff && tiesToKeep-- > 0)) kept.set(keys[at] as number, score);
  }
  return kept;
}

export const topScores = (scores: Scores, size: number): Scores =>
  best([...scores.keys()], (key) => scores.get(key) as number, size);

export const inOrder = (scores: Scores): { key: number; score: number }[] =>
  [...scores].map(([key, score]) => ({ key, score })).sort((a, b) => b.score - a.score);
