import type { Fault } from "../core/errors.ts";
import { parseJson, toJson } from "../core/value.ts";
import { type Capability, LAYERS, type Layer } from "../plan/capability.ts";
import type { Effect } from "../plan/effect.ts";
import type { Database } from "./database.ts";

/** What one file defines. */
export interface Compiled {
  capabilities: Capability[];
  namespaces: { name: string; description: string }[];
  faults: Fault[];
}

export interface CatalogFile extends Compiled {
  path: string;
  folder: string;
  stamp: string;
  layer: Layer;
  /** The import that wrote the file, if one did. */
  source?: object;
}

export interface CapabilityRow {
  key: number;
  capability: Capability;
}

export interface Namespace {
  name: string;
  description: string;
  count: number;
}

export function stampsIn(db: Database, folder: string): Map<string, string> {
  const rows = db.all<{ path: string; stamp: string }>("SELECT path, stamp FROM files WHERE folder = ?", folder);
  return new Map(rows.map(({ path, stamp }) => [path, stamp]));
}

/**
 * Marks which definition of an id is used: the highest layer's, and within a layer that of the path that sorts last.
 */
function chooseActive(db: Database, { capability: { id } }: CapabilityRow): void {
  db.run(
    `UPDATE capabilities
     SET active = key = (SELECT key FROM capabilities WHERE id = @id ORDER BY rank DESC, file DESC, key DESC LIMIT 1)
     WHERE id = @id`,
    { id },
  );
}

export function insertFile(db: Database, file: CatalogFile): CapabilityRow[] {
  const { path, folder, stamp, source, faults } = file;
  const rank = LAYERS.indexOf(file.layer);
  const faultsJson = faults.length > 0 ? toJson(faults) : null;
  db.run("INSERT INTO files VALUES (?, ?, ?, ?, ?)", path, folder, stamp, source ? toJson(source) : null, faultsJson);
  for (const { name, description } of file.namespaces) {
    db.run("INSERT OR IGNORE INTO namespaces VALUES (?, ?, ?, ?)", name, path, rank, description);
  }
  return file.capabilities.map((capability) => {
    const { id, hidden, steps, effect, description } = capability;
    const { key } = db.get<{ key: number }>(
      `INSERT INTO capabilities (id, file, rank, hidden, effect, description, definition)
       VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING key`,
      ...[id, path, rank, hidden ? 1 : 0, steps ? null : effect, description, toJson(capability)],
    ) as { key: number };
    chooseActive(db, { key, capability });
    return { key, capability };
  });
}

export function entriesOf(db: Database, path: string): CapabilityRow[] {
  return db
    .all<{ key: number; definition: string }>("SELECT key, definition FROM capabilities WHERE file = ?", path)
    .map(({ key, definition }) => ({ key, capability: parseJson<Capability>(definition) }));
}

export function deleteFile(db: Database, path: string, entries: CapabilityRow[]): void {
  db.run("DELETE FROM files WHERE path = ?", path);
  for (const entry of entries) chooseActive(db, entry);
}

export function findCapability(db: Database, id: string): Capability | undefined {
  const row = db.get<{ definition: string }>("SELECT definition FROM capabilities WHERE id = ? AND active", id);
  return row && parseJson<Capability>(row.definition);
}

export function namedPlanIn(db: Database, file: string): Capability | undefined {
  const sql = "SELECT definition FROM capabilities JOIN files ON path = file WHERE file = ? AND folder = 'plans'";
  const row = db.get<{ definition: string }>(sql, file);
  return row && parseJson<Capability>(row.definition);
}

/** The file whose definition of an id is used. */
export const fileOf = (db: Database, id: string): string | undefined =>
  db.get<{ file: string }>("SELECT file FROM capabilities WHERE id = ? AND active", id)?.file;

/** The definitions that are not used, because another has the same id. */
export const duplicateIds = (db: Database) =>
  db.all<{ id: string; file: string }>("SELECT id, file FROM capabilities WHERE NOT active ORDER BY id");

export const hasNamespace = (db: Database, name: string): boolean =>
  db.get("SELECT 1 FROM namespaces WHERE name = ?", name) !== undefined;

/**
 * Lists the capabilities under a namespace, or all. A named plan's `effect` is null here, since it depends on its
 * steps.
 */
export function listCapabilities(db: Database, path?: string) {
  // "/" is the character after ".", so this range holds exactly the ids that start with the namespace and a dot.
  const [from, to] = path ? [`${path}.`, `${path}/`] : ["", "~"];
  return db.all<{ id: string; description: string; effect: Effect | null }>(
    "SELECT id, description, effect FROM capabilities WHERE id >= ? AND id < ? AND active AND NOT hidden ORDER BY id",
    ...[from, to],
  );
}

export function listNamespaces(db: Database): Namespace[] {
  // With max(), SQLite takes the other columns from the row that has the maximum. So the description comes from the
  // highest layer that gives one.
  return db.all<Namespace>(
    `SELECT name, description, count FROM (
       SELECT name, description, max(rank + 10 * (description != '')),
         (SELECT count(*) FROM capabilities WHERE id >= name || '.' AND id < name || '/' AND active AND NOT hidden) AS count
       FROM namespaces GROUP BY name
     ) WHERE count > 0 ORDER BY name`,
  );
}

export function listFaults(db: Database): Fault[] {
  const rows = db.all<{ faults: string }>("SELECT faults FROM files WHERE faults IS NOT NULL ORDER BY path");
  return rows.flatMap(({ faults }) => parseJson<Fault[]>(faults));
}

/** The sources whose file's path starts with `prefix`; by default all of them. */
export function listSources<Source>(db: Database, prefix = ""): (Source & { capabilities: number })[] {
  return db
    .all<{ source: string; count: number }>(
      `SELECT source, (SELECT count(*) FROM capabilities WHERE file = path AND NOT hidden) AS count
       FROM files WHERE path >= @prefix AND path < @prefix || char(0x10ffff) AND source IS NOT NULL ORDER BY path`,
      { prefix },
    )
    .map(({ source, count }) => ({ ...parseJson<Source>(source), capabilities: count }));
}
