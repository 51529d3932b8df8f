import type { Importer, SourceKind } from "./source.ts";

export const IMPORTERS: Record<SourceKind, () => Promise<{ importSource: Importer }>> = {
  openapi: () => import("./openapi/import.ts"),
  mcp: () => import("./mcp/import.ts"),
  cli: () => import("./cli/import.ts"),
  skills: () => import("./skills/import.ts"),
  plugin: () => import("./plugin/import.ts"),
  team: () => import("./team/import.ts"),
};
