import { createHash } from "node:crypto";
import { embed } from "../../drivers/model/embeddings.ts";
import { embeddingsEndpoint, type ModelEndpoint } from "../../drivers/model/endpoint.ts";
import type { Home } from "../../home/home.ts";
import type { Capability } from "../../plan/capability.ts";
import * as store from "../../store/search-vectors.ts";
import type { Catalog } from "../catalog.ts";
import { phrasings } from "./document.ts";
import type { Clause } from "./request.ts";
import { best, highest, normalize, type Scores } from "./scores.ts";
import type { Aspect } from "./selection.ts";
import { spaced } from "./terms.ts";

/** Small embedding models read no further than this. */
const MAX_TEXT = 1000;
const BATCH = 32;
const QUERY_TIMEOUT_MS = 10_000;
const BATCH_TIMEOUT_MS = 120_000;
const WORTH_A_NOTICE = 200;
const NEIGHBOURS = 60;
const MIN_CLAUSE_WORDS = 3;

// Worth is on the scale where the best match by words scores 1. A power above 1 widens the lead of the nearest.
const REQUEST = { worth: 2.5, power: 1.3, fades: 0.2 };
const CLAUSE = { worth: 1, power: 4, fades: 0.5 };

function gist(capability: Capability): string {
  const inputs = Object.keys(capability.inputs).map(spaced).join(", ");
  const lines = [`${spaced(capability.id)}: ${capability.description}`, ...phrasings(capability), inputs];
  return lines.join("\n").trim().slice(0, MAX_TEXT);
}

/** Embeds what is new or reworded. Each batch is kept as it arrives, so an interruption loses little. */
async function embedCatalog(catalog: Catalog, endpoint: ModelEndpoint): Promise<void> {
  const { db, notify } = catalog.home;
  const enabled = store.withoutVectors(db).filter(({ capability }) => catalog.isEnabled(capability.id));
  const lacking = enabled.map(({ key, capability }) => {
    const text = gist(capability);
    return { key, text, digest: createHash("sha256").update(text).digest("base64") };
  });
  if (lacking.length === 0) return;
  const fresh = db.transaction(() => lacking.filter(({ key, digest }) => !store.reuseVector(db, key, digest)));
  if (fresh.length >= WORTH_A_NOTICE) notify(`Embedding ${fresh.length} capabilities with ${endpoint.name}, once.`);
  for (let at = 0; at < fresh.length; at += BATCH) {
    const batch = fresh.slice(at, at + BATCH);
    const vectors = await embed(
      endpoint,
      batch.map(({ text }) => text),
      BATCH_TIMEOUT_MS,
    );
    db.transaction(() => {
      for (const [at, { key, digest }] of batch.entries())
        store.saveVector(db, key, digest, vectors[at] as Float32Array);
    });
  }
  store.dropUnusedVectors(db);
}

const loaded = new WeakMap<Home, { stamp: string; vectors: Promise<store.Embedded[]> }>();

/** A server reads the vectors once, and its concurrent searches wait for the same embedding. */
function catalogVectors(catalog: Catalog, endpoint: ModelEndpoint, dimensions: number): Promise<store.Embedded[]> {
  const { home } = catalog;
  const model = `${endpoint.name} ${dimensions}`;
  const stamp = `${model} ${store.catalogStamp(home.db)} ${home.config.disabled}`;
  const known = loaded.get(home);
  if (known?.stamp === stamp) return known.vectors;
  store.useModel(home.db, model);
  const vectors = embedCatalog(catalog, endpoint).then(() => store.readVectors(home.db));
  loaded.set(home, { stamp, vectors });
  vectors.catch(() => loaded.delete(home));
  return vectors;
}

/** Two sums, so that one multiplication need not wait for the addition before it. */
function dot(a: Float32Array, b: Float32Array): number {
  let even = 0;
  let odd = 0;
  let at = a.length - 1;
  for (; at > 0; at -= 2) {
    even += (a[at] as number) * (b[at] as number);
    odd += (a[at - 1] as number) * (b[at - 1] as number);
  }
  return even + odd + (at === 0 ? (a[0] as number) * (b[0] as number) : 0);
}

/** The nearest capabilities, by how far they stand above the average: models differ in the range of their cosines. */
function nearest(query: Float32Array, all: store.Embedded[]): Scores {
  const cosines = all.map(({ vector }) => dot(query, vector));
  const mean = cosines.reduce((total, cosine) => total + cosine, 0) / cosines.length;
  const leads = best([...cosines.keys()], (at) => (cosines[at] as number) - mean, NEIGHBOURS);
  return new Map(
    [...leads].filter(([, lead]) => lead > 0).map(([at, lead]) => [(all[at] as store.Embedded).key, lead]),
  );
}

/** What is near in meaning to the request, and to each of its clauses. */
export async function meaningAspects(
  catalog: Catalog,
  request: string,
  clauses: Clause[],
  within?: Set<number>,
): Promise<Aspect[]> {
  const endpoint = embeddingsEndpoint(catalog.home);
  if (!endpoint) return [];
  const parts = clauses.map(({ text }) => text).filter((text) => text.split(" ").length >= MIN_CLAUSE_WORDS);
  const texts = [request, ...(parts.length > 1 ? parts : [])].map((text) => text.slice(0, MAX_TEXT));
  const queries = await embed(endpoint, texts, QUERY_TIMEOUT_MS);
  const all = await catalogVectors(catalog, endpoint, queries[0]?.length ?? 0);
  const allowed = within ? all.filter(({ key }) => within.has(key)) : all;
  const found = queries.map((query) => nearest(query, allowed));
  const top = Math.max(...found.map(highest));
  return found.map((leads, at) => {
    const { worth, power, fades } = at === 0 ? REQUEST : CLAUSE;
    // A clause that is near to nothing in particular counts for little.
    const sureness = (highest(leads) / top) ** 2;
    return { scores: normalize(leads, worth * sureness, power), fades };
  });
}
