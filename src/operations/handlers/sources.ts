import { rmSync } from "node:fs";
import { deleteSource, findSource, type Source, type SourceKind, writeSource } from "../../catalog/source-files.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { visibleTo } from "../../policy/roles.ts";
import { withoutUrlCredentials } from "../../secrets/credentials.ts";
import { IMPORTERS } from "../../sources/index.ts";
import type { ImportReport } from "../../sources/source.ts";
import { listSources } from "../../store/catalog.ts";
import type { Context } from "../context.ts";
import type { NewSource, SourcesInputs } from "../table/sources.ts";

/** Skills can be documents alone, a team can share nothing but its rules, and a server may wait for a login. */
const mayBeEmpty = ({ kind }: NewSource, isNew: boolean): boolean =>
  kind === "skills" || kind === "team" || (kind === "mcp" && isNew);

/** The sources as they are stored, with any credential that is in their location. */
export const storedSources = ({ home }: Context, kind?: SourceKind) =>
  listSources<Source>(home.db).filter((source) => !kind || source.kind === kind);

/** Where the home keeps an OpenAPI document that was sent whole, and so has no location of its own. */
export const keptDocument = ({ home }: Context, name: string): string => home.file("specs", `${name}.json`);

async function shownSource<S extends Source>(context: Context, source: S): Promise<S> {
  const visible = await visibleTo(context, source, source.name);
  return { ...visible, location: withoutUrlCredentials(visible.location) };
}

function findListed(context: Context, name: string, kind: SourceKind | undefined) {
  const all = storedSources(context, kind);
  const [source, another] = all.filter((known) => known.name === name || `${known.kind}:${known.name}` === name);
  if (another) {
    throw new BehestError("invalid_argument", `Several sources are called ${name}.`, {
      suggestion: `Put its kind first, as in ${another.kind}:${name}.`,
    });
  }
  const file = source && findSource(context.home, source);
  if (source && file) return { listed: source, file };
  const names = all.map((known) => known.name);
  throw new BehestError("resource_not_found", `There is no ${kind ? `${kind} ` : ""}source ${name}.`, {
    suggestion: suggest(
      name,
      names,
      "A source is something imported, as with `behest openapi add` or `behest mcp add`.",
    ),
  });
}

export const list = (context: Context, { kind }: SourcesInputs["list"]) =>
  Promise.all(storedSources(context, kind).map((source) => shownSource(context, source)));

export const show = (context: Context, { name, kind }: SourcesInputs["show"]) =>
  shownSource(context, findListed(context, name, kind).listed);

export async function save(context: Context, { imports }: SourcesInputs["save"]): Promise<ImportReport> {
  const { home, catalog } = context;
  const { dropInvalid, countCapabilities } = await import("../../sources/drop-invalid.ts");
  const { protectSecrets } = await import("../../sources/plugin/protect-secrets.ts");
  const checked = imports.map(({ source, imported }) => {
    const valid = dropInvalid(imported);
    return { source, ...(source.kind === "plugin" ? protectSecrets(home, source.name, valid) : valid) };
  });
  for (const { source, manifests } of checked) {
    const { name, kind, location, options = {} } = source;
    const earlier = findSource(home, source);
    if (manifests.length === 0 && !mayBeEmpty(source, !earlier)) continue;
    const enabled = earlier?.enabled ?? true;
    writeSource(home, { name, kind, location, options, enabled, imported_at: new Date().toISOString(), manifests });
  }
  await catalog.refresh();
  return {
    added: checked
      .flatMap(({ manifests }) => manifests)
      .reduce((sum, manifest) => sum + countCapabilities(manifest), 0),
    skipped: checked.flatMap(({ skipped }) => skipped),
  };
}

export async function add(context: Context, { source }: SourcesInputs["add"]): Promise<ImportReport> {
  const { importSource } = await IMPORTERS[source.kind]();
  const imported = await importSource({ options: {}, ...source }, context.home);
  return save(context, { imports: [{ source, imported }] });
}

export async function refresh(context: Context, { name, kind }: SourcesInputs["refresh"]): Promise<ImportReport> {
  if (name) return add(context, { source: findListed(context, name, kind).file });
  const total: ImportReport = { added: 0, skipped: [] };
  for (const source of storedSources(context, kind).filter(({ enabled }) => enabled)) {
    const failed = (error: unknown) => ({ added: 0, skipped: [{ what: source.name, reason: messageOf(error) }] });
    const { added, skipped } = await add(context, { source }).catch(failed);
    total.added += added;
    total.skipped.push(...skipped);
  }
  return total;
}

export function remove(context: Context, { name, kind }: SourcesInputs["remove"]): Promise<Source> {
  const { manifests, ...source } = findListed(context, name, kind).file;
  deleteSource(context.home, source);
  if (source.location === keptDocument(context, source.name)) rmSync(source.location, { force: true });
  return shownSource(context, source);
}

export function enable(context: Context, { name, enabled, kind }: SourcesInputs["enable"]): Promise<Source> {
  const { manifests, ...source } = { ...findListed(context, name, kind).file, enabled };
  writeSource(context.home, { ...source, manifests });
  return shownSource(context, source);
}
