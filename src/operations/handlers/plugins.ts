import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import { findSource, type Source, type SourceFile } from "../../catalog/source-files.ts";
import { BehestError, faultsError, messageOf } from "../../core/errors.ts";
import { suggest } from "../../core/suggest.ts";
import { type Fields, toJson } from "../../core/value.ts";
import { readText } from "../../home/files.ts";
import { expandPath } from "../../home/paths.ts";
import type { Capability } from "../../plan/capability.ts";
import { type Effect, gravest } from "../../plan/effect.ts";
import { withoutUrlCredentials } from "../../secrets/credentials.ts";
import { checkPlugin, type PluginCheck } from "../../sources/plugin/health.ts";
import type { Checkouts, Located, PluginOptions } from "../../sources/plugin/import.ts";
import { needsOf } from "../../sources/plugin/needs.ts";
import type { PluginOrigin } from "../../sources/plugin/registry.ts";
import { type ImportReport, isUrl, type Skipped } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { PluginsInputs } from "../table/plugins.ts";
import * as sources from "./sources.ts";

const importer = () => import("../../sources/plugin/import.ts");
const registries = () => import("../../sources/plugin/registry.ts");

const installedPlugins = (context: Context) => sources.storedSources(context, "plugin");

export const list = (context: Context) => sources.list(context, { kind: "plugin" });

function requirePlugin(context: Context, name: string): SourceFile {
  const plugin = findSource(context.home, { kind: "plugin", name });
  if (plugin) return plugin;
  const names = installedPlugins(context).map((known) => known.name);
  throw new BehestError("resource_not_found", `No plugin ${name} is installed.`, {
    suggestion: suggest(name, names, "`behest plugins explore` lists those that you can install."),
  });
}

function originFrom(
  { cwd }: Context,
  target: string | undefined,
  { git, ref }: PluginsInputs["install"],
): PluginOrigin {
  if (git)
    return { location: existsSync(expandPath(git, cwd)) ? expandPath(git, cwd) : git, git: true, ref, path: target };
  if (target && !ref) return { location: isUrl(target) ? target : expandPath(target, cwd) };
  throw new BehestError("invalid_argument", ref ? "--ref needs --git." : "Name a plugin.", {
    suggestion: "Give a path, a name from `behest plugins explore`, or --git URL.",
  });
}

/** A plugin of another format keeps its name, and the newcomer's gains its format. */
function toSources(context: Context, plugins: Located[], listing: Pick<PluginOptions, "entry" | "registry">) {
  const installed = new Map<string, Pick<Source, "location" | "options">>(
    installedPlugins(context).map((source) => [source.name, source]),
  );
  return plugins.map(({ name: plugin, format, origin: { location, ...inside }, manifests, skipped }) => {
    const longName = `${plugin}-${format}`;
    const isTaken = installed.has(longName) || (installed.get(plugin)?.options.format ?? format) !== format;
    const name = isTaken ? longName : plugin;
    const source = {
      name,
      kind: "plugin" as const,
      location,
      options: { plugin, format, ...inside, ...listing } as Fields,
    };
    const before = installed.get(name)?.location ?? location;
    if (before !== location && manifests.length > 0)
      context.home.notify(`${name} replaces the plugin from ${withoutUrlCredentials(before)}`);
    installed.set(name, source);
    return { source, imported: { manifests, skipped } };
  });
}

/** A checkout is kept only while a capability runs a file in it. */
async function removeUnusedCheckouts(context: Context): Promise<void> {
  if (!existsSync(context.home.file("plugins"))) return;
  const fromGit = installedPlugins(context).filter(({ options }) => options.git || options.entry);
  const kept = fromGit.map((source) => toJson(findSource(context.home, source)?.manifests));
  // A project's plugin, or a repaired copy in the user's folder, may run the files of another commit.
  const { globSync } = await import("tinyglobby");
  const others = ["capabilities/**", "projects/*/sources/*.json"];
  kept.push(...globSync(others, { cwd: context.home.path, absolute: true }).map((file) => readText(file)));
  const { pruneCheckouts } = await import("../../sources/plugin/git.ts");
  pruneCheckouts(context.home, (commit) => kept.some((manifests) => manifests.includes(commit)));
}

