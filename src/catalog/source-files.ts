import { existsSync, rmSync } from "node:fs";
import { type Fields, parseJson, toJson } from "../core/value.ts";
import { readText, writePrivate } from "../home/files.ts";
import type { Home } from "../home/home.ts";
import type { Manifest } from "../plan/capability.ts";

/** An import as the home keeps it: where it came from, and the manifests that it gave. */
export type SourceFile = Source & { manifests: Manifest[] };

type SourceKey = Pick<Source, "kind" | "name">;

const pathOf = (home: Home, { kind, name }: SourceKey): string =>
  home.file("sources", `${kind}-${encodeURIComponent(name)}.json`);

export const readSourceFile = (path: string): SourceFile => parseJson<SourceFile>(readText(path));

export const findSource = (home: Home, key: SourceKey): SourceFile | undefined =>
  existsSync(pathOf(home, key)) ? readSourceFile(pathOf(home, key)) : undefined;

export const writeSource = (home: Home, source: SourceFile): void => writePrivate(pathOf(home, source), toJson(source));

export const deleteSource = (home: Home, key: SourceKey): void => rmSync(pathOf(home, key), { force: true });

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
