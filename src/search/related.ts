import { type Capability, namespaceOf } from "../plan/capability.ts";
import { gives, givesTerm, takes, takesTerm } from "./links.ts";
import { countOf, frequencyIn, fromPostings, inOrder, rarity, rescale, sum } from "./scores.ts";
import { SearchIndex } from "./search-index.ts";
import type { Searchable } from "./searchable.ts";
import { namespaceTerm } from "./terms.ts";

const SHOWN = 8;
const SAME_NAMESPACE = 10;

/** The other capabilities with these terms: its own namespace's first, and then by how rare the shared values are. */
function linked(catalog: Searchable, { id: self }: Capability, terms: string[]): string[] {
  const index = new SearchIndex(catalog.home.db, catalog.projectCache);
  const total = index.count();
  const shared = terms.map((term) => {
    const postings = index.postings(term);
    return fromPostings(postings, (strength) => strength * rarity(countOf(postings), total));
  });
  const siblings = index.postings(namespaceTerm(namespaceOf(self)));
  const scores = rescale(sum(shared), (score, key) => score * (frequencyIn(siblings, key) ? SAME_NAMESPACE : 1));
  const ids: string[] = [];
  for (const { key } of inOrder(scores)) {
    const id = index.idOfKey(key);
    if (id && id !== self && catalog.isEnabled(id)) ids.push(id);
    if (ids.length === SHOWN) break;
  }
  return ids;
}

/** The capabilities that give what this one needs, and those that need what it gives. */
export function related(catalog: Searchable, capability: Capability): { producers: string[]; consumers: string[] } {
  return {
    producers: linked(catalog, capability, [...takes(capability)].map(givesTerm)),
    consumers: linked(catalog, capability, [...gives(capability).keys()].map(takesTerm)),
  };
}
