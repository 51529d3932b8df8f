import { version } from "../../../package.json" with { type: "json" };
import { toJson } from "../../core/value.ts";
import { modelEndpoint } from "../../model/endpoint.ts";
import { signIn } from "../../operations/handlers/tokens.ts";
import { OPERATIONS } from "../../operations/index.ts";
import { bearerOf } from "../auth.ts";
import { toInputs } from "../input.ts";
import { describeApi } from "../openapi.ts";
import { Refusal } from "../refusal.ts";
import type { Route } from "../route.ts";
import { webhookRoute } from "./hooks.ts";
import { operationRoutes } from "./operations.ts";

const openApiDocument = {
  summary: "Give this document",
  inputs: {},
  gives: "application/json",
  handle: ({ http, url }) => http.body(toJson(describeApi(ROUTES, url)), 200, { "Content-Type": "application/json" }),
} satisfies Partial<Route>;

/** The routes that are about the server itself and the caller's token, and so have no operation behind them. */
const serverRoutes: Route[] = [
  {
    name: "health",
    at: "GET /health",
    role: "anyone",
    summary: "Say that the server is up",
    inputs: {},
    handle: () => ({ status: "ok", version }),
  },
  // `openapi add` has no token to send when it fetches this, and the document says nothing of this home.
  { ...openApiDocument, name: "openapi", at: "GET /openapi.json", role: "anyone" },
  { ...openApiDocument, name: "document", at: "GET /api/openapi.json", role: "viewer" },
  {
    name: "me",
    at: "GET /api/me",
    role: "viewer",
    summary: "Say who the token is",
    inputs: {},
    handle({ behest }) {
      const { home, cwd, actor, role } = behest.context;
      return { name: actor.name, role, version, cwd, model: modelEndpoint(home)?.name ?? null };
    },
  },
  {
    name: "session.create",
    at: "POST /api/session",
    role: "anyone",
    summary: OPERATIONS.tokens.signIn.summary,
    inputs: toInputs(OPERATIONS.tokens.signIn),
    adapt(body) {
      if (body.code !== undefined) return body;
      const suggestion = "`behest serve status` prints a link that has one.";
      throw new Refusal(401, "denied", "This needs a sign-in link's code.", { suggestion });
    },
    // This calls the handler directly. The operation would first load the home's files, and show anyone their faults.
    handle: ({ behest }, { code }) => signIn(behest.context, { code: code as string }),
  },
  {
    name: "session.remove",
    at: "DELETE /api/session",
    role: "viewer",
    summary: "End this session",
    inputs: {},
    handle: ({ behest, http }) => behest.tokens.signOut(bearerOf(http.req.header("authorization")) ?? ""),
  },
];

/** The whole HTTP API. The router and the OpenAPI document are both made from it. */
export const ROUTES: Route[] = [...operationRoutes, webhookRoute, ...serverRoutes];
