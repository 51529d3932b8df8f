import { parseJson } from "../core/value.ts";
import type { Capability } from "../plan/capability.ts";
import type { Database } from "./database.ts";
import { readMemo, writeMemo } from "./memos.ts";

export interface Embedded {
  key: number;
  vector: Float32Array;
}

const toVector = (bytes: Uint8Array) => new Float32Array(new Uint8Array(bytes).buffer);

/** Vectors from different models cannot be compared, so changing the model deletes the stored ones. */
export function useModel(db: Database, model: string): void {
  if (readMemo(db, "embedding model") === model) return;
  db.transaction(() => {
    db.run("DELETE FROM vectors");
    writeMemo(db, "embedding model", model);
  });
}

/** A text that changes whenever a capability is added or removed. That works because no key is used twice. */
export const catalogStamp = (db: Database): string | undefined =>
  db.get<{ stamp: string }>("SELECT count(*) || ' ' || max(key) AS stamp FROM capabilities")?.stamp;

export function withoutVectors(db: Database): { key: number; capability: Capability }[] {
  const sql = "SELECT key, definition FROM capabilities WHERE NOT hidden AND key NOT IN (SELECT key FROM vectors)";
  const rows = db.all<{ key: number; definition: string }>(sql);
  return rows.map(({ key, definition }) => ({ key, capability: parseJson<Capability>(definition) }));
}

/** Gives the key a vector that was made for the same text before, if there is one. */
export function reuseVector(db: Database, key: number, digest: string): boolean {
  const sql = "INSERT OR REPLACE INTO vectors SELECT ?, digest, vector FROM vectors WHERE digest = ? LIMIT 1";
  return db.run(sql, key, digest) > 0;
}

export function saveVector(db: Database, key: number, digest: string, vector: Float32Array): void {
  db.run("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", key, digest, vector);
}

export function dropUnusedVectors(db: Database): void {
  db.run("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM capabilities)");
}

export function readVectors(db: Database): Embedded[] {
  const rows = db.all<{ key: number; vector: Buffer }>("SELECT key, vector FROM vectors");
  return rows.map(({ key, vector }) => ({ key, vector: toVector(vector) }));
}
