import { rmSync } from "node:fs";
import * as z from "zod";
import type { Behest } from "../../behest.ts";
import type { SourceKind } from "../../catalog/sources/source.ts";
import { BehestError } from "../../errors.ts";
import { type Fields, toJson } from "../../expression/value.ts";
import { writePrivate } from "../../home/files.ts";
import { count, fields, name } from "../../plan/shapes.ts";
import { scrubbed } from "../access.ts";
import { type InputOf, text } from "../input.ts";
import { type Route, route } from "../route.ts";

const texts = z.record(z.string(), z.string()).optional();

const spec = {
  name,
  url: text.optional().describe("Where the document is"),
  document: fields.optional().describe("The document itself, in place of a url"),
  base_url: text.optional(),
  headers: texts,
  max_pages: count.optional(),
};

const server = {
  name,
  url: text.optional(),
  command: text.optional(),
  args: z.array(z.string()).optional(),
  env: texts,
  headers: texts,
  transport: z.enum(["http", "sse"]).optional(),
  protocol: text.optional(),
  trust: z.boolean().optional(),
};

const keptDocument = ({ context }: Behest, name: string) => context.home.file("specs", `${name}.json`);

function addSpec(behest: Behest, { name, url, document, ...options }: InputOf<typeof spec>) {
  if (!url === !document)
    throw new BehestError("invalid_argument", "A spec has either a `url` or a `document`.", {
      suggestion: "Give one.",
    });
  const location = url ?? keptDocument(behest, name);
  if (document) writePrivate(location, toJson(document));
  return behest.sources.add({ name, kind: "openapi", location, options: options as Fields });
}

const addServer = (behest: Behest, { name, trust, ...address }: InputOf<typeof server>) =>
  behest.mcp.add(name, address, { trust });

const listed = async (behest: Behest, kind?: SourceKind) =>
  (await behest.sources.list(kind)).map((source) => scrubbed(behest, source, source.name));

/** The routes that every kind of source has. */
function managing(group: string, noun: string, kind?: SourceKind): Route[] {
  const path = `/api/${group}` as const;
  return [
    route({
      name: `${group}.list`,
      at: `GET ${path}`,
      role: "viewer",
      summary: `List each ${noun}`,
      handle: ({ behest }) => listed(behest, kind),
    }),
    route({
      name: `${group}.show`,
      at: `GET ${path}/:name`,
      role: "viewer",
      summary: `Show one ${noun}`,
      input: { name: text },
      async handle({ behest }, { name }) {
        const found = (await listed(behest, kind)).find((source) => source.name === name);
        if (found) return found;
        throw new BehestError("resource_not_found", `There is no ${noun} ${name}.`, { suggestion: `See ${path}.` });
      },
    }),
    route({
      name: `${group}.enable`,
      at: `PATCH ${path}/:name`,
      role: "owner",
      summary: `Switch one ${noun} on or off`,
      input: { name: text, enabled: z.boolean() },
      handle: async ({ behest }, { name, enabled }) =>
        scrubbed(behest, await behest.sources.enable(name, enabled, kind), name),
    }),
    route({
      name: `${group}.refresh`,
      at: `POST ${path}/:name/refresh`,
      role: "owner",
      summary: `Import one ${noun} again`,
      input: { name: text },
      handle: ({ behest }, { name }) => behest.sources.refresh(name, kind),
    }),
    route({
      name: `${group}.remove`,
      at: `DELETE ${path}/:name`,
      role: "owner",
      summary: `Remove one ${noun}`,
      input: { name: text },
      async handle({ behest }, { name }) {
        const source = await behest.sources.remove(name, kind);
        if (source.location === keptDocument(behest, source.name)) rmSync(source.location, { force: true });
        return scrubbed(behest, source, name);
      },
    }),
  ];
}

const addingSpec = {
  role: "owner",
  input: spec,
  aliases: { location: "url", baseUrl: "base_url" },
  adapt: ({ spec, ...rest }: Fields): Fields =>
    spec === undefined ? rest : { ...rest, [typeof spec === "string" ? "url" : "document"]: spec },
} as const;

export const sourceRoutes: Route[] = [
  ...managing("sources", "source"),
  ...managing("specs", "OpenAPI document", "openapi"),
  ...managing("mcp", "MCP server", "mcp"),
  ...(
    [
      ["add", "POST", "", "Import"],
      ["replace", "PUT", "/:name", "Replace"],
    ] as const
  ).flatMap(([verb, method, path, does]) => [
    route({
      ...addingSpec,
      name: `specs.${verb}`,
      at: `${method} /api/specs${path}`,
      summary: `${does} an OpenAPI document`,
      handle: ({ behest }, input) => addSpec(behest, input),
    }),
    route({
      name: `mcp.${verb}`,
      at: `${method} /api/mcp${path}`,
      role: "owner",
      summary: `${does} an MCP server's tools`,
      input: server,
      handle: ({ behest }, input) => addServer(behest, input),
    }),
  ]),
];
