// A source is something outside that gives capabilities. Its importer turns it into ordinary manifests, so a new kind of
// source needs no driver. To add one, name it in `SourceKind`, write `importSource` in a folder of its own, and list that
// below. compat/ reads the formats of other tools, for plugin/.

import type { SourceKind } from "../catalog/source-files.ts";
import type { Importer } from "./source.ts";

export const IMPORTERS: Record<SourceKind, () => Promise<{ importSource: Importer }>> = {
  openapi: () => import("./openapi/import.ts"),
  mcp: () => import("./mcp/import.ts"),
  cli: () => import("./cli/import.ts"),
  skills: () => import("./skills/import.ts"),
  plugin: () => import("./plugin/import.ts"),
  team: () => import("./team/import.ts"),
};
