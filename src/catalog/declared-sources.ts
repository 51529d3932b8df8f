// Reads a project's `sources.yaml`, which declares the OpenAPI documents, MCP servers and plugins that its plans use.
// Nothing here fetches or starts a source.

import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import * as z from "zod/mini";
import { type Fault, faultsError } from "../core/errors.ts";
import { type Fields, toJson } from "../core/value.ts";
import { loadDocumentText, locate, parseDocument } from "../home/documents.ts";
import { expandPath } from "../home/paths.ts";
import type { McpServer } from "../plan/capability.ts";
import { mcpServerKeys } from "../plan/manifest-schema.ts";
import { count, duration, name, parseShape, strict } from "../plan/plan-schema.ts";
import { stampsAt } from "./folders.ts";
import { type Project, sha256, type TrustedSource } from "./project.ts";

const optionalText = z.optional(z.string());

const openapi = strict({
  spec: z.string(),
  base_url: optionalText,
  headers: z.optional(z.record(z.string(), z.string())),
  max_pages: z.optional(count),
  external_refs: z.optional(z.boolean()),
});

const mcp = strict({ ...mcpServerKeys, timeout: z.optional(duration), trust: z.optional(z.boolean()) }).check(
  z.refine(({ command, url }) => !command !== !url, "needs either `command` or `url`"),
);

const plugin = strict({ path: optionalText, git: optionalText, ref: optionalText }).check(
  z.refine(({ git, ref }) => git || !ref, "`ref` needs `git`"),
);

const sourcesShape = strict({
  openapi: z.nullish(z.record(name, openapi)),
  mcp: z.nullish(z.record(name, mcp)),
  plugins: z.nullish(z.record(name, z.nullable(plugin))),
});

type OpenApiEntry = {
  spec: string;
  base_url?: string;
  headers?: Record<string, string>;
  max_pages?: number;
  external_refs?: boolean;
};

/** The entries are written out and not inferred, because the library's public types must not need zod's. */
type Declaration =
  | { kind: "openapi"; entry: OpenApiEntry }
  | { kind: "mcp"; entry: McpServer & { timeout?: string; trust?: boolean } }
  | { kind: "plugin"; entry: { path?: string; git?: string; ref?: string } };

export type DeclaredSource = Declaration &
  TrustedSource & {
    /** Its file and line, for a fault. */
    place: string;
  };

const SECTIONS = { openapi: "openapi", mcp: "mcp", plugin: "plugins" } as const;

/** The file or folder on this machine that a source is read from. Paths start at the project's root. */
function localPathOf({ kind, entry }: Declaration, root: string): string | undefined {
  if (kind === "mcp" || (kind === "plugin" && entry.git)) return undefined;
  const written = kind === "openapi" ? entry.spec : entry.path;
  return written === undefined || /^https?:\/\//i.test(written) ? undefined : expandPath(written, root);
}

function digestOf({ kind, entry }: Declaration, sourceName: string, local: string | undefined): string {
  const files = local === undefined ? [] : [...stampsAt(local).keys()].sort();
  const contents = files.map((file) => [relative(local as string, file), sha256(readFileSync(file))]);
  return sha256(toJson([kind, sourceName, entry as Fields, contents]));
}

/** The sources that a project declares. It throws if the file is malformed. */
export async function declaredSources(project: Project): Promise<DeclaredSource[]> {
  const file = project.file("sources.yaml");
  if (!existsSync(file)) return [];
  const text = await loadDocumentText(file);
  const { data, faults } = parseShape(sourcesShape, parseDocument(text, file) ?? {});
  if (!data) throw faultsError(file, locate(file, faults, text));

  return Object.entries(SECTIONS).flatMap(([kind, section]) =>
    Object.entries(data[section] ?? {}).map(([sourceName, entry]) => {
      const declaration = { kind, entry: entry ?? {} } as Declaration;
      const local = localPathOf(declaration, project.root);
      const [{ place }] = locate(file, [{ place: `${section}.${sourceName}`, message: "" }], text) as [Fault];
      return { ...declaration, name: sourceName, local, digest: digestOf(declaration, sourceName, local), place };
    }),
  );
}

/** Where the home keeps the manifests that a trusted source gave. */
export const importedFile = (project: Project, { digest }: TrustedSource): string =>
  project.stateFile("sources", `${digest}.json`);
