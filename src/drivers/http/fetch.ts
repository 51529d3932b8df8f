// The standard `fetch`, over behest's own client. The libraries for the model, MCP and S3 are given this one, so that
// proxies, certificates and timeouts are the same for them as for a step's own request.

import { Readable } from "node:stream";
import type { Variables } from "./proxy.ts";
import { send } from "./send.ts";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const HAS_NO_BODY = [204, 205, 304];

export function fetchFor(home: Variables): Fetch {
  return async (input, init) => {
    const given = new Request(input, init);
    const request = {
      method: given.method,
      url: new URL(given.url),
      headers: Object.fromEntries(given.headers),
      body: given.body ? new Uint8Array(await given.arrayBuffer()) : undefined,
    };
    // The request's own signal stops following the caller's once the request is collected as garbage.
    const signal = init?.signal ?? undefined;
    try {
      const { body, ...reply } = await send(request, { home, signal, followsRedirects: given.redirect === "follow" });
      if (!HAS_NO_BODY.includes(reply.status)) return new Response(Readable.toWeb(body) as ReadableStream, reply);
      body.resume();
      return new Response(null, reply);
    } catch (error) {
      // Callers know their own abort or timeout by the signal's reason.
      throw signal?.reason ?? error;
    }
  };
}
