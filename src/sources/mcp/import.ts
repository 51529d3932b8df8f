// Turns the tools of an MCP server into capabilities. tools.ts converts each tool, client-config.ts reads the server
// lists of other MCP clients, and extract-secrets.ts moves a server's credentials to `.env`.

import { type Client, ProtocolError } from "@modelcontextprotocol/client";
import { z } from "zod";
import { toBehestError } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import { Connection } from "../../drivers/mcp/connection.ts";
import { Session } from "../../drivers/session.ts";
import type { McpServer } from "../../plan/capability.ts";
import type { Importer } from "../source.ts";
import { toCapabilities } from "./tools.ts";

const MAX_PAGES = 1000;
const IMPORT_TIMEOUT_MS = 180_000;

/** An MCP source's `options`. */
export interface McpOptions {
  server: McpServer;
  trust?: boolean;
  timeout?: string;
}

/** Lists a server's tools once, so that search and planning never start it. */
export const importSource: Importer = async ({ name, options }, home) => {
  const { server, trust = false, timeout = "10m" } = options as unknown as McpOptions;
  const session = new Session({ home, cwd: home.path, actor: { name: "import", surface: "library", agent: false } });
  const connection = new Connection(session, name, server);
  const signal = AbortSignal.timeout(IMPORT_TIMEOUT_MS);
  try {
    const { tools, about } = await connection.request(signal, async (client) => ({
      tools: await listTools(client, signal),
      about: client.getServerVersion(),
    }));
    const { capabilities, skipped } = toCapabilities(session.secrets.mask(tools) as unknown[], server, trust);
    const description = about?.description ?? `Tools of the MCP server ${about?.title ?? about?.name ?? name}`;
    return { manifests: [{ namespace: name, description, timeout, capabilities }], skipped };
  } catch (error) {
    const failure = toBehestError(error, "integration_error");
    throw Object.assign(failure, { message: session.secrets.redact(failure.message) });
  } finally {
    await connection.close();
    await session.close();
  }
};

/** Looser than the SDK's own shape, by which one malformed tool fails the whole list. */
const pageShape = z.object({ tools: z.array(z.custom<Value>()), nextCursor: z.string().nullish() });

async function listTools(client: Client, signal: AbortSignal): Promise<Value[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const tools: Value[] = [];
  const seen = new Set<string | undefined>();
  let cursor: string | undefined;
  // A missing cursor ends the list, and so does one that repeats.
  while (!seen.has(cursor)) {
    seen.add(cursor);
    if (seen.size > MAX_PAGES) throw new Error(`its list of tools has more than ${MAX_PAGES} pages`);
    try {
      const page = await client.request({ method: "tools/list", params: { cursor } }, pageShape, { signal });
      tools.push(...page.tools);
      cursor = page.nextCursor ?? undefined;
    } catch (error) {
      // The protocol makes "" a cursor like any other, but older servers mean it as the end and then refuse it.
      if (cursor !== "" || !(error instanceof ProtocolError)) throw error;
    }
  }
  return tools;
}
