// What each file of a trusted project defines. A manifest or a source that is not as it was trusted defines nothing.

import { readdirSync } from "node:fs";
import { relative } from "node:path";
import type { Fault } from "../core/errors.ts";
import { parseJson } from "../core/value.ts";
import { loadDocumentText } from "../home/documents.ts";
import { readText } from "../home/files.ts";
import { isInside, realPath } from "../home/paths.ts";
import type { Manifest } from "../plan/capability.ts";
import { compileChecked } from "./compile.ts";
import { type Contents, compileFile, loadFile, onlyFaults, orFaults } from "./compile-file.ts";
import { declaredSources, importedFile } from "./declared-sources.ts";
import type { Folder } from "./folders.ts";
import { type Project, sha256, type Trust, type UntrustedFault } from "./project.ts";
import { upgradeImportedPlan } from "./released-needs.ts";

const needsTrust = (place: string, wasTrusted: boolean): UntrustedFault => ({
  place,
  message: wasTrusted ? "has changed since it was trusted" : "is not trusted yet",
  suggestion: "run `behest trust`",
  untrusted: true,
});

/** A manifest's text, with the digest that stands for it. A checkout that changes line ends changes nothing. */
export async function readManifest(file: string): Promise<{ text: string; digest: string }> {
  const text = await loadDocumentText(file);
  return { text, digest: sha256(text.replaceAll("\r\n", "\n")) };
}

async function manifestContents(project: Project, trust: Trust, folder: Folder, file: string): Promise<Contents> {
  // The text that is compared is the text that is compiled, so a write between two reads cannot slip in.
  const { text, digest } = await readManifest(file);
  const trusted = trust.manifests[relative(project.file(), file)];
  return digest === trusted ? compileFile(folder, file, text) : onlyFaults([needsTrust(file, trusted !== undefined)]);
}

async function sourcesContents(project: Project, trust: Trust, file: string): Promise<Contents> {
  const all = onlyFaults([]);
  for (const source of await declaredSources(project)) {
    const trusted = trust.sources.find(({ kind, name }) => kind === source.kind && name === source.name);
    if (trusted?.digest !== source.digest) {
      all.faults.push(needsTrust(source.place, trusted !== undefined));
      continue;
    }
    const manifests = parseJson<Manifest[]>(readText(importedFile(project, trusted)));
    const { capabilities, namespaces } = compileChecked(manifests, { layer: "project", file, source: source.name });
    all.capabilities = all.capabilities.concat(capabilities.map(upgradeImportedPlan));
    all.namespaces.push(...namespaces);
  }
  return all;
}

export function projectPlanContents(project: Project, folder: Folder, file: string): Promise<Contents> | Contents {
  // Agents may write outside `.behest/`, and a plan is loaded with no new trust.
  if (isInside(realPath(project.file()), realPath(file))) return loadFile(folder, file);
  return onlyFaults([{ place: file, message: "is a link that leads out of .behest/", suggestion: "move the plan in" }]);
}

export function projectContents(project: Project, trust: Trust, folder: Folder, file: string): Promise<Contents> {
  return orFaults(file, () => {
    if (folder.holds === "plans") return projectPlanContents(project, folder, file);
    return folder.holds === "manifests"
      ? manifestContents(project, trust, folder, file)
      : sourcesContents(project, trust, file);
  });
}

const PARTS = ["plans", "capabilities", "sources.yaml"];

/** The files and misspelt folders in `.behest/` itself that look as if they did something, and are never read. */
export function strayFiles(project: Project): Fault[] {
  return readdirSync(project.file())
    .filter((name) => !PARTS.includes(name))
    .filter((name) => /\.(ya?ml|json)$|^(plans?|workflows?|capabilit(y|ies)|manifests?)$/i.test(name))
    .map((name) => ({
      place: project.file(name),
      message: "is not read",
      suggestion: "a project has only plans/, capabilities/ and sources.yaml, and no settings or policy of its own",
    }));
}
