import { addAbortListener } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  Client,
  StreamableHTTPClientTransport,
  type Transport,
  UnsupportedProtocolVersionError,
} from "@modelcontextprotocol/client";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import manifest from "../../../package.json" with { type: "json" };
import { BehestError } from "../../core/errors.ts";
import type { Fields } from "../../core/value.ts";
import { expandPath } from "../../home/paths.ts";
import type { McpServer } from "../../plan/capability.ts";
import type { Session } from "../session.ts";
import { statusOf, toFailure } from "./failure.ts";
import { remoteTransport } from "./remote.ts";
import { ProcessTransport } from "./stdio.ts";

/** Long enough for `npx` to fetch a server on first use. */
const START_TIMEOUT_MS = 120_000;

/** One server for the length of a job. It connects on first use, and again if the server has gone. */
export class Connection {
  /** The server's definition, with its secrets filled in. */
  readonly server: McpServer;
  readonly #session: Session;
  readonly #name: string;
  readonly #closing = new AbortController();
  readonly #transports: Transport[] = [];
  #client?: Promise<Client>;

  constructor(session: Session, name: string, server: McpServer) {
    this.#session = session;
    this.#name = name;
    this.server = session.secrets.render(server as Fields) as McpServer;
  }

  async request<T>(signal: AbortSignal, send: (client: Client) => Promise<T>, resent = false): Promise<T> {
    this.#client ??= this.#connect(this.server);
    const connecting = this.#client;
    let client: Client | undefined;
    try {
      client = await unlessAborted(connecting, signal);
      return await send(client);
    } catch (error) {
      signal.throwIfAborted();
      // A server that has forgotten our session did not run the request, so it is safe to send again.
      const forgotten = client?.transport?.sessionId !== undefined && statusOf(error) === 404;
      if ((forgotten || !client?.transport) && this.#client === connecting) this.#client = undefined;
      if (forgotten && !resent) return this.request(signal, send, true);
      const transport = this.#transports.at(-1);
      throw toFailure(error, {
        name: this.#name,
        sent: client !== undefined,
        stderr: transport instanceof ProcessTransport ? transport.stderr : undefined,
        hasKey: Object.keys(this.server.headers ?? {}).some((header) => /^authorization$/i.test(header)),
      });
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#transports.map(end));
  }

  /** Tries the 2025 handshake first. If the server refuses it, tries the newer protocol or the older SSE transport. */
  async #connect(server: McpServer): Promise<Client> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    const { protocol } = server;
    const fixedMode = protocol ? { pin: protocol } : "legacy";
    const client = new Client(
      { name: "behest", version: manifest.version },
      {
        versionNegotiation: { mode: protocol === "auto" ? "auto" : fixedMode },
        inputRequired: { autoFulfill: false },
        jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
        logger: {},
      },
    );
    const transport = this.#transportFor(server);
    this.#transports.push(transport);
    try {
      await client.connect(transport, { signal, timeout: START_TIMEOUT_MS });
    } catch (error) {
      await transport.close();
      if (!protocol && isNewerProtocol(error)) return this.#connect({ ...server, protocol: "auto" });
      if (server.transport || ![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      return this.#connect({ ...server, transport: "sse" }).catch((second) => {
        throw statusOf(second) === 401 ? second : error;
      });
    }
    client.onclose = () => {
      if (transport === this.#transports.at(-1)) this.#client = undefined;
    };
    return client;
  }

  #transportFor(server: McpServer): Transport {
    const session = this.#session;
    if (server.url) {
      session.guard.host(server.url);
      return remoteTransport(session, server.url, server);
    }
    const { command = "", args = [] } = server;
    session.guard.program(command);
    const cwd = expandPath(server.cwd ?? ".", session.cwd);
    if (!existsSync(cwd)) {
      throw new BehestError("config_error", `The MCP server ${this.#name} runs in ${cwd}, which does not exist.`, {
        suggestion: "Add the server again from a folder that does.",
      });
    }
    return new ProcessTransport({ command, args, cwd, env: session.environment(server.env ?? {}) });
  }
}

/** Over HTTP, the protocol's error arrives as the body of a 400. */
const isNewerProtocol = (error: unknown): boolean =>
  error instanceof UnsupportedProtocolVersionError ||
  (statusOf(error) === 400 && /unsupported protocol version/i.test(String(error)));

async function end(transport: Transport): Promise<void> {
  if (transport instanceof StreamableHTTPClientTransport) {
    // Ending the session frees the server's memory. The job does not depend on it, so it waits only a second.
    await Promise.race([transport.terminateSession().catch(() => {}), sleep(1000, undefined, { ref: false })]);
  }
  await transport.close();
}

/** A step that times out stops waiting, but the server goes on starting, because other steps may be waiting for it too. */
function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
