import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseJson } from "../core/value.ts";
import { indexCapabilities, unindexCapabilities } from "../search/indexing.ts";
import { type CatalogFile, deleteFile, entriesOf, insertFile, stampsIn } from "../store/catalog.ts";
import type { Database } from "../store/database.ts";
import type { Contents } from "./compile-file.ts";
import type { Folder } from "./folders.ts";

export const fingerprint = (file: string): string => `${basename(file)} ${hash("sha256", readFileSync(file))}`;

/** A bundled file as the build compiled it. Loading YAML and zod would take most of a new home's first command. */
async function fromBuild(file: string): Promise<Contents | undefined> {
  const json = (await import("./precompiled.ts")).default[fingerprint(file)];
  if (!json) return undefined;
  const contents = parseJson<Contents>(json);
  for (const { origin } of contents.capabilities) origin.file = file;
  return contents;
}

async function homeContents(folder: Folder, file: string): Promise<Contents> {
  const precompiled = folder.layer === "bundled" ? await fromBuild(file) : undefined;
  return precompiled ?? (await import("./compile-file.ts")).loadFile(folder, file);
}

/** Brings the index up to date with a folder's files, compiling only those whose stamp has changed. */
export async function loadFolder(
  db: Database,
  folder: Folder,
  stamps: Map<string, string>,
  contentsOf = homeContents,
): Promise<void> {
  const known = stampsIn(db, folder.name);
  const changed: CatalogFile[] = [];
  for (const [path, stamp] of stamps) {
    if (known.get(path) === stamp) continue;
    changed.push({ path, stamp, folder: folder.name, layer: folder.layer, ...(await contentsOf(folder, path)) });
  }

  db.transaction(() => {
    // Another process may have done some of this while we compiled.
    const stored = stampsIn(db, folder.name);
    const fresh = changed.filter(({ path, stamp }) => stored.get(path) !== stamp);
    const gone = [...known.keys()].filter((path) => !stamps.has(path));
    for (const path of [...gone, ...fresh.map(({ path }) => path)].filter((path) => stored.has(path))) {
      const entries = entriesOf(db, path);
      unindexCapabilities(db, entries);
      deleteFile(db, path, entries);
    }
    indexCapabilities(
      db,
      fresh.flatMap((file) => insertFile(db, file)),
    );
  });
}
