import { basename } from "node:path";
import type { CrawlOptions } from "../catalog/sources/cli/crawl.ts";
import { importSource } from "../catalog/sources/cli/import.ts";
import { requireReplaceable, writeManifest } from "../catalog/sources/cli/output.ts";
import { CommandTree, type TreeOptions } from "../catalog/sources/cli/tree.ts";
import { type ImportReport, requireName, type Source, toName } from "../catalog/sources/source.ts";
import type { Fields } from "../expression/value.ts";
import { toYaml } from "../home/documents.ts";
import { expandPath } from "../home/files.ts";
import { type Context, requirePerson } from "./context.ts";
import { add, list } from "./sources.ts";

export interface DiscoverOptions extends CrawlOptions, TreeOptions {
  /** The namespace; by default the program's name. */
  name?: string;
}

function toSource(context: Context, program: string, { name, fig, include, maxDepth, timeout }: DiscoverOptions) {
  requirePerson(context, "discover programs");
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
export async function manifest(context: Context, program: string, options: DiscoverOptions = {}) {
  const { manifests, skipped } = await importSource(toSource(context, program, options), context.home);
  const [found] = manifests;
  return { added: Object.keys(found?.capabilities ?? {}).length, skipped, yaml: toYaml(found) };
}

/** Adds a program's commands as a source or, with `output`, writes their manifest to that file instead. */
export async function cli(
  context: Context,
  program: string,
  { output, force, ...options }: DiscoverOptions & { output?: string; force?: boolean } = {},
): Promise<ImportReport & { file?: string }> {
  if (output === undefined) return add(context, toSource(context, program, options));
  const file = expandPath(output, context.cwd);
  if (!force) requireReplaceable(file);
  const { yaml, ...report } = await manifest(context, program, options);
  writeManifest(file, yaml);
  return { ...report, file };
}

/** A program's commands, to read on demand and then close, with the options that it was last added with. */
export async function browse(context: Context, program: string, options: DiscoverOptions = {}) {
  const { name, location } = toSource(context, program, options);
  const earlier = list(context, "cli").find((source) => source.name === name)?.options as DiscoverOptions | undefined;
  return { name, earlier, tree: await CommandTree.open(location, context.home.inherited, { ...earlier, ...options }) };
}
