import type { Effect } from "../plan/capability.ts";
import type { Database } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

/** A posting is this many numbers: a capability's key, the term's count in each field, and each field's length. */
export const POSTING_SIZE = 3;
const KEYS_PER_BLOCK = 1024;

/** How many capabilities are indexed, and for each field how many have it and its summed length. */
export interface Totals {
  count: number;
  fields: { count: number; length: number }[];
}

export const readTotals = (db: Database): Totals => readMemo(db, "search totals") ?? { count: 0, fields: [] };
export const writeTotals = (db: Database, totals: Totals): void => writeMemo(db, "search totals", totals);

export const blockOf = (key: number): number => Math.floor(key / KEYS_PER_BLOCK);

const toNumbers = (bytes: Uint8Array) => new Uint32Array(new Uint8Array(bytes).buffer);

export function readPostings(db: Database, term: string): Uint32Array {
  const rows = db.all<{ data: Buffer }>("SELECT data FROM postings WHERE term = ?", term);
  return toNumbers(Buffer.concat(rows.map(({ data }) => data)));
}

export function addPostings(db: Database, term: string, block: number, postings: number[]): void {
  const sql =
    "INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = CAST(data || excluded.data AS BLOB)";
  db.run(sql, term, block, Uint32Array.from(postings));
}

export function removePostings(db: Database, term: string, block: number, keys: Set<number>): void {
  const row = db.get<{ data: Buffer }>("DELETE FROM postings WHERE term = ? AND block = ? RETURNING data", term, block);
  if (!row) return;
  const kept = toNumbers(row.data).filter((_, at, all) => !keys.has(all[at - (at % POSTING_SIZE)] as number));
  if (kept.length > 0) db.run("INSERT INTO postings VALUES (?, ?, ?)", term, block, kept);
}

export interface Findable {
  key: number;
  id: string;
  description: string;
  effect: Effect;
}

/** The capability with this key, unless another definition shadows it. */
export const findable = (db: Database, key: number): Findable | undefined =>
  db.get("SELECT key, id, description, effect FROM capabilities WHERE key = ? AND active AND NOT hidden", key);
