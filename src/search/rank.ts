import type { Capability } from "../plan/capability.ts";
import { idAspect, splitByClause, textAspects } from "./aspects.ts";
import { Companions } from "./companions.ts";
import { shortlist } from "./full-text.ts";
import { lookUp } from "./query.ts";
import type { SearchClause } from "./request.ts";
import { sum } from "./scores.ts";
import type { SearchIndex } from "./search-index.ts";
import { type Aspect, Selection } from "./selection.ts";

const SHORTLIST_SIZE = 48;
/** This many results are chosen one by one, each in the light of those before it. The rest follow by score. */
const MAX_SELECTED = 100;
/** Each of this many first results promotes the capabilities that give the ids that it needs. */
const WITH_PRODUCERS = 10;
/** Each of this many first results also promotes the rest of its namespace, and capabilities that are like it. */
const TOP_RESULTS = 3;
/** Similar capabilities are promoted only after this many results, so that they cannot displace direct matches. */
const BEFORE_SIMILAR = 5;
/** A request with fewer plain words than this is taken as keywords, and gets no similar capabilities. */
const MIN_SENTENCE_WORDS = 4;

export interface Ranking {
  clauses: SearchClause[];
  /** The scores from embeddings, if those are configured. */
  meaning: Aspect[];
  /** Gives nothing for a capability that must be left out of the results. */
  load: (key: number) => Capability | undefined;
  /** Keeps the shortlist to the keys that `load` may accept. */
  within?: Set<number>;
  limit: number;
}

export interface Ranked {
  capability: Capability;
  score: number;
}

function choose(index: SearchIndex, aspects: Aspect[], { clauses, load, limit }: Ranking): Ranked[] {
  const selection = new Selection();
  for (const aspect of aspects) selection.add(aspect);
  const companions = new Companions(index, sum(aspects.map(({ scores }) => scores)));
  const isSentence = clauses.flatMap(({ words }) => words.filter(({ typed }) => typed)).length >= MIN_SENTENCE_WORDS;
  const ranked: Ranked[] = [];

  const accept = ({ key, score }: { key: number; score: number }) => {
    const capability = ranked.length < limit ? load(key) : undefined;
    // A promoted companion can outscore the result that promoted it, but the scores shown must never rise.
    if (capability) ranked.push({ capability, score: Math.min(score, ranked.at(-1)?.score ?? score) });
    return capability;
  };
  const companionsOf = (capability: Capability, score: number): Aspect[] => {
    const addsSimilar = ranked.length === BEFORE_SIMILAR && isSentence;
    return [
      ...companions.producers(capability, score),
      ...(ranked.length <= TOP_RESULTS ? companions.siblings(capability, score) : []),
      ...(addsSimilar ? ranked.slice(0, TOP_RESULTS).map((top) => companions.similar(top.capability, score)) : []),
    ];
  };

  for (let turn = 0; turn < MAX_SELECTED && ranked.length < limit; turn++) {
    const next = selection.take();
    if (!next) break;
    const capability = accept(next);
    if (!capability) continue;
    selection.discount(next.key);
    if (ranked.length <= WITH_PRODUCERS)
      for (const aspect of companionsOf(capability, next.score)) selection.add(aspect);
  }
  if (ranked.length < limit) selection.rest().forEach(accept);
  return ranked;
}

/** The best capabilities, best first. The shortlist grows for as long as too many of its entries are left out. */
export function rank(index: SearchIndex, ranking: Ranking): Ranked[] {
  const { clauses, meaning, within, limit } = ranking;
  const concepts = lookUp(index, clauses);
  const parts = splitByClause(concepts);
  const others = [...meaning, idAspect(index, clauses)];

  for (let size = Math.max(SHORTLIST_SIZE, 2 * limit); ; size *= 8) {
    const overall = shortlist(concepts, size, within);
    const keys = new Set([
      ...overall,
      ...(parts.length > 1 ? parts.flatMap((part) => shortlist(part, size >> 3, within)) : []),
      ...others.flatMap(({ scores }) => [...scores.keys()]),
    ]);
    const ranked = choose(index, [...textAspects(index, concepts, [...keys]), ...others], ranking);
    const hasMore = overall.length === size;
    if (!hasMore || ranked.length >= limit) return ranked;
  }
}
