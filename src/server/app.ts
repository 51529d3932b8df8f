import type { HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import type { Behest } from "../behest.ts";
import { type Envelope, envelope, type JobFields } from "../core/envelope.ts";
import { BehestError, type ErrorType } from "../core/errors.ts";
import { toJson } from "../core/value.ts";
import { packageFile } from "../home/files.ts";
import { requireRole } from "../policy/roles.ts";
import { ANONYMOUS, bearerOf, type Caller, foreignHeader, identify } from "./auth.ts";
import { readBody } from "./body.ts";
import { readInput } from "./input.ts";
import type { McpEndpoint } from "./mcp/http.ts";
import { publicError } from "./public-error.ts";
import { Refusal } from "./refusal.ts";
import { partsOf, type Route, type RouteCall } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import type { RunningJobs } from "./running-jobs.ts";

export interface AppContext {
  behest: Behest;
  runningJobs: RunningJobs;
  /** The address that people reach the server at, which a tunnel may change, and the one that it listens on. */
  url(): string;
  local: string;
  mcp: McpEndpoint;
  log(message: string): void;
}

type HttpContext = Context<{ Bindings: HttpBindings }>;

/** A failed step does not get a 5xx status, since a proxy or a webhook's sender would then run the job again. */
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
function answer({ env: { outgoing } }: HttpContext, status: number, body: Envelope): Response {
  outgoing.statusCode = status;
  if (status === 401) outgoing.setHeader("WWW-Authenticate", "Bearer");
  outgoing.setHeader("Content-Type", "application/json").end(toJson(body));
  return RESPONSE_ALREADY_SENT;
}

function refuse(
  http: HttpContext,
  error: BehestError,
  command = "",
  since = performance.now(),
  jobFields: JobFields = {},
): Response {
  const status = error instanceof Refusal ? error.status : STATUS[error.type];
  return answer(http, status, { ...envelope(command, performance.now() - since, error), ...jobFields });
}

async function authorize({ behest }: AppContext, http: HttpContext, role: Route["role"]): Promise<Caller> {
  if (role === "anyone") return ANONYMOUS;
  // The owner's token may have been changed in .env.
  await behest.context.home.reload();
  // Many senders of webhooks can be given an address and nothing else.
  const token =
    bearerOf(http.req.header("authorization")) ?? (role === "webhook" ? http.req.query("token") : undefined);
  const caller = identify(behest, token);

  if (caller === ANONYMOUS) {
    throw new Refusal(401, "denied", token ? "This token is unknown, expired or revoked." : "This needs a token.", {
      suggestion: "Send `Authorization: Bearer TOKEN`, with BEHEST_TOKEN or one from `behest tokens create`.",
    });
  }
  // The operation checks this too, but only after its input has been read.
  requireRole(caller, role);
  return caller;
}

function handler(server: AppContext, route: Route) {
  const { method, hasBody } = partsOf(route);

  const { runningJobs } = server;
  return async (http: HttpContext): Promise<Response> => {
    const since = performance.now();
    const reply: RouteCall["reply"] = { status: 200 };
    const url = server.url();
    let { behest } = server;
    try {
      const caller = await authorize(server, http, route.role);
      behest = behest.as({ actor: caller.actor, role: caller.role });
      const query = route.role === "webhook" ? {} : http.req.query();
      const body = hasBody ? await readBody(http.env.incoming, { forms: route.role === "webhook" }) : {};
      const input = readInput(route, { ...query, ...body }, http.req.param());
      const data = await route.handle({ behest, caller, http, runningJobs, url, reply }, input);
      // Jobs have their own log, so the server's log records only the owner's changes.
      if (route.role === "owner" && method !== "GET") server.log(`${caller.actor.name}: ${method} ${http.req.path}`);
      if (route.gives) return data as Response;
      const { status, ...jobFields } = reply;
      return answer(http, status, { ...envelope(route.name, performance.now() - since, { data }), ...jobFields });
    } catch (error) {
      return refuse(http, publicError(behest, error, url), route.name, since, {
        job_id: reply.job_id,
        notices: reply.notices,
      });
    }
  };
}

export function createApp(server: AppContext) {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.onError((error, http) =>
    refuse(http, error instanceof BehestError ? error : publicError(server.behest, error, server.url())),
  );
  app.use((http, next) => {
    const { incoming, outgoing } = http.env;
    for (const [name, value] of HEADERS) outgoing.setHeader(name, value);
    const header = foreignHeader(incoming.headers, [server.url(), server.local]);
    if (!header) return next();
    throw new BehestError("denied", `This server does not answer to that ${header}.`, {
      suggestion: "Behind a tunnel or proxy, start it with --public-url.",
    });
  });

  for (const route of ROUTES) app.on(partsOf(route).method, partsOf(route).path, handler(server, route));
  app.all("/mcp", async (http) => {
    await server.mcp.serve(http.env, http.req.url, await authorize(server, http, "viewer"));
    return RESPONSE_ALREADY_SENT;
  });

  // The redirects are relative, so that they also work when a proxy serves behest under a path.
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
    if (/^\/(api|mcp)\b/.test(path)) await authorize(server, http, "viewer");
    const suggestion = "/openapi.json lists the routes.";
    return refuse(http, new BehestError("resource_not_found", `There is no ${method} ${path}.`, { suggestion }));
  });
  return app;
}
