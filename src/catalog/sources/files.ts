import { existsSync, rmSync } from "node:fs";
import { parseJson, toJson } from "../../expression/value.ts";
import { readText, writePrivate } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import type { Manifest } from "../../plan/capability.ts";
import type { Source } from "./source.ts";

/** An import as the home keeps it: where it came from, and the manifests that it gave. */
export type SourceFile = Source & { manifests: Manifest[] };

type Key = Pick<Source, "kind" | "name">;

const pathOf = (home: Home, { kind, name }: Key): string =>
  home.file("sources", `${kind}-${encodeURIComponent(name)}.json`);

export const readSourceFile = (path: string): SourceFile => parseJson<SourceFile>(readText(path));

export const findSource = (home: Home, key: Key): SourceFile | undefined =>
  existsSync(pathOf(home, key)) ? readSourceFile(pathOf(home, key)) : undefined;

export const writeSource = (home: Home, source: SourceFile): void => writePrivate(pathOf(home, source), toJson(source));

export const deleteSource = (home: Home, key: Key): void => rmSync(pathOf(home, key), { force: true });
