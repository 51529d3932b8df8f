import type { HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import type { Behest } from "../behest.ts";
import { type Envelope, envelope } from "../envelope.ts";
import { BehestError, type ErrorType } from "../errors.ts";
import { toJson } from "../expression/value.ts";
import { packageFile } from "../home/files.ts";
import { publicError } from "./access.ts";
import { bearerOf, type Caller, foreignHeader, hasRole, identify, STRANGER } from "./auth.ts";
import { readBody } from "./body.ts";
import { reader } from "./input.ts";
import type { McpEndpoint } from "./mcp/http.ts";
import { Refusal } from "./refusal.ts";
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
  log(message: string): void;
}

type Http = Context<{ Bindings: HttpBindings }>;

/** A failed step is no 5xx, which would invite a proxy or a webhook's sender to run the job again. */
const STATUS: Record<ErrorType, number> = {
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

/** Writes to Node's response itself: making a web Response is a large part of a short call. */
function answer({ env: { outgoing } }: Http, status: number, body: Envelope): Response {
  outgoing.statusCode = status;
  if (status === 401) outgoing.setHeader("WWW-Authenticate", "Bearer");
  outgoing.setHeader("Content-Type", "application/json").end(toJson(body));
  return RESPONSE_ALREADY_SENT;
}

function refuse(http: Http, error: BehestError, command = "", since = performance.now(), job_id?: string): Response {
  const status = error instanceof Refusal ? error.status : STATUS[error.type];
  return answer(http, status, { ...envelope(command, performance.now() - since, error), job_id });
}

async function authorize({ behest }: Site, http: Http, role: Route["role"]): Promise<Caller> {
  if (role === "anyone") return STRANGER;
  // The owner's token may have been changed in .env.
  await behest.context.home.reload();
  // Many senders of webhooks can be given an address and nothing else.
  const token =
    bearerOf(http.req.header("authorization")) ?? (role === "webhook" ? http.req.query("token") : undefined);
  const caller = identify(behest, token);
  if (hasRole(caller, role)) return caller;
  if (caller === STRANGER) {
    throw new Refusal(401, "denied", token ? "This token is unknown, expired or revoked." : "This needs a token.", {
      suggestion: "Send `Authorization: Bearer TOKEN`, with BEHEST_TOKEN or one from `behest tokens create`.",
    });
  }
  throw new BehestError("denied", `This needs the role ${role}, and the token's is ${caller.role}.`, {
    suggestion: "Ask the server's owner.",
  });
}

function handler(site: Site, route: Route) {
  const { method, hasBody } = partsOf(route);
  const read = reader(route);
  const { runs, url } = site;
  return async (http: Http): Promise<Response> => {
    const since = performance.now();
    const reply: Call["reply"] = { status: 200 };
    let { behest } = site;
    try {
      const caller = await authorize(site, http, route.role);
      behest = behest.as({ actor: caller.actor });
      const query = route.role === "webhook" ? {} : http.req.query();
      const body = hasBody ? await readBody(http.env.incoming, { forms: route.role === "webhook" }) : {};
      const input = read({ ...query, ...body }, http.req.param());
      const data = await route.handle({ behest, caller, http, runs, url, reply }, input);
      // Jobs have a log of their own. This one is for what changes the server.
      if (route.role === "owner" && method !== "GET") site.log(`${caller.actor.name}: ${method} ${http.req.path}`);
      if (route.gives) return data as Response;
      const { status, job_id } = reply;
      return answer(http, status, { ...envelope(route.name, performance.now() - since, { data }), job_id });
    } catch (error) {
      return refuse(http, publicError(behest, error, url), route.name, since, reply.job_id);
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
    await site.mcp.serve(http.env, http.req.url, await authorize(site, http, "viewer"));
    return RESPONSE_ALREADY_SENT;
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

  app.notFound(async (http) => {
    const { method, path } = http.req;
    if (/^\/(api|mcp)\b/.test(path)) await authorize(site, http, "viewer");
    const suggestion = "/openapi.json lists the routes.";
    return refuse(http, new BehestError("resource_not_found", `There is no ${method} ${path}.`, { suggestion }));
  });
  return app;
}
