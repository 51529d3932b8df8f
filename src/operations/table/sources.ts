import type { Source, SourceKind } from "../../catalog/source-files.ts";
import type { Imported } from "../../sources/source.ts";
import { flag, type InputsOf, inputOfType, optional, text } from "../inputs.ts";
import { type HttpMethod, type HttpRoute, operation } from "../operation.ts";

export type NewSource = Pick<Source, "name" | "kind" | "location"> & Partial<Pick<Source, "options">>;

const sourceName = text("name");
/** Each kind has its own command and routes, so on those surfaces the kind is not an input. */
const sourceKind = optional(inputOfType<SourceKind>({ type: "string" })("kind", "", { notIn: ["cli", "http"] }));

/** The same route for sources of every kind, for OpenAPI documents, and for MCP servers. */
const routesByKind = (verb: string, method: HttpMethod, path = ""): HttpRoute[] => [
  { at: `${method} /api/sources${path}`, name: `sources.${verb}` },
  { at: `${method} /api/specs${path}`, name: `specs.${verb}`, fixed: { kind: "openapi" } },
  { at: `${method} /api/mcp${path}`, name: `mcp.${verb}`, fixed: { kind: "mcp" } },
];

export const sourcesOperations = {
  list: operation({
    summary: "List what has been imported",
    role: "viewer",
    args: [sourceKind],
    http: routesByKind("list", "GET"),
  }),
  show: operation({
    summary: "Show one source",
    role: "viewer",
    args: [sourceName, sourceKind],
    http: routesByKind("show", "GET", "/:name"),
  }),
  add: operation({
    summary: "Import a source of any kind",
    role: "owner",
    args: [inputOfType<NewSource>({ type: "object" })("source")],
  }),
  save: operation({
    summary: "Store manifests that were imported already. A source that gives nothing keeps what it had",
    role: "owner",
    args: [inputOfType<{ source: NewSource; imported: Imported }[]>({ type: "array" })("imports")],
  }),
  refresh: operation({
    summary: "Import again; a source that fails keeps what it had",
    role: "owner",
    args: [optional(text("name", "by default, all")), sourceKind],
    http: routesByKind("refresh", "POST", "/:name/refresh"),
  }),
  enable: operation({
    summary: "Switch a source on or off, and keep it",
    role: "owner",
    args: [sourceName, flag("enabled", "", { notIn: ["cli"] }), sourceKind],
    http: routesByKind("enable", "PATCH", "/:name"),
  }),
  remove: operation({
    summary: "Remove a source and its capabilities",
    role: "owner",
    args: [sourceName, sourceKind],
    http: routesByKind("remove", "DELETE", "/:name"),
  }),
};

export type SourcesInputs = InputsOf<typeof sourcesOperations>;
