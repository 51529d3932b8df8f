// What a person is shown before they trust a project. Its files are read for this, but nothing is fetched or started.

import { existsSync } from "node:fs";
import { relative } from "node:path";
import { compileChecked } from "../catalog/compile.ts";
import { type Contents, compileFile, orFaults } from "../catalog/compile-file.ts";
import { type DeclaredSource, declaredSources } from "../catalog/declared-sources.ts";
import { scan } from "../catalog/folders.ts";
import { type Project, sha256 } from "../catalog/project.ts";
import { projectFolders, takenFault } from "../catalog/project-cache.ts";
import { projectPlanContents, readManifest, strayFiles } from "../catalog/project-files.ts";
import type { Fault } from "../core/errors.ts";
import { type Fields, toJson, toText, type Value } from "../core/value.ts";
import { references } from "../expression/template.ts";
import type { Home } from "../home/home.ts";
import type { Capability, CapabilityDefinition } from "../plan/capability.ts";
import type { Effect } from "../plan/effect.ts";
import { fileOf } from "../store/catalog.ts";
import { importDeclared } from "./project-sources.ts";

export type TrustStatus = "new" | "changed" | "trusted";

export interface ReviewedManifest {
  /** Its path from `.behest/`. */
  file: string;
  status: TrustStatus;
  /** `does` is the command, the request or the steps, as the manifest writes them. */
  capabilities: { id: string; description: string; effect?: Effect; does: string }[];
  secrets: string[];
}

export interface ReviewedSource {
  kind: DeclaredSource["kind"];
  name: string;
  status: TrustStatus;
  /** Its entry in `sources.yaml`. */
  entry: Fields;
  capabilities?: ReviewedManifest["capabilities"];
  secrets: string[];
}

export interface ProjectReview {
  root: string;
  /** Whether it is trusted as it stands. */
  trusted: boolean;
  /** Changes with any manifest or source. */
  digest: string;
  plans: { id: string; description: string }[];
  manifests: ReviewedManifest[];
  sources: ReviewedSource[];
  /** What will not load, though the project is trusted. */
  faults: Fault[];
}

/** The secrets that templates read. `*` stands for one whose name is worked out as the call is made. */
export function secretsIn(templates: unknown): string[] {
  const read = references(templates as Value).filter(([root]) => root === "secrets");
  return [...new Set(read.map(([, name = "*"]) => name))].sort();
}

type Started = { env?: Fields; cwd?: string; stdin?: Value };

/** A program's variables, folder and input can decide what it does as much as its arguments. */
function describeCommand(words: unknown[], { env = {}, cwd, stdin }: Started): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${toText(value)}`);
  const rest = [stdin !== undefined && `< ${toText(stdin)}`, cwd && `(in ${cwd})`];
  return [...variables, ...words, ...rest.filter(Boolean)].join(" ");
}

function describeDriver({ exec, http, mcp, builtin, steps = [] }: CapabilityDefinition): string {
  if (http) return `${http.method ?? "GET"} ${http.url}`;
  if (exec) {
    const words = exec.argv.map((word) => (typeof word === "object" ? `[${word.flag} ${toText(word.value)}]` : word));
    return describeCommand(words, exec);
  }
  if (mcp) {
    const { url, command, args = [] } = mcp.server;
    return `${mcp.tool} of ${url ?? describeCommand([command, ...args], mcp.server)}`;
  }
  return builtin ?? steps.flatMap(({ use }) => use ?? []).join(", ");
}

function reviewCapabilities(defined: Capability[]): Pick<ReviewedManifest, "capabilities" | "secrets"> {
  const capabilities = defined.map((capability) => {
    const { id, description, effect, steps } = capability;
    return { id, description, effect: steps ? undefined : effect, does: describeDriver(capability) };
  });
  return { capabilities, secrets: secretsIn(defined.map(({ exec, http, mcp }) => [exec, http, mcp])) };
}

/** A plugin in the project's own files can be read now, so what it would start is shown too. */
async function reviewSource(
  home: Home,
  project: Project,
  source: DeclaredSource,
  status: TrustStatus,
): Promise<ReviewedSource> {
  const { kind, name, entry, local } = source;
  const reviewed = { kind, name, status, entry: entry as Fields, secrets: secretsIn(entry) };
  if (kind !== "plugin" || local === undefined || !existsSync(local)) return reviewed;
  const { manifests = [] } = (await importDeclared(home, source, project.root)) ?? {};
  return {
    ...reviewed,
    ...reviewCapabilities(compileChecked(manifests, { layer: "project", file: local }).capabilities),
  };
}

const statusOf = (trusted: string | undefined, digest: string): TrustStatus =>
  trusted === undefined ? "new" : trusted === digest ? "trusted" : "changed";

/** The review, with the digests and the sources that trusting it would record. */
export async function reviewProject(home: Home, project: Project) {
  const trust = project.readTrust();
  const folders = projectFolders(project);
  const declared = await declaredSources(project);
  const faults = strayFiles(project);
  const loadable = ({ capabilities, faults: ofFile }: Contents): Capability[] => {
    faults.push(...ofFile);
    return capabilities.filter(({ id, origin }) => {
      const takenBy = fileOf(home.db, id);
      if (takenBy) faults.push(takenFault(id, origin.file, takenBy));
      return !takenBy;
    });
  };

  const plans: ProjectReview["plans"] = [];
  for (const file of scan(folders.plans.path).keys()) {
    const defined = loadable(await projectPlanContents(project, folders.plans, file));
    plans.push(...defined.map(({ id, description }) => ({ id, description })));
  }

  const digests: Record<string, string> = {};
  const manifests: ReviewedManifest[] = [];
  for (const path of scan(folders.manifests.path).keys()) {
    const file = relative(project.file(), path);
    const { text, digest } = await readManifest(path);
    const defined = loadable(await orFaults(path, () => compileFile(folders.manifests, path, text)));
    digests[file] = digest;
    manifests.push({ file, status: statusOf(trust?.manifests[file], digest), ...reviewCapabilities(defined) });
  }

  const sources: ReviewedSource[] = [];
  for (const source of declared) {
    const earlier = trust?.sources.find(({ kind, name }) => kind === source.kind && name === source.name);
    sources.push(await reviewSource(home, project, source, statusOf(earlier?.digest, source.digest)));
  }

  const trusted = trust !== undefined && [...manifests, ...sources].every(({ status }) => status === "trusted");
  const digest = sha256(toJson([digests, declared.map((source) => source.digest)]));
  const review: ProjectReview = { root: project.root, trusted, digest, plans, manifests, sources, faults };
  return { review, digests, declared };
}
