import type { Home } from "../home/home.ts";
import type { Capability, Lookup } from "../plan/capability.ts";

/** What a search needs of the catalogue. */
export interface Searchable {
  home: Home;
  get: Lookup;
  isEnabled(id: string): boolean;
  isAvailable(capability: Capability): boolean;
}
