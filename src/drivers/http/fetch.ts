// The standard `fetch`, over behest's own client. The libraries for the model, MCP and S3 are given this one, so that
// proxies, certificates and timeouts are the same for them as for a step's own request.

import { Readable } from "node:stream";
import type { Variables } from "./proxy.ts";
import { send } from "./send.ts";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const HAS_NO_BODY = [204, 205, 304];

const PIECE_BYTES = 2 ** 20;

/** A blob may be a large file, so it is read in pieces as it is sent. `Blob.stream` would read ahead without limit. */
function streamOf(blob: Blob): Readable {
  async function* pieces() {
    for (let start = 0; start < blob.size; start += PIECE_BYTES) {
      yield Buffer.from(await blob.slice(start, start + PIECE_BYTES).arrayBuffer());
    }
  }
  return Readable.from(pieces(), { objectMode: false });
}

const bytesOf = async (request: Request) => (request.body ? new Uint8Array(await request.arrayBuffer()) : undefined);

export function fetchFor(home: Variables): Fetch {
  return async (input, init) => {
    const given = new Request(input, init);
    const blob = init?.body instanceof Blob ? init.body : undefined;
    if (blob) given.headers.set("content-length", String(blob.size));
    const request = {
      method: given.method,
      url: new URL(given.url),
      headers: Object.fromEntries(given.headers),
      body: blob ? () => streamOf(blob) : await bytesOf(given),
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
