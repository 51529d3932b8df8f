// The words of the catalogue, as search reads them. Inside a project they come from two databases.

import type { Database } from "../store/database.ts";
import * as store from "../store/search.ts";

/** One database of an index. Its own keys start at 1, so `offset` is added to keep them apart from the other's. */
export interface IndexPart {
  db: Database;
  offset: number;
}

export class SearchIndex {
  readonly parts: IndexPart[];
  readonly #home: Database;
  readonly #project: IndexPart | undefined;

  constructor(home: Database, project?: Database) {
    this.#home = home;
    this.#project = project && { db: project, offset: store.highestKey(home) };
    this.parts = [{ db: home, offset: 0 }, ...(this.#project ? [this.#project] : [])];
  }

  /** How many capabilities can be found. */
  count(): number {
    return this.parts.reduce((total, { db }) => total + store.indexedCount(db), 0);
  }

  /** How many capabilities have this term. */
  countWith(term: string): number {
    return this.parts.reduce((total, { db }) => total + store.countWithTerm(db, term), 0);
  }

  postings(term: string): store.Postings {
    const ofHome = store.readPostings(this.#home, term);
    if (!this.#project) return ofHome;
    const { db, offset } = this.#project;
    // The even places hold keys, and the odd ones weights.
    const ofProject = store.readPostings(db, term).map((number, at) => (at % 2 === 0 ? number + offset : number));
    const joined = new Uint32Array(ofHome.length + ofProject.length);
    joined.set(ofHome);
    joined.set(ofProject, ofHome.length);
    return joined;
  }

  termsStartingWith(prefix: string): string[] {
    return [...new Set(this.parts.flatMap(({ db }) => store.termsStartingWith(db, prefix)))];
  }

  /** A capability's id. It is undefined if the capability is hidden, or if another definition is used in its place. */
  idOfKey(key: number): string | undefined {
    if (!this.#project || key <= this.#project.offset) return store.idOfKey(this.#home, key);
    const id = store.idOfKey(this.#project.db, key - this.#project.offset);
    return id !== undefined && store.keyOfId(this.#home, id) === undefined ? id : undefined;
  }

  keyOfId(id: string): number | undefined {
    for (const { db, offset } of this.parts) {
      const key = store.keyOfId(db, id);
      if (key !== undefined) return key + offset;
    }
    return undefined;
  }

  /** The keys of the capabilities in a namespace, or under a longer path. */
  keysUnder(path: string): number[] {
    return this.parts.flatMap(({ db, offset }) => store.keysUnder(db, path).map((key) => key + offset));
  }
}
