// Installs plugins from a file, a folder, a URL or a git repository. scan.ts finds them and tells their format, git.ts
// fetches a repository, registry.ts reads an index of plugins, and health.ts checks what an installed one needs.

import { join, relative, sep } from "node:path";
import type { Source } from "../../catalog/source-files.ts";
import { BehestError } from "../../core/errors.ts";
import type { Home } from "../../home/home.ts";
import { withoutUrlCredentials } from "../../secrets/credentials.ts";
import { readFrom } from "../fetch-document.ts";
import { type Imported, type Importer, isUrl } from "../source.ts";
import type { PluginOrigin } from "./registry.ts";
import { type Plugin, type Scan, scan, scanDocument } from "./scan.ts";

/** A plugin's `options` as a source. `plugin` is its own name, which differs from the source's after a clash. */
export type PluginOptions = Omit<PluginOrigin, "location"> & {
  plugin: string;
  format: string;
  registry?: string;
  entry?: string;
};

export const optionsOf = (source: Pick<Source, "options">): PluginOptions => source.options as PluginOptions;

export type Located = Plugin & { origin: PluginOrigin };

/** The repositories that an operation has fetched. One may hold a thousand plugins, and is fetched once for them all. */
export type Checkouts = Map<string, Promise<string>>;

async function read(origin: PluginOrigin, home: Home, checkouts: Checkouts): Promise<Scan & { folder?: string }> {
  const { location, git, ref, path = "" } = origin;
  if (!git) {
    if (!isUrl(location)) return scan(location);
    const { document } = await readFrom(new URL(location), home);
    return scanDocument(document, location);
  }
  const key = `${ref} ${location}`;
  const checkout = checkouts.get(key) ?? (await import("./git.ts")).checkOut(location, ref, home);
  checkouts.set(key, checkout);
  const folder = await checkout;
  if (!(join(folder, path) + sep).startsWith(folder + sep)) {
    throw new BehestError("invalid_argument", `${path} is outside the repository.`, {
      suggestion: "Give a path inside it.",
    });
  }
  return { ...scan(join(folder, path)), folder };
}

/** The plugins at an origin. Each comes with a narrower origin, from which it can be updated by itself. */
export async function findPlugins(
  origin: PluginOrigin,
  home: Home,
  checkouts: Checkouts = new Map(),
): Promise<Omit<Scan, "plugins"> & { plugins: Located[] }> {
  const { plugins, skipped, folder } = await read(origin, home, checkouts);
  if (plugins.length === 0) {
    const [first] = skipped;
    throw new BehestError(
      "validation_error",
      `There is no plugin in ${origin.location}${first ? `: ${first.reason}` : "."}`,
      {
        suggestion: "A plugin is a behest manifest, or a file of supercli, xcli, Uni-CLI, Airlock or superskills.",
        data: { added: 0, skipped },
      },
    );
  }
  const locate = ({ path }: Plugin): PluginOrigin =>
    folder ? { ...origin, path: relative(folder, path) } : { location: path };
  return { plugins: plugins.map((plugin) => ({ ...plugin, origin: locate(plugin) })), skipped };
}

export function pickPlugin({ plugins, skipped }: Scan, source: Pick<Source, "location" | "options">): Imported {
  const { plugin, format } = optionsOf(source);
  const found = plugins.find((one) => one.name === plugin && one.format === format);
  if (found) return { manifests: found.manifests, skipped: [...skipped, ...found.skipped] };
  throw new BehestError(
    "resource_not_found",
    `${withoutUrlCredentials(source.location)} no longer has the plugin ${plugin}.`,
    {
      suggestion: "Install it from its new place, or remove it.",
    },
  );
}

/** Where an installed plugin is now. For one that came from an index, the index says. */
export async function currentOrigin(source: Pick<Source, "location" | "options">, home: Home): Promise<PluginOrigin> {
  const { git, ref, path, registry, entry } = optionsOf(source);
  if (entry) {
    const { originOf, readRegistry, registryOf } = await import("./registry.ts");
    const index = registry ?? registryOf(home, undefined, home.path);
    const listed = (await readRegistry(index, home)).plugins.find(({ name }) => name === entry);
    if (listed) return originOf(listed, index);
  }
  return { location: source.location, git, ref, path };
}

export const importSource: Importer = async (source, home) =>
  pickPlugin(await findPlugins(await currentOrigin(source, home), home), source);
