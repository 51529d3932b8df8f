import { deleteSource, findSource, type SourceFile, writeSource } from "../catalog/sources/files.ts";
import { IMPORTERS } from "../catalog/sources/importers.ts";
import type { Imported, ImportReport, Source, SourceKind } from "../catalog/sources/source.ts";
import { BehestError, messageOf } from "../errors.ts";
import { suggest } from "../expression/suggest.ts";
import { listSources } from "../store/catalog.ts";
import { type Context, requirePerson } from "./context.ts";

export type NewSource = Pick<Source, "name" | "kind" | "location"> & Partial<Pick<Source, "options">>;

/** Skills can be documents alone, a team can share nothing but its rules, and a server may wait for a login. */
const mayBeEmpty = ({ kind }: NewSource, isNew: boolean): boolean =>
  kind === "skills" || kind === "team" || (kind === "mcp" && isNew);

export const list = ({ home }: Context, kind?: SourceKind) =>
  listSources<Source>(home.db).filter((source) => !kind || source.kind === kind);

function requireSource(context: Context, name: string, kind: SourceKind | undefined): SourceFile {
  const all = list(context, kind);
  const [source, another] = all.filter((known) => known.name === name || `${known.kind}:${known.name}` === name);
  if (another) {
    throw new BehestError("invalid_argument", `Several sources are called ${name}.`, {
      suggestion: `Put its kind first, as in ${another.kind}:${name}.`,
    });
  }
  const file = source && findSource(context.home, source);
  if (file) return file;
  throw new BehestError("resource_not_found", `There is no source ${name}.`, {
    suggestion: suggest(
      name,
      all.map((known) => known.name),
    ),
  });
}

/** Stores what was imported. A source that gives nothing leaves what was there before. */
export async function save(
  context: Context,
  imports: { source: NewSource; imported: Imported }[],
): Promise<ImportReport> {
  requirePerson(context, "change sources");
  const { sift, sizeOf } = await import("../catalog/sources/sift.ts");
  const { shield } = await import("../catalog/sources/plugin/shield.ts");
  const sifted = imports.map(({ source, imported }) => {
    const sound = sift(imported);
    return { source, ...(source.kind === "plugin" ? shield(context.home, source.name, sound) : sound) };
  });
  for (const { source, manifests } of sifted) {
    const { name, kind, location, options = {} } = source;
    const earlier = findSource(context.home, source);
    if (manifests.length === 0 && !mayBeEmpty(source, !earlier)) continue;
    const enabled = earlier?.enabled ?? true;
    const imported_at = new Date().toISOString();
    writeSource(context.home, { name, kind, location, options, enabled, imported_at, manifests });
  }
  await context.catalog.refresh();
  return {
    added: sifted.flatMap(({ manifests }) => manifests).reduce((sum, manifest) => sum + sizeOf(manifest), 0),
    skipped: sifted.flatMap(({ skipped }) => skipped),
  };
}

export async function add(context: Context, source: NewSource): Promise<ImportReport> {
  requirePerson(context, "change sources");
  const { importSource } = await IMPORTERS[source.kind]();
  return save(context, [{ source, imported: await importSource({ options: {}, ...source }, context.home) }]);
}

/** Imports one source again, or all of a kind. One that fails keeps what it had. */
export async function refresh(context: Context, name?: string, kind?: SourceKind): Promise<ImportReport> {
  if (name) return add(context, requireSource(context, name, kind));
  const total: ImportReport = { added: 0, skipped: [] };
  for (const source of list(context, kind).filter(({ enabled }) => enabled)) {
    const failed = (error: unknown) => ({ added: 0, skipped: [{ what: source.name, reason: messageOf(error) }] });
    const { added, skipped } = await add(context, source).catch(failed);
    total.added += added;
    total.skipped.push(...skipped);
  }
  return total;
}

export function remove(context: Context, name: string, kind?: SourceKind): Source {
  requirePerson(context, "change sources");
  const { manifests, ...source } = requireSource(context, name, kind);
  deleteSource(context.home, source);
  return source;
}

export function enable(context: Context, name: string, enabled: boolean, kind?: SourceKind): Source {
  requirePerson(context, "change sources");
  const { manifests, ...source } = { ...requireSource(context, name, kind), enabled };
  writeSource(context.home, { ...source, manifests });
  return source;
}
