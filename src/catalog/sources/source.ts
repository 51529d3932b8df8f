import { BehestError } from "../../errors.ts";
import { type Fields, own, toJson, type Value } from "../../expression/value.ts";
import type { Home } from "../../home/home.ts";
import type { Effect, Manifest } from "../../plan/capability.ts";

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
export const toName = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "-")
    .replace(/^-+|-+$/g, "") || "unnamed";

export function requireName(name: string): void {
  if (name === toName(name)) return;
  throw new BehestError("invalid_argument", `${toJson(name)} cannot be a namespace.`, {
    suggestion: `Use letters, digits, _ and -, as in ${toName(name)}.`,
  });
}

export const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** A location to show. The one that is stored may hold a password or a token, with which it is fetched again. */
export const withoutCredentials = (location: string): string =>
  isUrl(location) && !location.includes("${{")
    ? location.replace(/(?<=\/\/)[^/]*@/, "").replace(/(?<=[?&][\w-]*(key|token|secret|sig|auth)[\w-]*=)[^&#]*/gi, "…")
    : location;

/** The source of the expression that reads an input. */
export const inputSource = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) ? `inputs.${name}` : `inputs[${toJson(name)}]`;

const METHOD_EFFECTS: Record<string, Effect> = {
  GET: "read",
  HEAD: "read",
  OPTIONS: "read",
  QUERY: "read",
  DELETE: "destructive",
};

export const effectOfMethod = (method: string): Effect => own(METHOD_EFFECTS, method.toUpperCase()) ?? "write";

/** What a JSON pointer, such as `#/$defs/Pet`, points at. */
export const atPointer = (root: Value | undefined, pointer: string): Value | undefined =>
  decodeURIComponent(pointer)
    .split("/")
    .slice(1)
    .reduce(
      (node, key) => own((node ?? undefined) as Fields | undefined, key.replaceAll("~1", "/").replaceAll("~0", "~")),
      root,
    );
