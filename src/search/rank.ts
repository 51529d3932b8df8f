import type { Capability } from "../plan/capability.ts";
import type { Database } from "../store/database.ts";
import { idAspect, splitByClause, textAspects } from "./aspects.ts";
import { Companions } from "./companions.ts";
import { shortlist } from "./full-text.ts";
import { lookUp } from "./query.ts";
import type { SearchClause } from "./request.ts";
import { sum } from "./scores.ts";
import { type Aspect, Selection } from "./selection.ts";

const SHORTLIST = 48;
/** How many are weighed against those before them. The rest follow by score. */
const TURNS = 100;
/** The first few results bring their companions. */
const HEAD = 5;
/** Twice as many bring what gives the ids that they need. */
const NEEDY = 10;
const SUREST = 3;
/** Fewer plain words than this are keywords, and find only what has them. */
const SENTENCE = 4;

export interface Ranking {
  clauses: SearchClause[];
  /** What the embeddings say, if there are any. */
  meaning: Aspect[];
  /** Undefined for what must not be found. */
  load: (key: number) => Capability | undefined;
  /** Keeps the shortlist to the keys that `load` may accept. */
  within?: Set<number>;
  limit: number;
}

export interface Ranked {
  capability: Capability;
  score: number;
}

function choose(db: Database, aspects: Aspect[], { clauses, load, limit }: Ranking): Ranked[] {
  const selection = new Selection();
  for (const aspect of aspects) selection.add(aspect);
  const companions = new Companions(db, sum(aspects.map(({ scores }) => scores)));
  const isSentence = clauses.flatMap(({ words }) => words.filter(({ typed }) => typed)).length >= SENTENCE;
  const ranked: Ranked[] = [];

  const accept = ({ key, score }: { key: number; score: number }) => {
    const capability = ranked.length < limit ? load(key) : undefined;
    // A companion's lift must not show as a score above that of the result which brought it.
    if (capability) ranked.push({ capability, score: Math.min(score, ranked.at(-1)?.score ?? score) });
    return capability;
  };
  const bring = (capability: Capability, score: number): Aspect[] => {
    const isLast = ranked.length === HEAD && isSentence;
    return [
      ...companions.producers(capability, score),
      ...(ranked.length <= SUREST ? companions.siblings(capability, score) : []),
      ...(isLast ? ranked.slice(0, SUREST).map((sure) => companions.lookalikes(sure.capability, score)) : []),
    ];
  };

  for (let turn = 0; turn < TURNS && ranked.length < limit; turn++) {
    const next = selection.take();
    if (!next) break;
    const capability = accept(next);
    if (!capability) continue;
    selection.serve(next.key);
    if (ranked.length <= NEEDY) for (const aspect of bring(capability, next.score)) selection.add(aspect);
  }
  if (ranked.length < limit) selection.rest().forEach(accept);
  return ranked;
}

/** The best capabilities, best first. It looks further down the matches while too many of them must not be found. */
export function rank(db: Database, ranking: Ranking): Ranked[] {
  const { clauses, meaning, within, limit } = ranking;
  const concepts = lookUp(db, clauses);
  const parts = splitByClause(concepts);
  const others = [...meaning, idAspect(db, clauses)];

  for (let size = Math.max(SHORTLIST, 2 * limit); ; size *= 8) {
    const overall = shortlist(concepts, size, within);
    const keys = new Set([
      ...overall,
      ...(parts.length > 1 ? parts.flatMap((part) => shortlist(part, size >> 3, within)) : []),
      ...others.flatMap(({ scores }) => [...scores.keys()]),
    ]);
    const ranked = choose(db, [...textAspects(db, concepts, [...keys]), ...others], ranking);
    const hasMore = overall.length === size;
    if (!hasMore || ranked.length >= limit) return ranked;
  }
}
