import { basename, extname } from "node:path";
import { toBehestError } from "../errors.ts";
import { locate, readDocument } from "../home/documents.ts";
import { type CatalogFile, type Compiled, deleteFile, entriesOf, insertFile, stampsIn } from "../store/catalog.ts";
import type { Database } from "../store/database.ts";
import { compileChecked, compileManifest, compileNamedPlan } from "./compile.ts";
import type { Folder } from "./folders.ts";
import { indexCapabilities, unindexCapabilities } from "./search/indexing.ts";
import { readSourceFile } from "./sources/files.ts";

type Contents = Compiled & Partial<Pick<CatalogFile, "source" | "layer">>;

function compileSource(path: string): Contents {
  const { manifests, ...source } = readSourceFile(path);
  const layer = source.kind === "team" ? "team" : "plugin";
  const origin = { layer, file: path, source: source.name } as const;
  // The import has checked them already, and reported their faults.
  return { source, layer, ...compileChecked(source.enabled ? manifests : [], origin), faults: [] };
}

function compileFile({ holds, layer }: Folder, file: string): Contents {
  try {
    if (holds === "sources") return compileSource(file);
    const data = readDocument(file);
    const compiled =
      holds === "plans"
        ? compileNamedPlan(basename(file, extname(file)), data, { layer, file })
        : compileManifest(data, { layer, file });
    return { ...compiled, faults: locate(file, compiled.faults) };
  } catch (error) {
    const { message, suggestion } = toBehestError(error);
    return {
      capabilities: [],
      namespaces: [],
      faults: [{ place: message.includes(file) ? "" : file, message, suggestion }],
    };
  }
}

/** Brings the index up to date with a folder's files, compiling only those whose stamp has changed. */
export function loadFolder(db: Database, folder: Folder, stamps: Map<string, string>): void {
  const known = stampsIn(db, folder.name);
  const changed = [...stamps]
    .filter(([path, stamp]) => known.get(path) !== stamp)
    .map(([path, stamp]) => ({ path, stamp, folder: folder.name, layer: folder.layer, ...compileFile(folder, path) }));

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
