import { basename, extname } from "node:path";
import { BehestError, toBehestError } from "../core/errors.ts";
import { loadDocumentText, locate, parseDocument } from "../home/documents.ts";
import { readText } from "../home/files.ts";
import type { CatalogFile, Compiled } from "../store/catalog.ts";
import { compileChecked, compileManifest, compileNamedPlan } from "./compile.ts";
import type { Folder } from "./folders.ts";
import { upgradeImportedPlan, upgradeSavedPlan } from "./released-needs.ts";
import { readSourceFile } from "./source-files.ts";

export type Contents = Compiled & Partial<Pick<CatalogFile, "source" | "layer">>;

function compileSource(path: string): Contents {
  const { manifests, ...source } = readSourceFile(path);
  const layer = source.kind === "team" ? "team" : "plugin";
  const origin = { layer, file: path, source: source.name } as const;
  // The import has checked them already, and reported their faults.
  const { capabilities, namespaces } = compileChecked(source.enabled ? manifests : [], origin);
  return { source, layer, capabilities: capabilities.map(upgradeImportedPlan), namespaces, faults: [] };
}

type FolderKind = Pick<Folder, "holds" | "layer">;

/** What a manifest or a plan file defines. The build calls this for the bundled files, which are UTF-8. */
export function compileFile({ holds, layer }: FolderKind, file: string, text = readText(file)): Contents {
  const data = parseDocument(text, file);
  const compiled =
    holds === "plans"
      ? compileNamedPlan(basename(file, extname(file)), data, { layer, file })
      : compileManifest(data, { layer, file });
  if (holds === "plans" && layer === "user") {
    compiled.capabilities = compiled.capabilities.map((plan) => upgradeSavedPlan(plan, text, data));
  }
  return { ...compiled, faults: locate(file, compiled.faults, text) };
}

/** What any file of the catalogue defines. One that cannot be read defines nothing, and has a fault. */
export async function loadFile(folder: FolderKind, file: string): Promise<Contents> {
  try {
    return folder.holds === "sources" ? compileSource(file) : compileFile(folder, file, await loadDocumentText(file));
  } catch (error) {
    // The errors that behest raises for a document start with its file.
    const namesItsFile = error instanceof BehestError;
    const { message, suggestion } = toBehestError(error);
    return {
      capabilities: [],
      namespaces: [],
      faults: [{ place: namesItsFile ? "" : file, message, suggestion }],
    };
  }
}
