import type { Summary } from "../../catalog/catalog.ts";
import { BehestError } from "../../core/errors.ts";
import type { JobObserver } from "../../engine/launch.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { usageOf } from "../../plan/usage.ts";
import { visibleTo } from "../../policy/roles.ts";
import type { Context } from "../context.ts";
import { noSuchCapability, requireCapability } from "../find-capability.ts";
import type { CatalogInputs } from "../table/catalog.ts";

export interface Inspection extends Capability {
  /** A command line that calls it. */
  usage: string;
  /** Whether the program that it needs is installed. */
  available: boolean;
  related: { producers: string[]; consumers: string[] };
}

export function search({ catalog }: Context, { words, ...options }: CatalogInputs["search"]) {
  if (words?.trim()) return catalog.search(words, options);
  throw new BehestError("invalid_argument", "There are no words to search for.", {
    suggestion: 'Say what you want to do, as in `behest search "list files"`.',
  });
}

/** The capabilities in a namespace or under a longer path, or all. With `disabled`, also those that are switched off. */
export function list(
  { catalog }: Context,
  { namespace: path, disabled }: CatalogInputs["list"],
): (Summary & { enabled?: boolean })[] {
  const summaries = catalog.summaries(path, { disabled });
  if (path && summaries.length === 0) throw noSuchCapability(catalog, path);
  return disabled ? summaries.map((summary) => ({ ...summary, enabled: catalog.isEnabled(summary.id) })) : summaries;
}

export const namespaces = ({ catalog }: Context) => catalog.namespaces();

export async function inspect(context: Context, { id }: CatalogInputs["inspect"]): Promise<Inspection> {
  const { catalog } = context;
  const capability = requireCapability(catalog, id);
  const { related } = await import("../../search/index.ts");
  const output = capability.steps
    ? (await import("../../plan/check.ts")).outputOf(capability, catalog.get)
    : capability.output;
  const inspection = {
    ...capability,
    output,
    usage: usageOf(capability),
    available: catalog.isAvailable(capability),
    related: related(catalog, capability),
  };
  return visibleTo(context, inspection, namespaceOf(id));
}

/** A capability has an `id`, and a group of them has a `count`. */
export function children(context: Context, { path }: CatalogInputs["children"]) {
  const found = new Map<string, { name: string; count?: number }>();
  for (const summary of list(context, { namespace: path })) {
    const [name = "", deeper] = summary.id.slice(path.length + 1).split(".");
    const known = found.get(name);
    found.set(name, { name, ...known, ...(deeper ? { count: (known?.count ?? 0) + 1 } : summary) });
  }
  return [...found.values()];
}

export async function run(context: Context, { id, ...options }: CatalogInputs["run"] & JobObserver) {
  // Loaded here, so that the commands which only read the catalogue are spared the gate.
  const { runCapability } = await import("../launch.ts");
  return runCapability(context, id, options);
}
