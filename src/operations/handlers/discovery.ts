import { basename } from "node:path";
import type { Source } from "../../catalog/source-files.ts";
import type { Fields } from "../../core/value.ts";
import { toYaml } from "../../home/documents.ts";
import { expandPath } from "../../home/paths.ts";
import type { CrawlOptions } from "../../sources/cli/crawl.ts";
import { importSource } from "../../sources/cli/import.ts";
import { requireReplaceable, writeManifest } from "../../sources/cli/output.ts";
import { CommandTree, type TreeOptions } from "../../sources/cli/tree.ts";
import { type ImportReport, requireName, toName } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { DiscoveryInputs } from "../table/discovery.ts";
import { add, storedSources } from "./sources.ts";

function toSource(context: Context, { program, name, fig, include, maxDepth, timeout }: DiscoveryInputs["manifest"]) {
  if (name !== undefined) requireName(name);
  const given = Object.entries({ fig, include, maxDepth, timeout }).filter(([, value]) => value !== undefined);
  return {
    kind: "cli",
    name: name ?? toName(basename(program).replace(/\.(sh|py|rb|[cm]?js)$/, "")),
    location: program.includes("/") ? expandPath(program, context.cwd) : program,
    options: Object.fromEntries(given) as Fields,
  } satisfies Partial<Source>;
}

/** A program's commands as the text of a manifest. Nothing is stored. */
export async function manifest(context: Context, options: DiscoveryInputs["manifest"]) {
  const { manifests, skipped } = await importSource(toSource(context, options), context.home);
  const [found] = manifests;
  return { added: Object.keys(found?.capabilities ?? {}).length, skipped, yaml: toYaml(found) };
}

/** Adds a program's commands as a source or, with `output`, writes their manifest to that file instead. */
export async function cli(
  context: Context,
  { output, force, ...options }: DiscoveryInputs["cli"],
): Promise<ImportReport & { file?: string }> {
  if (output === undefined) return add(context, { source: toSource(context, options) });
  const file = expandPath(output, context.cwd);
  if (!force) requireReplaceable(file);
  const { yaml, ...report } = await manifest(context, options);
  writeManifest(file, yaml);
  return { ...report, file };
}

/** A program's commands, to read on demand and then close, with the options that it was last added with. */
export async function browse(context: Context, options: DiscoveryInputs["browse"]) {
  const { name, location } = toSource(context, options);
  const earlier = storedSources(context, "cli").find((source) => source.name === name)?.options as
    | (CrawlOptions & TreeOptions)
    | undefined;
  return { name, earlier, tree: await CommandTree.open(location, context.home.inherited, { ...earlier, ...options }) };
}
