import type { Home } from "../home/home.ts";
import type { Capability, Lookup } from "../plan/capability.ts";
import type { Database } from "../store/database.ts";

/** What a search needs of the catalogue. */
export interface Searchable {
  home: Home;
  /** The database of the trusted project that the search is made in, if any. */
  projectCache?: Database;
  get: Lookup;
  isEnabled(id: string): boolean;
  isAvailable(capability: Capability): boolean;
}
