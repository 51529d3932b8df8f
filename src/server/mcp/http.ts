import { randomUUID } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import {
  createMcpHandler,
  isInitializeRequest,
  ProtocolErrorCode,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import type { Behest } from "../../behest.ts";
import { parseJson, type Value } from "../../core/value.ts";
import type { Caller } from "../auth.ts";
import { readBodyText } from "../body.ts";
import type { RunningJobs } from "../running-jobs.ts";
import { openProfile, type Profile, watchCatalog } from "./profile.ts";
import { relay, requestOf } from "./relay.ts";
import { createServer, type McpContext } from "./server.ts";

/** Clients seldom end their sessions, so at this limit the one that has been idle longest is closed. */
const MOST_SESSIONS = 1000;

interface McpSession {
  mcp: McpContext;
  server: Server;
  transport: Transport;
}

const refusal = (status: number, code: number, message: string) =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });

const unknownSession = () => refusal(404, -32001, "Session not found");

/**
 * `/mcp`. A request of the 2026 revision stands alone. A client of the 2025 ones gets a session, without which it
 * could not cancel, be asked for approval, or hear of changes.
 */
export class McpEndpoint {
  readonly #sessions = new Map<string, McpSession>();
  readonly #profiles = new Map<string, Profile>();
  readonly #handler = createMcpHandler(({ authInfo }) => createServer(authInfo?.extra?.mcp as McpContext));
  #unwatch: (() => void) | undefined;

  constructor(
    readonly behest: Behest,
    readonly runningJobs: RunningJobs,
    readonly url: () => string,
  ) {}

  async serve(http: HttpBindings, address: string, caller: Caller): Promise<void> {
    const text = http.incoming.method === "POST" ? await readBodyText(http.incoming) : undefined;
    let body: Value | undefined;
    try {
      body = text === undefined ? undefined : parseJson(text);
    } catch {
      return relay(refusal(400, ProtocolErrorCode.ParseError, "Parse error: Invalid JSON"), http.outgoing);
    }
    const response = await this.#answer(requestOf(http, address), caller, body);
    await relay(response, http.outgoing, { streaming: body === undefined || Array.isArray(body) });
  }

  async close(): Promise<void> {
    this.#unwatch?.();
    await Promise.all([this.#handler.close(), ...Array.from(this.#sessions.values(), ({ server }) => server.close())]);
  }

  async #answer(request: Request, { actor, role }: Caller, parsedBody: unknown): Promise<Response> {
    const { behest, runningJobs, url } = this;
    const wanted = new URL(request.url).searchParams.get("profile");
    const profile = wanted === null ? undefined : await this.#profile(wanted);
    const mcp = { behest, runningJobs, name: actor.name, role, profile, url } as McpContext;
    const id = request.headers.get("mcp-session-id");
    if (id !== null) return (await this.#find(id, mcp)?.handleRequest(request, { parsedBody })) ?? unknownSession();
    if (isInitializeRequest(parsedBody)) return (await this.#begin(mcp)).handleRequest(request, { parsedBody });
    const authInfo = { token: "", clientId: actor.name, scopes: [role], extra: { mcp } };
    return this.#handler.fetch(request, { parsedBody, authInfo });
  }

  async #profile(name: string): Promise<Profile> {
    const profile = this.#profiles.get(name) ?? (await openProfile(this.behest, name));
    this.#profiles.set(name, profile);
    this.#unwatch ??= watchCatalog(this.behest, () => this.#announce());
    return profile;
  }

  /** Finds a session, provided that the same caller began it, and marks it as the most recently used. */
  #find(id: string, { name, role }: McpContext): Transport | undefined {
    const session = this.#sessions.get(id);
    if (session?.mcp.name !== name || session.mcp.role !== role) return undefined;
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    return session.transport;
  }

  async #begin(mcp: McpContext): Promise<Transport> {
    const id = randomUUID();
    const server = createServer(mcp);
    const transport: Transport = new Transport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => void this.#sessions.set(id, { mcp, server, transport }),
    });
    server.onclose = () => void this.#sessions.delete(id);
    if (this.#sessions.size >= MOST_SESSIONS) await this.#sessions.values().next().value?.server.close();
    await server.connect(transport);
    return transport;
  }

  #announce(): void {
    this.#handler.notify.toolsChanged();
    for (const { mcp, server } of this.#sessions.values())
      if (mcp.profile) server.sendToolListChanged().catch(() => {});
  }
}
