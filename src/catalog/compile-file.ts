import { basename, dirname, extname } from "node:path";
import { BehestError, type Fault, faultsOf, toBehestError } from "../core/errors.ts";
import { loadDocumentText, locate, parseDocument } from "../home/documents.ts";
import { readText } from "../home/files.ts";
import { shapeFault } from "../plan/plan-schema.ts";
import type { CatalogFile, Compiled } from "../store/catalog.ts";
import { compileChecked, compileManifest, compileNamedPlan } from "./compile.ts";
import type { Folder } from "./folders.ts";
import { usesOutside, withAbsoluteUses } from "./plan-paths.ts";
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

type FolderKind = Pick<Folder, "holds" | "layer"> & Partial<Pick<Folder, "path">>;

/** A named plan can use only its neighbours: they are kept up to date with it, and agents cannot write them. */
function compilePlanFile(written: unknown, file: string, { layer, path: folder = dirname(file) }: FolderKind) {
  const data = withAbsoluteUses(written, dirname(file));
  const compiled = compileNamedPlan(basename(file, extname(file)), data, { layer, file });
  const strays = usesOutside(data, folder).map(({ file: used, path }) =>
    shapeFault(path, `${used} is outside ${folder}`, "move that plan into the folder"),
  );
  return strays.length === 0 ? compiled : { capabilities: [], namespaces: [], faults: [...compiled.faults, ...strays] };
}

/** What a manifest or a plan file defines. The build calls this for the bundled files, which are UTF-8. */
export function compileFile(folder: FolderKind, file: string, text = readText(file)): Contents {
  const { holds, layer } = folder;
  const data = parseDocument(text, file);
  const compiled = holds === "plans" ? compilePlanFile(data, file, folder) : compileManifest(data, { layer, file });
  if (holds === "plans" && layer === "user") {
    compiled.capabilities = compiled.capabilities.map((plan) => upgradeSavedPlan(plan, text, data));
  }
  return { ...compiled, faults: locate(file, compiled.faults, text) };
}

export const onlyFaults = (faults: Fault[]): Contents => ({ capabilities: [], namespaces: [], faults });

/** What `compile` gives. If it throws, the file defines nothing, and has that error as its fault. */
export async function orFaults(file: string, compile: () => Contents | Promise<Contents>): Promise<Contents> {
  try {
    return await compile();
  } catch (error) {
    // The errors that behest raises for a document start with its file.
    const namesItsFile = error instanceof BehestError;
    const { message, suggestion } = toBehestError(error);
    return onlyFaults(faultsOf(error) ?? [{ place: namesItsFile ? "" : file, message, suggestion }]);
  }
}

/** What any file of the catalogue defines. */
export const loadFile = (folder: FolderKind, file: string): Promise<Contents> =>
  orFaults(file, async () =>
    folder.holds === "sources" ? compileSource(file) : compileFile(folder, file, await loadDocumentText(file)),
  );