async function lookUp(context: Context, name: string, given: string | undefined) {
  const { originOf, readRegistry, registryOf } = await registries();
  const registry = registryOf(context.home, given, context.cwd);
  const { plugins } = await readRegistry(registry, context.home);
  const entry = plugins.find((listed) => listed.name === name);
  return { entry, origin: entry && originOf(entry, registry), registry, names: plugins.map((listed) => listed.name) };
}

/** Installs every plugin in a file, a folder or a repository, or the one that an index names. It runs none of their code. */
export async function install(
  context: Context,
  { target, ...options }: PluginsInputs["install"],
): Promise<ImportReport> {
  let origin = originFrom(context, target, options);
  let listing = {};
  // A name in the index wins over a folder here, which may be a cloned repository's. `./NAME` is always the folder.
  if (target && !options.git && /^\w[\w-]*$/.test(target)) {
    const found = await lookUp(context, target, options.registry);
    if (!found.origin && !existsSync(origin.location)) {
      throw new BehestError("resource_not_found", `${target} is neither a folder here nor a plugin in the index.`, {
        suggestion: suggest(target, found.names),
      });
    }
    origin = found.origin ?? origin;
    if (found.origin) listing = { entry: target, registry: options.registry && found.registry };
  }
  try {
    const { plugins, skipped } = await (await importer()).findPlugins(origin, context.home);
    const named = "entry" in listing ? plugins.filter(({ name }) => name === target) : [];
    const report = await sources.save(context, {
      imports: toSources(context, named.length > 0 ? named : plugins, listing),
    });
    return { ...report, skipped: [...skipped, ...report.skipped] };
  } finally {
    await removeUnusedCheckouts(context);
  }
}

/** Reads one plugin again from where it came, or all of them. One that fails keeps what it had. */
export async function update(context: Context, { name }: PluginsInputs["update"]): Promise<ImportReport> {
  const { currentOrigin, findPlugins, pickPlugin } = await importer();
  const imports = [];
  const failures: Skipped[] = [];
  const checkouts: Checkouts = new Map();
  try {
    for (const source of name ? [requirePlugin(context, name)] : installedPlugins(context)) {
      try {
        const origin = await currentOrigin(source, context.home);
        const { location, ...inside } = origin;
        const options = { ...source.options, git: undefined, ref: undefined, ...inside } as Fields;
        imports.push({
          source: { ...source, location, options },
          imported: pickPlugin(await findPlugins(origin, context.home, checkouts), source),
        });
      } catch (error) {
        if (name) throw error;
        failures.push({ what: source.name, reason: messageOf(error) });
      }
    }
    const report = await sources.save(context, { imports });
    return { ...report, skipped: [...failures, ...report.skipped] };
  } finally {
    await removeUnusedCheckouts(context);
  }
}

export async function remove(context: Context, { name }: PluginsInputs["remove"]): Promise<Source> {
  const removed = await sources.remove(context, { name: requirePlugin(context, name).name, kind: "plugin" });
  await context.catalog.refresh();
  await removeUnusedCheckouts(context);
  return removed;
}

/** The index's plugins that have all the words, and one of the tags. */
export async function explore(context: Context, { words = "", tags = [], registry }: PluginsInputs["explore"]) {
  const { readRegistry, registryOf } = await registries();
  const { plugins } = await readRegistry(registryOf(context.home, registry, context.cwd), context.home);
  const installed = new Set(installedPlugins(context).map(({ options }) => options.entry));
  const wanted = words.toLowerCase().split(/\s+/);
  return plugins
    .filter((entry) =>
      wanted.every((word) => [entry.name, entry.description, ...entry.tags].join(" ").toLowerCase().includes(word)),
    )
    .filter((entry) => tags.length === 0 || tags.some((tag) => entry.tags.includes(tag)))
    .map(({ name, description, tags }) => ({ name, description, tags, installed: installed.has(name) }));
}

