import type { Summary } from "../catalog/catalog.ts";
import { BehestError } from "../errors.ts";
import type { Capability } from "../plan/capability.ts";
import { usageOf } from "../plan/usage.ts";
import type { Context } from "./context.ts";
import { noSuchCapability, requireCapability } from "./lookup.ts";

export interface Inspection extends Capability {
  /** A command line that calls it. */
  usage: string;
  /** Whether the program that it needs is installed. */
  available: boolean;
  related: { producers: string[]; consumers: string[] };
}

export function search({ catalog }: Context, words: string, options: { limit?: number; namespace?: string } = {}) {
  if (words?.trim()) return catalog.search(words, options);
  throw new BehestError("invalid_argument", "There are no words to search for.", {
    suggestion: 'Say what you want to do, as in `behest search "list files"`.',
  });
}

/** The capabilities in a namespace or under a longer path, or all. With `disabled`, also those that are switched off. */
export function list(
  { catalog }: Context,
  path?: string,
  { disabled = false } = {},
): (Summary & { enabled?: boolean })[] {
  const summaries = catalog.summaries(path, { disabled });
  if (path && summaries.length === 0) throw noSuchCapability(catalog, path);
  return disabled ? summaries.map((summary) => ({ ...summary, enabled: catalog.isEnabled(summary.id) })) : summaries;
}

export const namespaces = ({ catalog }: Context) => catalog.namespaces();

export async function inspect({ catalog }: Context, id: string): Promise<Inspection> {
  const capability = requireCapability(catalog, id);
  const { related } = await import("../catalog/search/index.ts");
  const output = capability.steps
    ? (await import("../plan/check.ts")).outputOf(capability, catalog.get)
    : capability.output;
  return {
    ...capability,
    output,
    usage: usageOf(capability),
    available: catalog.isAvailable(capability),
    related: related(catalog, capability),
  };
}
