import type { Capability } from "../plan/capability.ts";
import type { Database } from "../store/database.ts";
import { addPostings, addToIndexedCount, blockOf, removePostings } from "../store/search.ts";
import { frequencies } from "./document.ts";
import { ONCE } from "./terms.ts";

export interface IndexEntry {
  key: number;
  capability: Capability;
}

const findable = (entries: IndexEntry[]) => entries.filter(({ capability }) => !capability.hidden);

/** The entries' postings, gathered so that each row of the index is written once. */
function* invert(entries: IndexEntry[]): Generator<{ term: string; block: number; postings: number[] }> {
  const blocks = new Map<number, Map<string, number[]>>();
  for (const { key, capability } of entries.toSorted((a, b) => a.key - b.key)) {
    const terms = blocks.get(blockOf(key)) ?? new Map<string, number[]>();
    blocks.set(blockOf(key), terms);
    for (const [term, frequency] of frequencies(capability)) {
      if (!terms.has(term)) terms.set(term, []);
      terms.get(term)?.push(key, Math.ceil(frequency * ONCE));
    }
  }
  for (const [block, terms] of blocks) {
    for (const [term, postings] of terms) yield { term, block, postings };
  }
}

export function indexCapabilities(db: Database, entries: IndexEntry[]): void {
  const added = findable(entries);
  for (const { term, block, postings } of invert(added)) addPostings(db, term, block, new Uint32Array(postings));
  addToIndexedCount(db, added.length);
}

export function unindexCapabilities(db: Database, entries: IndexEntry[]): void {
  const removed = findable(entries);
  const keys = new Set(removed.map(({ key }) => key));
  for (const { term, block } of invert(removed)) removePostings(db, term, block, keys);
  addToIndexedCount(db, -removed.length);
}
