import { basename, extname } from "node:path";
import { BehestError, toBehestError } from "../core/errors.ts";
import { locate, readDocument } from "../home/documents.ts";
import type { CatalogFile, Compiled } from "../store/catalog.ts";
import { compileChecked, compileManifest, compileNamedPlan } from "./compile.ts";
import type { Folder } from "./folders.ts";
import { readSourceFile } from "./source-files.ts";

export type Contents = Compiled & Partial<Pick<CatalogFile, "source" | "layer">>;

function compileSource(path: string): Contents {
  const { manifests, ...source } = readSourceFile(path);
  const layer = source.kind === "team" ? "team" : "plugin";
  const origin = { layer, file: path, source: source.name } as const;
  // The import has checked them already, and reported their faults.
  return { source, layer, ...compileChecked(source.enabled ? manifests : [], origin), faults: [] };
}

/** What a file defines. One that cannot be read defines nothing, and has a fault. */
export function compileFile({ holds, layer }: Pick<Folder, "holds" | "layer">, file: string): Contents {
  try {
    if (holds === "sources") return compileSource(file);
    const data = readDocument(file);
    const compiled =
      holds === "plans"
        ? compileNamedPlan(basename(file, extname(file)), data, { layer, file })
        : compileManifest(data, { layer, file });
    return { ...compiled, faults: locate(file, compiled.faults) };
  } catch (error) {
    // The errors that behest raises for a document start with its file and line.
    const namesItsFile = error instanceof BehestError;
    const { message, suggestion } = toBehestError(error);
    return {
      capabilities: [],
      namespaces: [],
      faults: [{ place: namesItsFile ? "" : file, message, suggestion }],
    };
  }
}
