// The catalogue is every capability that a home knows. Start here, with `Catalog`. compile.ts turns a manifest into
// capabilities, and load.ts keeps the database in step with the manifests, named plans and imports on the disk.
// Inside a trusted project it also has the project's capabilities: see project.ts and project-cache.ts.

import { isAbsolute } from "node:path";
import { describeFault, type Fault } from "../core/errors.ts";
import { matchesWildcard } from "../core/wildcard.ts";
import type { Home } from "../home/home.ts";
import type { Capability } from "../plan/capability.ts";
import { type Effect, gravest } from "../plan/effect.ts";
import { withPagingLimit } from "../plan/paging.ts";
import { findProgram } from "../platform/programs.ts";
import { unenforcedEffect } from "../policy/scripts.ts";
import {
  fileOf,
  findCapability,
  listCapabilities,
  listFaults,
  listNamespaces,
  type Namespace,
  namedPlanIn,
  stampsIn,
} from "../store/catalog.ts";
import type { Database } from "../store/database.ts";
import { cacheMemo, readMemo } from "../store/memos.ts";
import { type Folder, foldersOf, isUnchanged, scan, stampOf, statOf } from "./folders.ts";
import { findProject, type Project, trustAdvice } from "./project.ts";
import { clashes, ProjectCaches } from "./project-cache.ts";

export interface Summary {
  id: string;
  description: string;
  effect: Effect;
}

/** File times are coarse: a folder that changed this recently may change again and keep its stamp. */
const SETTLE_MS = 50;

interface CatalogOptions {
  /** Rewrites the sources that follow a folder, which are the skills. It is called on each refresh. */
  rescan?(home: Home): Promise<void>;
  /** The folder whose project it includes. */
  folder: string;
  /** Definitions that take the place of the installed ones: those that a repair tries out, and a plan's other files. */
  candidates?: Capability[];
}

/** What the catalogues of one home have in common, whichever folder each is for. */
class SharedState {
  readonly reported = new Set<string>();
  readonly projects = new ProjectCaches();
  started = false;
}

/** Every capability that the home knows, with the user's overrides applied. */
export class Catalog {
  /** The project that the folder is in, trusted or not. */
  project: Project | undefined;
  /** The database of that project's capabilities, if it is trusted. */
  projectCache: Database | undefined;
  readonly #shared: SharedState;
  readonly #cache = new Map<string, Capability | undefined>();

  constructor(
    readonly home: Home,
    readonly options: CatalogOptions,
    shared = new SharedState(),
  ) {
    this.#shared = shared;
  }

