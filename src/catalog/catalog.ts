// The catalogue is every capability that a home knows. Start here, with `Catalog`. compile.ts turns a manifest into
// capabilities, and load.ts keeps the database in step with the manifests, named plans and imports on the disk.

import { describeFault, type Fault } from "../core/errors.ts";
import { matchesWildcard } from "../core/wildcard.ts";
import type { Home } from "../home/home.ts";
import { findProgram } from "../home/programs.ts";
import type { Capability } from "../plan/capability.ts";
import { type Effect, gravest } from "../plan/effect.ts";
import { withPagingLimit } from "../plan/paging.ts";
import {
  findCapability,
  listCapabilities,
  listFaults,
  listNamespaces,
  type Namespace,
  stampsIn,
} from "../store/catalog.ts";
import { cacheMemo, readMemo } from "../store/memos.ts";
import { type Folder, foldersOf, scan, stampOf, statOf } from "./folders.ts";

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
  /** Definitions that a repair is trying out. They take the place of the installed ones. */
  candidates?: Capability[];
}

/** Every capability that the home knows, with the user's overrides applied. */
export class Catalog {
  readonly #reported = new Set<string>();
  readonly #cache = new Map<string, Capability | undefined>();
  #started = false;

  constructor(
    readonly home: Home,
    readonly options: CatalogOptions = {},
  ) {}

  /** Takes in whatever has changed in the home's settings and folders. With no change, it compiles nothing. */
  async refresh(): Promise<void> {
    await this.home.reload();
    for (const folder of foldersOf(this.home)) {
      if (folder.holds === "sources") {
        // The index says which sources are skills, and a rescan of those may write them again.
        await this.#refreshSources(folder);
        await this.options.rescan?.(this.home);
        await this.#refreshSources(folder);
      } else if (folder.layer !== "bundled" || !this.#started) {
        // The bundled files cannot change while behest runs.
        await this.#refreshFolder(folder);
      }
    }
    this.#started = true;
    this.#cache.clear();
    this.#reportFaults();
  }

  /** Reports each faulty file in one line only, because this is printed before every command. */
  #reportFaults(): void {
    const byFile = new Map<string, string[]>();
    for (const fault of this.faults().map(describeFault)) {
      const [file = ""] = fault.split(/:\d+:/, 1);
      if (!this.#reported.has(fault)) byFile.set(file, [...(byFile.get(file) ?? []), fault]);
      this.#reported.add(fault);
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
      const stored = this.isEnabled(id) ? (candidate ?? findCapability(this.home.db, id)) : undefined;
      // It is cached before its steps are looked up, so that plans which call each other do not recurse for ever.
      this.#cache.set(id, stored);
      if (stored) this.#cache.set(id, this.#withFinalEffect(withPagingLimit(stored)));
    }
    return this.#cache.get(id);
  };

  readonly ids = (): string[] => listCapabilities(this.home.db).map(({ id }) => id);

  /** The capabilities under a path such as `shop` or `shop.order`, or all of them. */
  summaries(path?: string, { disabled = false } = {}): Summary[] {
    return listCapabilities(this.home.db, path)
      .filter(({ id }) => disabled || this.isEnabled(id))
      .map(({ id, description, effect }) => ({
        id,
        description,
        effect: effect ? (this.#override(id) ?? effect) : (this.get(id)?.effect ?? "unknown"),
      }));
  }

  namespaces(): Namespace[] {
    return listNamespaces(this.home.db).filter(({ name }) => this.isEnabled(`${name}.`));
  }

  faults(): Fault[] {
    return listFaults(this.home.db);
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

  #override(id: string): Effect | undefined {
    return Object.entries(this.home.config.effects ?? {}).find(([pattern]) => matchesWildcard(pattern, id))?.[1];
  }

  /** Applies the `effects` setting, and raises a named plan's effect to the gravest among its steps. */
  #withFinalEffect(stored: Capability): Capability {
    const owner = stored.hidden ? stored.id.replace(/\.[^.]*$/, "") : stored.id;
    const override = this.#override(stored.id) ?? this.#override(owner) ?? stored.effect;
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
    const known = stampsIn(this.home.db, folder.name);
    if (stamps.size === known.size && [...stamps].every(([path, stamp]) => known.get(path) === stamp)) return;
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
