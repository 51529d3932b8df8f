import type { Database } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

/**
 * The capabilities that have a term, as pairs of numbers sorted by key: a capability's key, then the term's weight in
 * it.
 */
export type Postings = Uint32Array;

const KEYS_PER_BLOCK = 2048;

export const blockOf = (key: number): number => Math.floor(key / KEYS_PER_BLOCK);

export const indexedCount = (db: Database): number => readMemo<number>(db, "indexed") ?? 0;

export const addToIndexedCount = (db: Database, change: number): void =>
  writeMemo(db, "indexed", indexedCount(db) + change);

export const highestKey = (db: Database): number =>
  db.get<{ key: number | null }>("SELECT max(key) AS key FROM capabilities")?.key ?? 0;

/** Copies the bytes, because a Buffer need not start at a multiple of four. */
const toPostings = (bytes: Uint8Array): Postings => new Uint32Array(new Uint8Array(bytes).buffer);

export function readPostings(db: Database, term: string): Postings {
  const sql = "SELECT CAST(group_concat(data, '' ORDER BY block) AS BLOB) AS data FROM postings WHERE term = ?";
  const joined = db.get<{ data: Buffer | null }>(sql, term)?.data;
  return joined ? toPostings(joined) : new Uint32Array();
}

/** How many capabilities have a term. It is much quicker than reading the postings of a common one. */
export function countWithTerm(db: Database, term: string): number {
  const row = db.get<{ bytes: number }>("SELECT total(length(data)) AS bytes FROM postings WHERE term = ?", term);
  return (row?.bytes ?? 0) / (2 * Uint32Array.BYTES_PER_ELEMENT);
}

export function addPostings(db: Database, term: string, block: number, postings: Postings): void {
  const append = "UPDATE SET data = CAST(data || excluded.data AS BLOB)";
  db.run(`INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO ${append}`, term, block, postings);
}

export function removePostings(db: Database, term: string, block: number, keys: Set<number>): void {
  const row = db.get<{ data: Buffer }>("DELETE FROM postings WHERE term = ? AND block = ? RETURNING data", term, block);
  if (!row) return;
  const postings = toPostings(row.data);
  const keyOfPair = (index: number) => postings[index - (index % 2)] as number;
  const kept = postings.filter((_, index) => !keys.has(keyOfPair(index)));
  if (kept.length > 0) addPostings(db, term, block, kept);
}

export function termsStartingWith(db: Database, prefix: string): string[] {
  const sql = `SELECT group_concat(term, ' ') AS terms
    FROM (SELECT DISTINCT term FROM postings WHERE term >= @prefix AND term < @prefix || char(0x10ffff))`;
  return db.get<{ terms: string | null }>(sql, { prefix })?.terms?.split(" ") ?? [];
}

/** A capability's id. It is undefined if the capability is hidden, or if another definition overrides it. */
export const idOfKey = (db: Database, key: number): string | undefined =>
  db.get<{ id: string }>("SELECT id FROM capabilities WHERE key = ? AND active AND NOT hidden", key)?.id;

export const keyOfId = (db: Database, id: string): number | undefined =>
  db.get<{ key: number }>("SELECT key FROM capabilities WHERE id = ? AND active AND NOT hidden", id)?.key;

/** The keys of the capabilities whose ids start with this prefix and a dot, such as those of a namespace. */
export function keysUnder(db: Database, prefix: string): number[] {
  const sql =
    "SELECT json_group_array(key) AS keys FROM capabilities WHERE id > @prefix || '.' AND id < @prefix || '/'";
  return JSON.parse(db.get<{ keys: string }>(sql, { prefix })?.keys ?? "[]");
}
