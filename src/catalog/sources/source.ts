import type { Fields } from "../../expression/value.ts";
import type { Home } from "../../home/home.ts";
import type { Manifest } from "../../plan/capability.ts";

export type SourceKind = "openapi" | "mcp" | "cli" | "skills" | "plugin" | "team";

/** Something outside that gives capabilities, with all that is needed to import it again. */
export interface Source {
  name: string;
  kind: SourceKind;
  /** An absolute path, a URL or a program. */
  location: string;
  options: Fields;
  enabled: boolean;
  imported_at: string;
}

export interface Skipped {
  what: string;
  reason: string;
}

export interface Imported {
  manifests: Manifest[];
  skipped: Skipped[];
}

/** Turns a source into ordinary manifests. It skips a bad entry, and throws only when nothing can be read. */
export type Importer = (source: Pick<Source, "name" | "location" | "options">, home: Home) => Promise<Imported>;

export interface ImportReport {
  added: number;
  skipped: Skipped[];
}

/** Any text as one part of a capability's id. */
export const toName = (text: string): string => text.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "") || "unnamed";
