import { existsSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as z from "zod";
import { BehestError, faultsError } from "../../core/errors.ts";
import { toJson } from "../../core/value.ts";
import { toYaml } from "../../home/documents.ts";
import { packageFile } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";
import { expandPath } from "../../home/paths.ts";
import { parseShape } from "../../plan/plan-schema.ts";
import { readFrom } from "../fetch-document.ts";
import { isUrl } from "../source.ts";

const entryShape = z
  .looseObject({
    name: z.string(),
    description: z.string().default(""),
    tags: z.array(z.string()).default([]),
    /** Relative to the index, or to the repository if `git` is given. */
    path: z.string().optional(),
    git: z.string().optional(),
    ref: z.string().optional(),
  })
  .refine(({ path, git }) => path ?? git, "needs `path` or `git`");

const indexShape = z.looseObject({ plugins: z.array(entryShape) });

export type RegistryEntry = z.infer<typeof entryShape>;

/** The index's path or URL: the one that is given, the one in the settings, or the one that ships. */
export function registryOf(home: Home, given: string | undefined, cwd: string): string {
  const named = given ?? home.config.registry;
  if (!named) return packageFile("plugins", "index.json");
  return isUrl(named) ? named : expandPath(named, given ? cwd : home.path);
}

export async function readRegistry(registry: string, home: Home): Promise<z.infer<typeof indexShape>> {
  const { document } = await readFrom(isUrl(registry) ? new URL(registry) : pathToFileURL(registry), home);
  const { data, faults } = parseShape(indexShape, document);
  if (!data) throw faultsError(`The plugin index ${registry}`, faults);
  return data;
}

/** Where an entry's files are. An index from the network may not name local files. */
export function originOf({ name, path = "", git, ref }: RegistryEntry, registry: string): PluginOrigin {
  const isRemote = isUrl(registry);
  const isLocalGit = git !== undefined && !/^(https?|ssh|git):\/\/|^[\w.-]+@[\w.-]+:/.test(git);
  if (git && !isLocalGit) return { location: git, git: true, ref, path };
  if (git && !isRemote)
    return { location: git.startsWith("file:") ? git : resolve(dirname(registry), git), git: true, ref, path };
  if (!isRemote) return { location: isUrl(path) ? path : resolve(dirname(registry), path) };
  if (!git && isUrl(new URL(path, registry).href)) return { location: new URL(path, registry).href };
  throw new BehestError("denied", `${registry} gives a local path for ${name}.`, {
    suggestion: "Tell whoever keeps that index.",
  });
}

/** Adds entries to an index file, in place of any with the same name. */
export async function addToRegistry(file: string, entries: RegistryEntry[], home: Home): Promise<void> {
  const index = existsSync(file) ? await readRegistry(file, home) : { plugins: [] };
  const others = index.plugins.filter(({ name }) => !entries.some((entry) => entry.name === name));
  const changed = { ...index, plugins: [...others, ...entries].sort((a, b) => a.name.localeCompare(b.name, "en")) };
  writeFileSync(file, /\.ya?ml$/i.test(file) ? toYaml(changed) : `${toJson(changed, 2)}\n`);
}

/** Where plugins are read from: a file, a folder, the URL of a file, or a repository with a path inside it. */
export type PluginOrigin = { location: string; git?: boolean; ref?: string; path?: string };
