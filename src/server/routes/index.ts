import * as z from "zod";
import { version } from "../../../package.json" with { type: "json" };
import { signIn } from "../../api/tokens.ts";
import { modelEndpoint } from "../../drivers/model/endpoint.ts";
import { toJson } from "../../expression/value.ts";
import { ROLES } from "../../store/tokens.ts";
import { scrubbed } from "../access.ts";
import { bearerOf } from "../auth.ts";
import { text } from "../input.ts";
import { describeApi } from "../openapi.ts";
import { Refusal } from "../refusal.ts";
import { type Route, route } from "../route.ts";
import { catalogRoutes } from "./catalog.ts";
import { hookRoutes } from "./hooks.ts";
import { jobRoutes } from "./jobs.ts";
import { planRoutes } from "./plans.ts";
import { sourceRoutes } from "./sources.ts";

const description = {
  role: "anyone",
  summary: "Give this document",
  gives: "application/json",
  handle: ({ http, url }) => http.body(toJson(describeApi(ROUTES, url)), 200, { "Content-Type": "application/json" }),
} satisfies Partial<Route>;

/** The whole HTTP API. The router and the OpenAPI document are both made from it. */
export const ROUTES: Route[] = [
  ...catalogRoutes,
  ...planRoutes,
  ...jobRoutes,
  ...sourceRoutes,
  ...hookRoutes,
  route({
    name: "health",
    at: "GET /health",
    role: "anyone",
    summary: "Say that the server is up",
    handle: () => ({ status: "ok", version }),
  }),
  // It has no token to send when `openapi add` fetches it, and says nothing of this home.
  route({ ...description, name: "openapi", at: "GET /openapi.json" }),
  route({ ...description, name: "document", at: "GET /api/openapi.json", role: "viewer" }),
  route({
    name: "me",
    at: "GET /api/me",
    role: "viewer",
    summary: "Say who the token is",
    async handle({ behest, caller: { actor, role } }) {
      const { home, cwd, catalog } = behest.context;
      await catalog.refresh();
      return { name: actor.name, role, version, cwd, model: modelEndpoint(home)?.name ?? null };
    },
  }),
  route({
    name: "config",
    at: "GET /api/config",
    role: "viewer",
    summary: "Give the catalogue, with the manifests and rules that `behest sync` takes",
    handle: async ({ behest }) => ({ version, commands: await behest.list(), ...(await behest.team.share()) }),
  }),
  route({
    name: "settings",
    at: "GET /api/settings",
    role: "owner",
    summary: "Show config.yaml",
    handle: async ({ behest }) => scrubbed(behest, await behest.settings.show(), "model"),
  }),
  route({
    name: "session.create",
    at: "POST /api/session",
    role: "anyone",
    summary: "Exchange a sign-in link's code for a session's token",
    input: { code: text },
    adapt(given) {
      if (given.code !== undefined) return given;
      const suggestion = "`behest serve status` prints a link that has one.";
      throw new Refusal(401, "denied", "This needs a sign-in link's code.", { suggestion });
    },
    // Not through `behest.tokens`, which would tell a stranger what is wrong with the settings.
    handle: ({ behest }, { code }) => signIn(behest.context, code),
  }),
  route({
    name: "session.remove",
    at: "DELETE /api/session",
    role: "viewer",
    summary: "End this session",
    handle: ({ behest, http }) => behest.tokens.signOut(bearerOf(http.req.header("authorization")) ?? ""),
  }),
  route({
    name: "tokens.list",
    at: "GET /api/tokens",
    role: "owner",
    summary: "List the tokens' names and roles",
    handle: ({ behest }) => behest.tokens.list(),
  }),
  route({
    name: "tokens.revoke",
    at: "DELETE /api/tokens/:name",
    role: "owner",
    summary: "Revoke a token",
    input: { name: text },
    handle: ({ behest }, { name }) => behest.tokens.revoke(name),
  }),
  route({
    name: "tokens.create",
    at: "POST /api/tokens",
    role: "owner",
    summary: "Create a token. Its text is in this answer and nowhere else",
    input: { name: text, role: z.enum(ROLES).optional(), plan: text.optional(), expires: text.optional() },
    handle: ({ behest }, { name, ...options }) => behest.tokens.create(name, options),
  }),
];
