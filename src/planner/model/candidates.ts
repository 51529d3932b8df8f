// Finds the capabilities that may go into a prompt. offers.ts decides how much of each there is room for.

import type { Catalog } from "../../catalog/catalog.ts";
import { type Capability, namespaceOf } from "../../plan/capability.ts";
import { outputOf } from "../../plan/check.ts";
import { candidates as searchFor } from "../../search/index.ts";
import { wasCalled } from "../../store/requests.ts";
import { learnedOutput } from "./learned-output.ts";
import type { Candidate } from "./signature.ts";
import type { PromptRequest } from "./task.ts";

/** Almost any request may need one of these, and seldom has the words that would find it. */
const GENERAL = [
  ...["fs.find", "fs.read", "fs.write", "data.read", "data.write", "data.query"],
  ...["script.read", "script.change", "sys.run"],
];
const MOST_HITS = 24;
/** The namespaces of this many of the best hits are those that matter to the request. */
export const BEST_HITS = 8;

export interface Found {
  /** The model asked to see these. */
  inspected: Candidate[];
  /** The plan at hand uses these, or an earlier round showed them. */
  kept: Candidate[];
  /** From the searches, best first. */
  hits: Candidate[];
  /** The ids of all capabilities in each namespace that matters, the best namespace and the likeliest ids first. */
  namespaces: Map<string, string[]>;
}

/** Those of these ids that a plan may use. */
export const usable = (catalog: Catalog, ids: string[]): Capability[] =>
  ids.flatMap((id) => catalog.get(id) ?? []).filter((found) => !found.hidden && catalog.isAvailable(found));

export const declared = (capability: Capability): Candidate => ({ capability, output: capability.output });

export const generalCandidates = (catalog: Catalog): Candidate[] => usable(catalog, GENERAL).map(declared);

async function withOutput(catalog: Catalog, capability: Capability, rank: number, request: PromptRequest) {
  // Finding a named plan's output type means checking all of it, so that is done only for the best candidates.
  const output = rank < BEST_HITS ? outputOf(capability, catalog.get) : capability.output;
  const isKnown = output && Object.keys(output).length > 0;
  if (isKnown || !wasCalled(catalog.home.db, capability.id)) return { capability, output };
  const results = (await request.pastResults?.(capability.id)) ?? [];
  return { capability, output: learnedOutput(capability, results, request.cwd), learned: true };
}

/** The results of each search in turn, from the latest search to the first. */
async function searchAll(catalog: Catalog, { request, about = request, searches = [] }: PromptRequest) {
  const results = await Promise.all([
    ...searches.toReversed().map((words) => searchFor(catalog, words, MOST_HITS / 2)),
    searchFor(catalog, about, MOST_HITS),
  ]);
  const inTurn = Array.from({ length: MOST_HITS }, (_, at) => results.flatMap((found) => found[at] ?? [])).flat();
  return [...new Map(inTurn.map((capability) => [capability.id, capability])).values()];
}

export async function findCandidates(catalog: Catalog, request: PromptRequest): Promise<Found> {
  const hits = await searchAll(catalog, request);
  const inspected = usable(catalog, request.inspected ?? []);
  const described = (capabilities: Capability[]): Promise<Candidate[]> =>
    Promise.all(capabilities.map((capability, rank) => withOutput(catalog, capability, rank, request)));

  const names = new Set([...hits.slice(0, BEST_HITS), ...inspected].map(({ id }) => namespaceOf(id)));
  const hitIds = hits.map(({ id }) => id);
  const idsIn = (namespace: string) => {
    const all = catalog.summaries(namespace).map(({ id }) => id);
    return [...new Set([...hitIds.filter((id) => namespaceOf(id) === namespace), ...all])];
  };
  return {
    inspected: await described(inspected),
    kept: await described(usable(catalog, request.pinned ?? [])),
    hits: await described(hits),
    namespaces: new Map([...names].map((name) => [name, idsIn(name)])),
  };
}
