import type { Capability } from "../../plan/capability.ts";
import type { Database } from "../../store/database.ts";
import { addPostings, blockOf, removePostings } from "../../store/search.ts";
import { termsOf } from "./terms.ts";

export interface Entry {
  key: number;
  capability: Capability;
}

const termsIn = ({ id, description }: Capability) => new Set(termsOf(`${id} ${description}`));

export function indexCapabilities(db: Database, entries: Entry[]): void {
  for (const { key, capability } of entries) {
    for (const term of termsIn(capability)) addPostings(db, term, blockOf(key), [key, 1, 1]);
  }
}

export function unindexCapabilities(db: Database, entries: Entry[]): void {
  for (const { key, capability } of entries) {
    for (const term of termsIn(capability)) removePostings(db, term, blockOf(key), new Set([key]));
  }
}