/** What a plugin offers, starts, reaches and reads. One that is only in the index can be looked at before it is installed. */
export async function show(context: Context, { name, registry }: PluginsInputs["show"]) {
  const installed = findSource(context.home, { kind: "plugin", name });
  const origin = installed ? undefined : (await lookUp(context, name, registry)).origin;
  const found =
    origin &&
    (await (await importer()).findPlugins(origin, context.home).finally(() => removeUnusedCheckouts(context))).plugins;
  const listed = found?.find((plugin) => plugin.name === name) ?? found?.[0];
  const { manifests, location, options } = listed
    ? { ...listed, ...listed.origin, options: { format: listed.format } }
    : requirePlugin(context, name);
  const { compileManifest } = await import("../../catalog/compile.ts");
  const all = manifests.flatMap(
    (manifest) => compileManifest(manifest, { layer: "plugin", file: location }).capabilities,
  );
  const effectOf = ({ id, effect, steps = [] }: Capability): Effect =>
    (installed && context.catalog.get(id)?.effect) ||
    gravest(
      effect,
      ...steps.map(({ use }) => (use ? (all.find((other) => other.id === use)?.effect ?? "unknown") : "read")),
    );
  return {
    name,
    description: manifests[0]?.description ?? "",
    format: options.format as string,
    location: withoutUrlCredentials(location),
    installed: installed !== undefined,
    ...needsOf(manifests),
    capabilities: all
      .filter(({ hidden }) => !hidden)
      .map((capability) => ({ id: capability.id, description: capability.description, effect: effectOf(capability) })),
  };
}

/** Whether one plugin, or each, has the programs, secrets and folders that it needs. */
export function doctor(context: Context, { name }: PluginsInputs["doctor"]): { ok: boolean; checks: PluginCheck[] } {
  const names = name
    ? [name]
    : installedPlugins(context)
        .filter(({ enabled }) => enabled)
        .map((source) => source.name);
  const checks = names.flatMap((one) => checkPlugin(requirePlugin(context, one), context.catalog, context.cwd));
  return { ok: checks.every(({ ok }) => ok), checks };
}

/** Checks the plugins at a path or in a repository, and enters them in an index file. */
export async function publish(context: Context, { target, ...options }: PluginsInputs["publish"]) {
  const { addToRegistry, registryOf } = await registries();
  const registry =
    (options.registry ?? context.home.config.registry) && registryOf(context.home, options.registry, context.cwd);
  if (!registry || isUrl(registry)) {
    throw new BehestError("invalid_argument", "Publishing needs an index file on this machine.", {
      suggestion: "Name one with --registry FILE, and then share it as you share any file.",
    });
  }
  const { plugins } = await (await importer())
    .findPlugins(originFrom(context, target, options), context.home)
    .finally(() => removeUnusedCheckouts(context));
  const { compileManifest } = await import("../../catalog/compile.ts");
  const entries = plugins.map(({ name, manifests, skipped, origin: { location, git, ref, path } }) => {
    const faults = manifests.flatMap(
      (manifest) => compileManifest(manifest, { layer: "plugin", file: location }).faults,
    );
    if (manifests.length === 0)
      faults.push(...skipped.map(({ what, reason }) => ({ place: what, message: reason, path: [] })));
    if (faults.length > 0) throw faultsError(`The plugin ${name}`, faults);
    const place = git
      ? { git: location, ref, path: path || undefined }
      : { path: isAbsolute(location) ? relative(dirname(registry), location) || "." : location };
    return { name, description: manifests[0]?.description ?? "", tags: options.tags ?? [], ...place };
  });
  await addToRegistry(registry, entries, context.home);
  return { registry, published: entries };
}
