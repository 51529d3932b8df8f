// Imports a source that a project declares, with the importer that `openapi add`, `mcp add` or `plugins install` uses.

import { existsSync } from "node:fs";
import type { DeclaredSource } from "../catalog/declared-sources.ts";
import { BehestError, toBehestError } from "../core/errors.ts";
import { suggest } from "../core/suggest.ts";
import type { Fields } from "../core/value.ts";
import { escapeTemplate } from "../expression/template.ts";
import type { Home } from "../home/home.ts";
import { expandPath } from "../home/paths.ts";
import { dropInvalid } from "../sources/drop-invalid.ts";
import { IMPORTERS } from "../sources/index.ts";
import type { PluginOrigin } from "../sources/plugin/registry.ts";
import type { Imported } from "../sources/source.ts";

type Declared<Kind> = Extract<DeclaredSource, { kind: Kind }>;

async function importOpenApi(home: Home, { name, local, entry }: Declared<"openapi">): Promise<Imported> {
  const { spec, ...options } = entry;
  const { importSource } = await IMPORTERS.openapi();
  return importSource({ name, location: local ?? spec, options: options as Fields }, home);
}

async function importMcp(home: Home, { name, entry }: Declared<"mcp">, root: string): Promise<Imported> {
  const { trust, timeout, ...server } = entry;
  const cwd = server.command && escapeTemplate(expandPath(server.cwd ?? ".", root));
  const { importSource } = await IMPORTERS.mcp();
  return importSource({ name, location: "", options: { trust, timeout, server: { ...server, cwd } } as Fields }, home);
}

/** A plugin with neither a path nor a repository is the one of that name in the index. */
async function pluginOrigin(
  home: Home,
  { name, local, entry }: Declared<"plugin">,
  root: string,
): Promise<PluginOrigin> {
  const { git, ref, path } = entry;
  if (git) return { location: existsSync(expandPath(git, root)) ? expandPath(git, root) : git, git: true, ref, path };
  if (path) return { location: local ?? path };
  const { originOf, readRegistry, registryOf } = await import("../sources/plugin/registry.ts");
  const registry = registryOf(home, undefined, root);
  const { plugins } = await readRegistry(registry, home);
  const listed = plugins.find((plugin) => plugin.name === name);
  if (listed) return originOf(listed, registry);
  const names = plugins.map((plugin) => plugin.name);
  throw new BehestError("resource_not_found", `The plugin index has no ${name}.`, {
    suggestion: `Give its \`path\` or its \`git\` address; ${suggest(name, names)}`,
  });
}

async function importPlugins(home: Home, source: Declared<"plugin">, root: string): Promise<Imported> {
  const { findPlugins } = await import("../sources/plugin/import.ts");
  const { plugins, skipped } = await findPlugins(await pluginOrigin(home, source, root), home);
  const named = plugins.filter(({ name }) => name === source.name);
  const chosen = named.length > 0 ? named : plugins;
  return {
    manifests: chosen.flatMap(({ manifests }) => manifests),
    skipped: [...skipped, ...chosen.flatMap((plugin) => plugin.skipped)],
  };
}

function importByKind(home: Home, source: DeclaredSource, root: string): Promise<Imported> {
  if (source.local !== undefined && !existsSync(source.local)) {
    throw new BehestError("resource_not_found", `There is no ${source.local}.`, {
      suggestion: `Paths in sources.yaml start at ${root}.`,
    });
  }
  if (source.kind === "openapi") return importOpenApi(home, source);
  return source.kind === "mcp" ? importMcp(home, source, root) : importPlugins(home, source, root);
}

/**
 * The valid manifests of a source, or nothing for a server that wants a login first. An error says which entry of
 * `sources.yaml` it is about.
 */
export async function importDeclared(home: Home, source: DeclaredSource, root: string): Promise<Imported | undefined> {
  try {
    return dropInvalid(await importByKind(home, source, root));
  } catch (error) {
    if (source.kind === "mcp" && error instanceof (await import("../drivers/mcp/failure.ts")).LoginNeeded)
      return undefined;
    const { type, message, suggestion } = toBehestError(error, "integration_error");
    throw new BehestError(type, `Nothing was changed. ${source.place}: ${message}`, { suggestion, cause: error });
  }
}
