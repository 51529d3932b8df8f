import { randomUUID } from "node:crypto";
import {
  createMcpHandler,
  isInitializeRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from "@modelcontextprotocol/server";
import type { Behest } from "../../behest.ts";
import type { Caller } from "../auth.ts";
import type { Runs } from "../runs.ts";
import { patternsOf, watchCatalog } from "./profile.ts";
import { createServer, type Setting } from "./server.ts";

/** Clients seldom end their sessions, so the one unused for longest makes room. Its client then starts anew. */
const MOST_SESSIONS = 1000;

interface Session {
  setting: Setting;
  server: Server;
  transport: Transport;
}

const unknownSession = () =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code: -32001, message: "Session not found" } }, { status: 404 });

/**
 * `/mcp`. A request of the 2026 revision stands alone. A client of the 2025 ones gets a session, without which it
 * could not cancel, be asked for approval, or hear of changes.
 */
export class McpEndpoint {
  readonly #sessions = new Map<string, Session>();
  readonly #handler = createMcpHandler(({ authInfo }) => createServer(authInfo?.extra?.setting as Setting));
  #unwatch: (() => void) | undefined;

  constructor(
    readonly behest: Behest,
    readonly runs: Runs,
    readonly url: string,
  ) {}

  async fetch(request: Request, { actor, role }: Caller, parsedBody: unknown): Promise<Response> {
    const { behest, runs, url } = this;
    const profile = new URL(request.url).searchParams.get("profile") ?? undefined;
    const setting = { behest, runs, name: actor.name, role, profile, url: () => url } as Setting;
    const id = request.headers.get("mcp-session-id");
    if (id !== null) return (await this.#find(id, setting)?.handleRequest(request, { parsedBody })) ?? unknownSession();
    if (profile !== undefined) {
      await behest.context.catalog.refresh();
      patternsOf(behest, profile);
      this.#unwatch ??= watchCatalog(behest, () => this.#announce());
    }
    if (isInitializeRequest(parsedBody)) return (await this.#begin(setting)).handleRequest(request, { parsedBody });
    const authInfo = { token: "", clientId: actor.name, scopes: [role], extra: { setting } };
    return this.#handler.fetch(request, { parsedBody, authInfo });
  }

  async close(): Promise<void> {
    this.#unwatch?.();
    await Promise.all([this.#handler.close(), ...Array.from(this.#sessions.values(), ({ server }) => server.close())]);
  }

  /** A session serves only the one who began it. */
  #find(id: string, { name, role }: Setting): Transport | undefined {
    const session = this.#sessions.get(id);
    if (session?.setting.name !== name || session.setting.role !== role) return undefined;
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    return session.transport;
  }

  async #begin(setting: Setting): Promise<Transport> {
    const id = randomUUID();
    const server = createServer(setting);
    const transport: Transport = new Transport({
      sessionIdGenerator: () => id,
      onsessioninitialized: () => void this.#sessions.set(id, { setting, server, transport }),
    });
    server.onclose = () => void this.#sessions.delete(id);
    if (this.#sessions.size >= MOST_SESSIONS) await this.#sessions.values().next().value?.server.close();
    await server.connect(transport);
    return transport;
  }

  #announce(): void {
    this.#handler.notify.toolsChanged();
    for (const { setting, server } of this.#sessions.values())
      if (setting.profile !== undefined) server.sendToolListChanged().catch(() => {});
  }
}
