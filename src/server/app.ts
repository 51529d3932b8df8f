import type { HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import type { ContentfulStatusCode as Status } from "hono/utils/http-status";
import type { Behest } from "../behest.ts";
import { envelope } from "../envelope.ts";
import { BehestError, type ErrorType } from "../errors.ts";
import { toJson } from "../expression/value.ts";
import { packageFile } from "../home/files.ts";
import { publicError } from "./access.ts";
import { bearerOf, type Caller, foreignHeader, hasRole, identify, STRANGER } from "./auth.ts";
import { readBody, TooLarge } from "./body.ts";
import { reader } from "./input.ts";
import type { McpEndpoint } from "./mcp/http.ts";
import { type Call, partsOf, type Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import type { Runs } from "./runs.ts";

export interface Site {
  behest: Behest;
  runs: Runs;
  /** The address that people reach the server at, and the one that it listens on. */
  url: string;
  local: string;
  mcp: McpEndpoint;
}

type Http = Context<{ Bindings: HttpBindings }>;

/** A failed step is no 5xx, which would invite a proxy or a webhook's sender to run the job again. */
const STATUS: Record<ErrorType, Status> = {
  invalid_argument: 400,
  denied: 403,
  resource_not_found: 404,
  approval_required: 409,
  cancelled: 409,
  validation_error: 422,
  config_error: 424,
  integration_error: 424,
  internal_error: 500,
};

const HEADERS = Object.entries({
  "Content-Security-Policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "X-Frame-Options": "DENY",
  "X-Content-Type-Options": "nosniff",
  "Referrer-Policy": "no-referrer",
  "Cache-Control": "no-store",
});

const JSON_TYPE = { "Content-Type": "application/json" };

class Unauthorized extends BehestError {}

function refuse(http: Http, error: BehestError, command = "", since = performance.now(), extra = {}): Response {
  if (error instanceof Unauthorized) http.header("WWW-Authenticate", "Bearer");
  const status = error instanceof Unauthorized ? 401 : error instanceof TooLarge ? 413 : STATUS[error.type];
  return http.body(toJson({ ...envelope(command, performance.now() - since, error), ...extra }), status, JSON_TYPE);
}

function authorize({ behest }: Site, http: Http, role: Route["role"]): Caller {
  if (role === "anyone") return STRANGER;
  // Many senders of webhooks can be given an address and nothing else.
  const token =
    bearerOf(http.req.header("authorization")) ?? (role === "webhook" ? http.req.query("token") : undefined);
  const caller = identify(behest, token);
  if (hasRole(caller, role)) return caller;
  if (caller === STRANGER) {
    throw new Unauthorized("denied", token ? "This token is unknown, expired or revoked." : "This needs a token.", {
      suggestion: "Send `Authorization: Bearer TOKEN`, with BEHEST_TOKEN or one from `behest tokens create`.",
    });
  }
  throw new BehestError("denied", `This needs the role ${role}, and the token's is ${caller.role}.`, {
    suggestion: "Ask the server's owner.",
  });
}

function handler(site: Site, route: Route) {
  const { hasBody } = partsOf(route);
  const read = reader(route);
  const { runs, url } = site;
  return async (http: Http): Promise<Response> => {
    const since = performance.now();
    const extra: Call["envelope"] = {};
    let { behest } = site;
    try {
      const caller = authorize(site, http, route.role);
      behest = behest.as({ actor: caller.actor });
      const query = route.role === "webhook" ? {} : http.req.query();
      const body = hasBody ? await readBody(http.env.incoming, { forms: route.role === "webhook" }) : {};
      const input = read({ ...query, ...body }, http.req.param());
      const data = await route.handle({ behest, caller, http, runs, url, envelope: extra }, input);
      if (route.gives) return data as Response;
      const whole = { ...envelope(route.name, performance.now() - since, { data }), ...extra };
      return http.body(toJson(whole), { headers: JSON_TYPE });
    } catch (error) {
      const early = error instanceof Unauthorized || error instanceof TooLarge;
      return refuse(http, early ? error : publicError(behest, error, url), route.name, since, extra);
    }
  };
}

export function createApp(site: Site) {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.onError((error, http) =>
    refuse(http, error instanceof BehestError ? error : publicError(site.behest, error, site.url)),
  );
  app.use((http, next) => {
    const { incoming, outgoing } = http.env;
    for (const [name, value] of HEADERS) outgoing.setHeader(name, value);
    const header = foreignHeader(incoming.headers, [site.url, site.local]);
    if (!header) return next();
    throw new BehestError("denied", `This server does not answer to that ${header}.`, {
      suggestion: "Behind a tunnel or proxy, start it with --public-url.",
    });
  });

  for (const route of ROUTES) app.on(partsOf(route).method, partsOf(route).path, handler(site, route));
  app.all("/mcp", async (http) => {
    const caller = authorize(site, http, "viewer");
    const body = http.req.method === "POST" ? await readBody(http.env.incoming) : undefined;
    return site.mcp.fetch(http.req.raw, caller, body);
  });

  // Relative, so that they also hold under a proxy's path.
  app.get("/", (http) => http.redirect("dashboard/"));
  app.get("/dashboard", (http) => http.redirect("dashboard/"));
  app.get(
    "/dashboard/*",
    serveStatic({
      root: packageFile("dist", "dashboard"),
      rewriteRequestPath: (path) => path.slice("/dashboard".length),
    }),
  );

  app.notFound((http) => {
    const { method, path } = http.req;
    if (path.startsWith("/api")) authorize(site, http, "viewer");
    const suggestion = "/openapi.json lists the routes.";
    return refuse(http, new BehestError("resource_not_found", `There is no ${method} ${path}.`, { suggestion }));
  });
  return app;
}
