// `behest serve`: the HTTP API, MCP and the dashboard on one port. It is only transport, over operations/,
// which also run the schedules for as long as it listens.
// Start here, and go on to app.ts for a request's path. routes/ makes the routes, and mcp/ has the tools for agents.

import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Behest } from "../behest.ts";
import { BehestError, messageOf } from "../core/errors.ts";
import { keepRunningDue } from "../operations/schedules/runner.ts";
import { createApp } from "./app.ts";
import { ownerToken } from "./auth.ts";
import { McpEndpoint } from "./mcp/http.ts";
import { checkedUrl } from "./public-url.ts";
import { RunningJobs } from "./running-jobs.ts";
import { DEFAULT_PORT } from "./running-servers.ts";

export interface ServeOptions {
  /** With 0, the system picks a free port. */
  port?: number;
  host?: string;
  /** The address of the tunnel or proxy in front of it. */
  publicUrl?: string;
  /** The tunnel program that daemon.ts starts in front of it, or `true` for the one that is installed. */
  tunnel?: string | true;
  log?: (message: string) => void;
}

export interface Server {
  /** The address that people reach it at, which is set anew as a tunnel's changes, and the one that it listens on. */
  url: string;
  local: string;
  port: number;
  /** Cancels its jobs, lets their callers hear of it, and closes. */
  stop(): Promise<void>;
}

/** How long streams and answers get to finish once the jobs have ended. */
const CLOSING_GRACE_MS = 1000;
/** This is longer than proxies keep an idle connection, so that none reuses one just as the server closes it. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(behest: Behest, options: ServeOptions = {}): Promise<Server> {
  const { port: wanted = DEFAULT_PORT, host = "127.0.0.1", log = () => {} } = options;
  const publicUrl = options.publicUrl === undefined ? undefined : checkedUrl(options.publicUrl);
  ownerToken(behest.context.home);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  try {
    await once(server.listen(wanted, host), "listening");
  } catch (error) {
    throw new BehestError("config_error", `Cannot listen on ${host}, port ${wanted}: ${messageOf(error)}`, {
      suggestion: "See whether it runs already with `behest serve status`, or choose another --port.",
    });
  }
  const { port } = server.address() as AddressInfo;
  const name = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  const local = `http://${name}:${port}`;
  const url = () => listening.url;
  const runningJobs = new RunningJobs();
  const mcp = new McpEndpoint(behest, runningJobs, url);
  const app = createApp({ behest, runningJobs, url, local, mcp, log });
  // Hono would replace the global Request and Response, which the steps of jobs in this process also use.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const stopRunningDue = keepRunningDue(behest.context, log);

  async function close(): Promise<void> {
    const closed = once(server.close(), "close");
    await Promise.all([runningJobs.stop(), stopRunningDue()]);
    await mcp.close();
    server.closeIdleConnections();
    await Promise.race([closed, sleep(CLOSING_GRACE_MS, undefined, { ref: false })]);
    server.closeAllConnections();
    await closed;
  }
  let stopped: Promise<void> | undefined;
  const stop = () => {
    stopped ??= close();
    return stopped;
  };
  const listening: Server = { url: publicUrl ?? local, local, port, stop };
  return listening;
}
