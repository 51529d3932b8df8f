import type { Home } from "../../home/home.ts";
import { type Capability, type Effect, type Lookup, namespaceOf } from "../../plan/capability.ts";
import { findable, POSTING_SIZE, readPostings } from "../../store/search.ts";
import { termsOf } from "./terms.ts";

interface Catalog {
  home: Home;
  get: Lookup;
  isAvailable(capability: Capability): boolean;
}

export interface Hit {
  id: string;
  description: string;
  effect: Effect;
  score: number;
}

export interface SearchOptions {
  limit?: number;
  namespace?: string;
}

export async function search(catalog: Catalog, words: string, options: SearchOptions = {}): Promise<Hit[]> {
  const { db } = catalog.home;
  const scores = new Map<number, number>();
  for (const term of new Set(termsOf(words))) {
    const keys = readPostings(db, term).filter((_, at) => at % POSTING_SIZE === 0);
    for (const key of keys) scores.set(key, (scores.get(key) ?? 0) + 1 / Math.log(1 + keys.length));
  }
  const hits: Hit[] = [];
  for (const [key, score] of [...scores].sort((a, b) => b[1] - a[1])) {
    if (hits.length >= (options.limit ?? 10)) break;
    const capability = catalog.get(findable(db, key)?.id ?? "");
    if (!capability || (options.namespace && namespaceOf(capability.id) !== options.namespace)) continue;
    hits.push({ id: capability.id, description: capability.description, effect: capability.effect, score });
  }
  return hits;
}

/** What the planner may use for a request, best first. */
export async function candidates(catalog: Catalog, request: string, limit: number): Promise<Capability[]> {
  const hits = await search(catalog, request, { limit });
  return hits.flatMap(({ id }) => catalog.get(id) ?? []).filter((capability) => catalog.isAvailable(capability));
}

export function related(_catalog: Catalog, _capability: Capability): { producers: string[]; consumers: string[] } {
  return { producers: [], consumers: [] };
}
