import { createHash } from "node:crypto";
import type { Home } from "../home/home.ts";
import { embed } from "../model/embeddings.ts";
import { type EmbeddingsEndpoint, embeddingsEndpoint } from "../model/endpoint.ts";
import type { Capability } from "../plan/capability.ts";
import type { Database } from "../store/database.ts";
import * as store from "../store/search-vectors.ts";
import { phrasings } from "./document.ts";
import type { SearchClause } from "./request.ts";
import { best, highest, normalize, type Scores } from "./scores.ts";
import type { IndexPart, SearchIndex } from "./search-index.ts";
import type { Searchable } from "./searchable.ts";
import type { Aspect } from "./selection.ts";
import { spaced } from "./terms.ts";

/** Small embedding models read no further than this. */
const MAX_TEXT = 1000;
const BATCH = 32;
const QUERY_TIMEOUT_MS = 10_000;
const BATCH_TIMEOUT_MS = 120_000;
/** Embedding this many capabilities takes long enough to tell the user. */
const NOTICE_THRESHOLD = 200;
const NEIGHBOURS = 120;
const MIN_CLAUSE_WORDS = 3;
const MAX_PHRASES = 8;
const BEFORE_PHRASE = / (?:with|that|which|based on|in|for|to|by|from|on|into|as|if|using|about) /i;

// These weights are relative to the best match by words, which scores 1. A power above 1 favours the nearest matches.
const SIMPLE_REQUEST = { weight: 1.6, power: 1, decay: 0.2 };
/** A request of several clauses counts for less as a whole, because each clause is also searched for by itself. */
const COMPOUND_REQUEST = { ...SIMPLE_REQUEST, weight: 1.1 };
const CLAUSE = { weight: 0.6, power: 4, decay: 0.5 };
const PHRASE = { weight: 0.35, power: 4, decay: 0.2 };
/** How far a request's vector is moved towards the catalogue's average, since general tools are wanted most often. */
const GENERALITY = 0.45;

function textToEmbed(capability: Capability): string {
  const inputs = Object.keys(capability.inputs).map(spaced).join(", ");
  const lines = [`${spaced(capability.id)}: ${capability.description}`, ...phrasings(capability), inputs];
  return lines.join("\n").trim().slice(0, MAX_TEXT);
}

/** Embeds what is new or reworded. Each batch is kept as it arrives, so an interruption loses little. */
async function embedCatalog(catalog: Searchable, db: Database, endpoint: EmbeddingsEndpoint): Promise<void> {
  const { notify } = catalog.home;
  const { passage_prefix = "" } = endpoint;
  const enabled = store.withoutVectors(db).filter(({ capability }) => catalog.isEnabled(capability.id));
  const missing = enabled.map(({ key, capability }) => {
    const text = passage_prefix + textToEmbed(capability);
    return { key, text, digest: createHash("sha256").update(text).digest("base64") };
  });
  if (missing.length === 0) return;
  const fresh = db.transaction(() => missing.filter(({ key, digest }) => !store.reuseVector(db, key, digest)));
  if (fresh.length >= NOTICE_THRESHOLD) notify(`Embedding ${fresh.length} capabilities with ${endpoint.name}, once.`);
  for (let at = 0; at < fresh.length; at += BATCH) {
    const batch = fresh.slice(at, at + BATCH);
    const vectors = await embed(
      catalog.home,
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

interface VectorSpace {
  all: store.Embedded[];
  centre: Float32Array;
}

function spaceOf(all: store.Embedded[], dimensions: number): VectorSpace {
  const total = new Float32Array(dimensions);
  for (const { vector } of all) for (let at = 0; at < dimensions; at++) (total[at] as number) += vector[at] as number;
  return { all, centre: total.map((sum) => sum / all.length) };
}

async function vectorsOf(catalog: Searchable, { db, offset }: IndexPart, endpoint: EmbeddingsEndpoint) {
  await embedCatalog(catalog, db, endpoint);
  return store.readVectors(db).map(({ key, vector }) => ({ key: key + offset, vector }));
}

const loaded = new WeakMap<Home, { stamp: string; vectors: Promise<VectorSpace> }>();

/** A server reads the vectors once, and its concurrent searches wait for the same embedding. */
function catalogVectors(
  catalog: Searchable,
  { parts }: SearchIndex,
  endpoint: EmbeddingsEndpoint,
  dimensions: number,
): Promise<VectorSpace> {
  const { home } = catalog;
  const model = [endpoint.name, dimensions, endpoint.passage_prefix].filter(Boolean).join(" ");
  const stamp = `${model} ${parts.map(({ db }) => `${db.file} ${store.catalogStamp(db)}`)} ${home.config.disabled}`;
  const known = loaded.get(home);
  if (known?.stamp === stamp) return known.vectors;
  for (const { db } of parts) store.useModel(db, model);
  const embedded = Promise.all(parts.map((part) => vectorsOf(catalog, part, endpoint)));
  const vectors = embedded.then((lists) => spaceOf(lists.flat(), dimensions));
  loaded.set(home, { stamp, vectors });
  vectors.catch(() => loaded.delete(home));
  return vectors;
}

/** The dot product. It keeps two sums, which the processor can work on side by side. */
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

/**
 * The nearest capabilities. Each scores its cosine less the average one, because models differ in their cosines'
 * range.
 */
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
  const longClauses = texts.filter((text) => countWords(text) >= MIN_CLAUSE_WORDS);
  const isCompound = longClauses.length > 1;
  const phrases = new Set(texts.flatMap((text) => text.split(BEFORE_PHRASE)));
  const shortPhrases = [...phrases].filter(
    (text) => countWords(text) > 1 && text !== request && !longClauses.includes(text),
  );
  return [
    { text: request, ...(isCompound ? COMPOUND_REQUEST : SIMPLE_REQUEST) },
    ...(isCompound ? longClauses : []).map((text) => ({ text, ...CLAUSE })),
    ...shortPhrases.slice(0, MAX_PHRASES).map((text) => ({ text, ...PHRASE })),
  ];
}

/** What is near in meaning to the request, and to each of its parts. */
export async function meaningAspects(
  catalog: Searchable,
  index: SearchIndex,
  request: string,
  clauses: SearchClause[],
  within?: Set<number>,
): Promise<Aspect[]> {
  const endpoint = embeddingsEndpoint(catalog.home);
  if (!endpoint) return [];
  const parts = partsOf(request, clauses);
  const texts = parts.map(({ text }) => (endpoint.query_prefix ?? "") + text.slice(0, MAX_TEXT));
  const queries = await embed(catalog.home, endpoint, texts, QUERY_TIMEOUT_MS);
  const { all, centre } = await catalogVectors(catalog, index, endpoint, queries[0]?.length ?? 0);
  const allowed = within ? all.filter(({ key }) => within.has(key)) : all;
  const shifted = queries.map((query) => query.map((value, at) => value + GENERALITY * (centre[at] as number)));
  const found = shifted.map((query) => nearest(query, allowed));
  const top = Math.max(...found.map(highest));
  return parts.map(({ weight, power, decay }, at) => {
    const leads = found[at] as Scores;
    // A part that is near to nothing in particular counts for little.
    const confidence = (highest(leads) / top) ** 2;
    return { scores: normalize(leads, weight * confidence, power), decay };
  });
}
