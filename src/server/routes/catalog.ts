import * as z from "zod";
import type { Behest } from "../../behest.ts";
import type { Fields } from "../../expression/value.ts";
import { dottedName, fields } from "../../plan/shapes.ts";
import { inspection } from "../access.ts";
import { inputs, text } from "../input.ts";
import { flag, limit, type Route, route, runJob, running } from "../route.ts";

const id = text.describe("A capability's id, such as git.log");

/** What is one level under a path: a capability has an `id`, and a group a `count`. */
async function branches(behest: Behest, path: string) {
  const found = new Map<string, { name: string; count?: number }>();
  for (const summary of await behest.list(path)) {
    const [name = "", deeper] = summary.id.slice(path.length + 1).split(".");
    const known = found.get(name);
    found.set(name, { name, ...known, ...(deeper ? { count: (known?.count ?? 0) + 1 } : summary) });
  }
  return [...found.values()];
}

/** A definition with its id beside it, whole or in parts, or a whole manifest, in place of `{ id, definition }`. */
function bareDefinition(given: Fields): Fields {
  if (Object.hasOwn(given, "definition")) return given;
  if (Object.hasOwn(given, "capabilities")) return { id: given.namespace ?? null, definition: given };
  const { id, namespace, resource, action, hash, origin, usage, available, related, ...definition } = given;
  return { id: id ?? [namespace, resource, action].filter(Boolean).join("."), definition };
}

const defining = {
  role: "owner",
  input: { id: dottedName, definition: fields.describe("The capability as a manifest writes it, or a whole manifest") },
  adapt: bareDefinition,
} as const;

export const catalogRoutes: Route[] = [
  route({
    name: "search",
    at: "GET /api/search",
    role: "viewer",
    summary: "Find capabilities by what they do",
    input: { q: text, limit, namespace: text.optional() },
    aliases: { query: "q", words: "q" },
    handle: ({ behest }, { q, ...options }) => behest.search(q, options),
  }),
  route({
    name: "tree.namespaces",
    at: "GET /api/tree",
    role: "viewer",
    summary: "List the namespaces",
    handle: ({ behest }) => behest.catalog.namespaces(),
  }),
  route({
    name: "tree.resources",
    at: "GET /api/tree/:ns",
    role: "viewer",
    summary: "List what is in a namespace",
    input: { ns: text },
    handle: ({ behest }, { ns }) => branches(behest, ns),
  }),
  route({
    name: "tree.actions",
    at: "GET /api/tree/:ns/:res",
    role: "viewer",
    summary: "List a resource's actions",
    input: { ns: text, res: text },
    handle: ({ behest }, { ns, res }) => branches(behest, `${ns}.${res}`),
  }),
  route({
    name: "tree.command",
    at: "GET /api/command/:ns/:res/:act",
    role: "viewer",
    summary: "Show a capability by its namespace, resource and action",
    input: { ns: text, res: text, act: text },
    handle: ({ behest }, { ns, res, act }) => inspection(behest, `${ns}.${res}.${act}`),
  }),
  route({
    name: "tree.action",
    at: "GET /api/command/:ns/:act",
    role: "viewer",
    summary: "Show a capability whose id has two parts",
    input: { ns: text, act: text },
    handle: ({ behest }, { ns, act }) => inspection(behest, `${ns}.${act}`),
  }),
  route({
    name: "commands.list",
    at: "GET /api/commands",
    role: "viewer",
    summary: "List capabilities",
    input: { namespace: text.optional(), disabled: flag.describe("Also those that are switched off") },
    handle: ({ behest }, { namespace, disabled }) => behest.list(namespace, { disabled }),
  }),
  route({
    name: "commands.show",
    at: "GET /api/commands/:id",
    role: "viewer",
    summary: "Show what a capability takes, gives and does",
    input: { id },
    handle: ({ behest }, { id }) => inspection(behest, id),
  }),
  route({
    ...defining,
    name: "commands.create",
    at: "POST /api/commands",
    summary: "Define a new capability",
    handle: ({ behest }, { id, definition }) => behest.manifests.put(id, definition, { overwrite: false }),
  }),
  route({
    ...defining,
    name: "commands.replace",
    at: "PUT /api/commands/:id",
    summary: "Replace a capability's definition",
    handle: ({ behest }, { id, definition }) => behest.manifests.put(id, definition),
  }),
  route({
    name: "commands.enable",
    at: "PATCH /api/commands/:id",
    role: "owner",
    summary: "Switch a capability on or off",
    input: { id, enabled: z.boolean() },
    handle: ({ behest }, { id, enabled }) => behest.settings.enable(id, enabled),
  }),
  route({
    name: "commands.remove",
    at: "DELETE /api/commands/:id",
    role: "owner",
    summary: "Remove a capability that the owner defined",
    input: { id },
    handle: ({ behest }, { id }) => behest.manifests.remove(id),
  }),
  route({
    name: "run",
    at: "POST /api/run",
    role: "agent",
    summary: "Call one capability. Gives its output, or with 202 the running job",
    input: { id, inputs, ...running },
    aliases: { args: "inputs", command: "id" },
    async handle(call, { id, inputs, wait, yes }) {
      const { job } = await runJob(call, wait, (observer) => call.behest.run(id, inputs, { ...observer, yes }));
      return job.status === "running" ? { job } : job.output;
    },
  }),
];