  /** A catalogue of the same home with other options. For another folder, it must be refreshed before use. */
  with(changes: Partial<CatalogOptions>): Catalog {
    const changed = new Catalog(this.home, { ...this.options, ...changes }, this.#shared);
    if (changed.options.folder !== this.options.folder) return changed;
    return Object.assign(changed, { project: this.project, projectCache: this.projectCache });
  }

  close(): void {
    this.#shared.projects.close();
  }

  /** Takes in whatever has changed in the home's settings and folders. With no change, it compiles nothing. */
  async refresh(): Promise<void> {
    await this.home.reload();
    for (const folder of foldersOf(this.home)) {
      if (folder.holds === "sources") {
        // The index says which sources are skills, and a rescan of those may write them again.
        await this.#refreshSources(folder);
        await this.options.rescan?.(this.home);
        await this.#refreshSources(folder);
      } else if (folder.layer !== "bundled" || !this.#shared.started) {
        // The bundled files cannot change while behest runs.
        await this.#refreshFolder(folder);
      }
    }
    this.#shared.started = true;
    await this.refreshProject();
  }

  /** Finds the folder's project, and takes in whatever has changed in it. Nothing of an untrusted one is read. */
  async refreshProject(): Promise<void> {
    const project = findProject(this.home, this.options.folder);
    const trust = project?.readTrust();
    this.projectCache = project && trust && (await this.#shared.projects.refreshed(project, trust));
    this.project = project;
    this.#cache.clear();
    this.#reportFaults();
  }

  get trustAdvice(): string | undefined {
    return this.project && trustAdvice(this.project, this.projectCache && listFaults(this.projectCache));
  }

  /** Reports each faulty file in one line only, because this is printed before every command. */
  #reportFaults(): void {
    const byFile = new Map<string, string[]>();
    for (const fault of this.faults().map(describeFault)) {
      const [file = ""] = fault.split(/:\d+:/, 1);
      if (!this.#shared.reported.has(fault)) byFile.set(file, [...(byFile.get(file) ?? []), fault]);
      this.#shared.reported.add(fault);
    }
    for (const [first, ...others] of byFile.values()) {
      const more = others.length > 0 ? ` (and ${others.length} more: see \`behest doctor\`)` : "";
      this.home.notify(`not loaded: ${first}${more}`);
    }
  }

  /** Gives nothing for a capability that is switched off. */
  readonly get = (id: string): Capability | undefined => {
    if (!this.#cache.has(id)) {
      const candidate = this.options.candidates?.find((capability) => capability.id === id);
      const stored = this.isEnabled(id) ? (candidate ?? this.#find(id)) : undefined;
      // It is cached before its steps are looked up, so that plans which call each other do not recurse for ever.
      this.#cache.set(id, stored);
      if (stored) this.#cache.set(id, this.#withFinalEffect(withPagingLimit(stored)));
    }
    return this.#cache.get(id);
  };

  readonly ids = (): string[] => this.#list().map(({ id }) => id);

  /** The capabilities under a path such as `shop` or `shop.order`, or all of them. */
  summaries(path?: string, { disabled = false } = {}): Summary[] {
    return this.#list(path)
      .filter(({ id }) => disabled || this.isEnabled(id))
      .map(({ id, description, effect }) => ({
        id,
        description,
        // A script's effect depends on the machine, so it is not the one that was stored.
        effect:
          effect && !id.startsWith("script.") ? (this.#override(id) ?? effect) : (this.get(id)?.effect ?? "unknown"),
      }));
  }

  namespaces(): Namespace[] {
    const ofProject = this.projectCache ? listNamespaces(this.projectCache) : [];
    const recounted = ofProject.map((namespace) => ({ ...namespace, count: this.#list(namespace.name).length }));
    const byName = new Map<string, Namespace>();
    for (const namespace of [...listNamespaces(this.home.db), ...recounted]) {
      const description = byName.get(namespace.name)?.description || namespace.description;
      byName.set(namespace.name, { ...namespace, description });
    }
    const enabled = [...byName.values()].filter(({ name }) => this.isEnabled(`${name}.`));
    return enabled.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  faults(): Fault[] {
    return [...listFaults(this.home.db), ...this.projectFaults()];
  }

  projectFaults(): Fault[] {
    return this.projectCache ? [...listFaults(this.projectCache), ...clashes(this.home, this.projectCache)] : [];
  }

  isEnabled(id: string): boolean {
    return !this.home.config.disabled?.some((pattern) => matchesWildcard(pattern, id));
  }

  /** Whether the programs that it needs are installed. */
  isAvailable(capability: Capability, seen = new Set<string>()): boolean {
    if (capability.requires && !findProgram(capability.requires.program, this.home.inherited)) return false;
    seen.add(capability.id);
    return (capability.steps ?? []).every(({ use }) => {
      const inner = use && !seen.has(use) && this.get(use);
      return !inner || this.isAvailable(inner, seen);
    });
  }

  async search(words: string, { limit = 10, namespace }: { limit?: number; namespace?: string } = {}) {
    return (await import("../search/index.ts")).search(this, words, { limit, namespace });
  }

  /** The home's definition comes first, because a project replaces nothing. */
  #find(id: string): Capability | undefined {
    if (isAbsolute(id)) return this.#findByFile(id);
    return findCapability(this.home.db, id) ?? (this.projectCache && findCapability(this.projectCache, id));
  }

  /** A named plan under its path, which is how its neighbours use it. */
  #findByFile(file: string): Capability | undefined {
    const plan = namedPlanIn(this.home.db, file) ?? (this.projectCache && namedPlanIn(this.projectCache, file));
    if (!plan || !this.isEnabled(plan.id)) return undefined;
    return { ...plan, id: file, effect: this.#override(plan.id) ?? plan.effect };
  }

  #list(path?: string) {
    const ofHome = listCapabilities(this.home.db, path);
    if (!this.projectCache) return ofHome;
    const added = listCapabilities(this.projectCache, path).filter(({ id }) => fileOf(this.home.db, id) === undefined);
    return [...ofHome, ...added].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  #override(id: string): Effect | undefined {
    return Object.entries(this.home.config.effects ?? {}).find(([pattern]) => matchesWildcard(pattern, id))?.[1];
  }

  /** Applies the `effects` setting, and raises a named plan's effect to the gravest among its steps. */
  #withFinalEffect(stored: Capability): Capability {
    const owner = stored.hidden ? stored.id.replace(/\.[^.]*$/, "") : stored.id;
    const chosen = this.#override(stored.id) ?? this.#override(owner) ?? stored.effect;
    const override = unenforcedEffect(this.home, stored) ?? chosen;
    const inner = (stored.steps ?? []).flatMap(({ use }) => (use ? [this.get(use)] : []));
    const effect = gravest(override, ...inner.map((capability) => capability?.effect ?? "unknown"));
    if (effect === stored.effect && !stored.steps) return stored;
    const idempotent =
      effect === "read" ||
      (stored.idempotent && stored.effect !== "read") ||
      (inner.length > 0 && inner.every((capability) => capability?.idempotent));
    // An override changes what it does, so the plans that were judged without it are stale.
    return {
      ...stored,
      effect,
      idempotent,
      hash: override === stored.effect ? stored.hash : `${stored.hash}-${override}`,
    };
  }

  async #refreshFolder(folder: Folder): Promise<void> {
    const stamps = scan(folder.path);
    if (isUnchanged(stamps, stampsIn(this.home.db, folder.name))) return;
    await (await import("./load.ts")).loadFolder(this.home.db, folder, stamps);
  }

  /** There may be thousands of sources. Each is written by a rename, so the folder's own stamp shows any change. */
  async #refreshSources(folder: Folder): Promise<void> {
    const stats = statOf(folder.path);
    const stamp = stats && `${folder.path} ${stampOf(stats)}`;
    if (stamp && readMemo(this.home.db, "sources") === stamp) return;
    const settled = stats && Date.now() - stats.ctimeMs > SETTLE_MS;
    await this.#refreshFolder(folder);
    if (settled) cacheMemo(this.home.db, "sources", stamp);
  }
}
