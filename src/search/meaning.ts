import { createHash } from "node:crypto";
import type { Home } from "../home/home.ts";
import { embed } from "../model/embeddings.ts";
import { embeddingsEndpoint, type ModelEndpoint } from "../model/endpoint.ts";
import type { Capability } from "../plan/capability.ts";
import * as store from "../store/search-vectors.ts";
import { phrasings } from "./document.ts";
import type { SearchClause } from "./request.ts";
import { best, highest, normalize, type Scores } from "./scores.ts";
import type { Searchable } from "./searchable.ts";
import type { Aspect } from "./selection.ts";
import { spaced } from "./terms.ts";

/** Small embedding models read no further than this. */
const MAX_TEXT = 1000;
const BATCH = 32;
const QUERY_TIMEOUT_MS = 10_000;
const BATCH_TIMEOUT_MS = 120_000;
const WORTH_A_NOTICE = 200;
const NEIGHBOURS = 120;
const MIN_CLAUSE_WORDS = 3;
const MAX_PHRASES = 8;
const BEFORE_PHRASE = / (?:with|that|which|based on|in|for|to|by|from|on|into|as|if|using|about) /i;

// Worth is on the scale where the best match by words scores 1. A power above 1 widens the lead of the nearest.
const SIMPLE_REQUEST = { worth: 1.6, power: 1, fades: 0.2 };
/** The vector of several clauses is near to none of them, and they speak for themselves. */
const COMPOUND_REQUEST = { ...SIMPLE_REQUEST, worth: 1.1 };
const CLAUSE = { worth: 0.6, power: 4, fades: 0.5 };
const PHRASE = { worth: 0.35, power: 4, fades: 0.2 };
/** How far a request is drawn towards the catalogue's centre: general tools are wanted more often than special ones. */
const GENERALITY = 0.45;

function gist(capability: Capability): string {
  const inputs = Object.keys(capability.inputs).map(spaced).join(", ");
  const lines = [`${spaced(capability.id)}: ${capability.description}`, ...phrasings(capability), inputs];
  return lines.join("\n").trim().slice(0, MAX_TEXT);
}

/** Embeds what is new or reworded. Each batch is kept as it arrives, so an interruption loses little. */
async function embedCatalog(catalog: Searchable, endpoint: ModelEndpoint): Promise<void> {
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

interface Space {
  all: store.Embedded[];
  centre: Float32Array;
}

function spaceOf(all: store.Embedded[], dimensions: number): Space {
  const total = new Float32Array(dimensions);
  for (const { vector } of all) for (let at = 0; at < dimensions; at++) (total[at] as number) += vector[at] as number;
  return { all, centre: total.map((sum) => sum / all.length) };
}

const loaded = new WeakMap<Home, { stamp: string; vectors: Promise<Space> }>();

/** A server reads the vectors once, and its concurrent searches wait for the same embedding. */
function catalogVectors(catalog: Searchable, endpoint: ModelEndpoint, dimensions: number): Promise<Space> {
  const { home } = catalog;
  const model = `${endpoint.name} ${dimensions}`;
  const stamp = `${model} ${store.catalogStamp(home.db)} ${home.config.disabled}`;
  const known = loaded.get(home);
  if (known?.stamp === stamp) return known.vectors;
  store.useModel(home.db, model);
  const vectors = embedCatalog(catalog, endpoint).then(() => spaceOf(store.readVectors(home.db), dimensions));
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

const countWords = (text: string) => text.split(" ").length;

/** The request, its clauses, and their phrases: "hotels in a city with a music scene" wants two tools in one clause. */
function partsOf(request: string, clauses: SearchClause[]) {
  const texts = clauses.map(({ text }) => text);
  const full = texts.filter((text) => countWords(text) >= MIN_CLAUSE_WORDS);
  const isCompound = full.length > 1;
  const phrases = new Set(texts.flatMap((text) => text.split(BEFORE_PHRASE)));
  const further = [...phrases].filter((text) => countWords(text) > 1 && text !== request && !full.includes(text));
  return [
    { text: request, ...(isCompound ? COMPOUND_REQUEST : SIMPLE_REQUEST) },
    ...(isCompound ? full : []).map((text) => ({ text, ...CLAUSE })),
    ...further.slice(0, MAX_PHRASES).map((text) => ({ text, ...PHRASE })),
  ];
}

/** What is near in meaning to the request, and to each of its parts. */
export async function meaningAspects(
  catalog: Searchable,
  request: string,
  clauses: SearchClause[],
  within?: Set<number>,
): Promise<Aspect[]> {
  const endpoint = embeddingsEndpoint(catalog.home);
  if (!endpoint) return [];
  const parts = partsOf(request, clauses);
  const texts = parts.map(({ text }) => text.slice(0, MAX_TEXT));
  const queries = await embed(endpoint, texts, QUERY_TIMEOUT_MS);
  const { all, centre } = await catalogVectors(catalog, endpoint, queries[0]?.length ?? 0);
  const allowed = within ? all.filter(({ key }) => within.has(key)) : all;
  const drawn = queries.map((query) => query.map((value, at) => value + GENERALITY * (centre[at] as number)));
  const found = drawn.map((query) => nearest(query, allowed));
  const top = Math.max(...found.map(highest));
  return parts.map(({ worth, power, fades }, at) => {
    const leads = found[at] as Scores;
    // A part that is near to nothing in particular counts for little.
    const sureness = (highest(leads) / top) ** 2;
    return { scores: normalize(leads, worth * sureness, power), fades };
  });
}
