// Finds the capabilities that fit a request. Start here, with `search` and `candidates`. indexing.ts writes the index,
// request.ts splits a request into clauses, and rank.ts combines the scores by words and, with embeddings, by meaning.

import { messageOf } from "../core/errors.ts";
import type { Capability } from "../plan/capability.ts";
import type { Effect } from "../plan/effect.ts";
import { type Ranked, rank } from "./rank.ts";
import { readRequest, type SearchClause } from "./request.ts";
import { SearchIndex } from "./search-index.ts";
import type { Searchable } from "./searchable.ts";
import type { Aspect } from "./selection.ts";

export { related } from "./related.ts";

export interface Hit {
  id: string;
  description: string;
  effect: Effect;
  /** Orders the hits of one search. Scores of different searches cannot be compared. */
  score: number;
}

export interface SearchOptions {
  limit?: number;
  namespace?: string;
}

async function byMeaning(
  catalog: Searchable,
  index: SearchIndex,
  request: string,
  clauses: SearchClause[],
  within?: Set<number>,
): Promise<Aspect[]> {
  if (!catalog.home.config.model?.embeddings || clauses.length === 0) return [];
  try {
    const { meaningAspects } = await import("./meaning.ts");
    const { Secrets } = await import("../secrets/secrets.ts");
    const words = new Secrets(catalog.home).redact(request);
    return await meaningAspects(catalog, index, words, readRequest(words), within);
  } catch (error) {
    catalog.home.notify(`Searching by words alone, because the embeddings failed: ${messageOf(error)}`);
    return [];
  }
}

async function find(
  catalog: Searchable,
  request: string,
  { limit = 10, namespace }: SearchOptions,
  isWanted: (capability: Capability) => boolean,
): Promise<Ranked[]> {
  const index = new SearchIndex(catalog.home.db, catalog.projectCache);
  const clauses = readRequest(request);
  const within = namespace ? new Set(index.keysUnder(namespace)) : undefined;
  const meaning = await byMeaning(catalog, index, request, clauses, within);
  const load = (key: number) => {
    const id = within?.has(key) === false ? undefined : index.idOfKey(key);
    const capability = id === undefined ? undefined : catalog.get(id);
    return capability && isWanted(capability) ? capability : undefined;
  };
  return rank(index, { clauses, meaning, within, load, limit });
}

export async function search(catalog: Searchable, words: string, options: SearchOptions = {}): Promise<Hit[]> {
  const ranked = await find(catalog, words, options, () => true);
  return ranked.map(({ capability: { id, description, effect }, score }) => ({
    id,
    description,
    effect,
    score: Number(score.toPrecision(3)),
  }));
}

/** What the planner may use for a request, best first. */
export async function candidates(catalog: Searchable, request: string, limit: number): Promise<Capability[]> {
  const ranked = await find(catalog, request, { limit }, (capability) => catalog.isAvailable(capability));
  return ranked.map(({ capability }) => capability);
}
