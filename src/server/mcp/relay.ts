import type { ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { HttpBindings } from "@hono/node-server";

// Converts between Node's request and response and the web ones that the MCP SDK uses. Hono can do that too, but it
// wraps the body in a stream, waits on a timer and writes three times, which together take longer than a short call.

const SOLE_EVENT = /^event: message\ndata: ([^\n]*)\n\n$/;

/** A web request without the body. The SDK is given the parsed body separately. */
export function requestOf({ incoming, outgoing }: HttpBindings, url: string): Request {
  const gone = new AbortController();
  const request = new Request(url, { method: incoming.method, headers: incoming.headers as Record<string, string> });
  outgoing.once("close", () => outgoing.writableFinished || gone.abort());
  // A signal given to the constructor is followed through a weak reference, which is slow and may be collected.
  return Object.defineProperty(request, "signal", { value: gone.signal });
}

/** Unless `streaming`, a result with no message before it goes as plain JSON, which a client reads much sooner. */
export async function relay(response: Response, outgoing: ServerResponse, { streaming = false } = {}): Promise<void> {
  outgoing.statusCode = response.status;
  for (const [name, value] of response.headers) outgoing.setHeader(name, value);
  const reader = response.body?.getReader();
  if (!reader) return void outgoing.end();
  if (outgoing.destroyed) return reader.cancel();
  outgoing.once("close", () => outgoing.writableFinished || reader.cancel().catch(() => {}));
  if (streaming) outgoing.flushHeaders();

  const { value: first = new Uint8Array() } = await reader.read();
  const second = reader.read();
  if (!streaming && (await Promise.race([second, nextTurn()]))?.done) {
    const message = SOLE_EVENT.exec(new TextDecoder().decode(first))?.[1];
    if (message) outgoing.setHeader("Content-Type", "application/json");
    return void outgoing.end(message ?? first);
  }
  outgoing.write(first);
  for (let next = await second; !next.done; next = await reader.read()) outgoing.write(next.value);
  outgoing.end();
}
