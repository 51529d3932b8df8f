// What an importer is, and the helpers for names and effects that all of them use.

import type { Source } from "../catalog/source-files.ts";
import { BehestError } from "../core/errors.ts";
import { type Fields, own, toJson, type Value } from "../core/value.ts";
import type { Home } from "../home/home.ts";
import type { Manifest } from "../plan/capability.ts";
import type { Effect } from "../plan/effect.ts";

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
export function atPointer(root: Value | undefined, pointer: string): Value | undefined {
  let node = root;
  for (const escaped of decodeURIComponent(pointer).split("/").slice(1)) {
    const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
    node = own((node ?? undefined) as Fields | undefined, key);
  }
  return node;
}
