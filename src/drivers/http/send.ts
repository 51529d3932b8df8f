// Sends an HTTP request and follows its redirects. Every request of behest's own goes through here.

import { pipeline, type Readable } from "node:stream";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError } from "../../core/errors.ts";
import { exchange, type HttpReply, type Request } from "./exchange.ts";
import type { Variables } from "./proxy.ts";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Only these headers follow a redirect to another origin. Any other may be a credential, whatever its name. */
const HARMLESS_HEADERS = ["accept", "accept-language", "user-agent", "range"];

export interface SendOptions {
  /** Its variables name the proxy. */
  home: Variables;
  signal?: AbortSignal;
  /** Sees each address before it is called, with the one that led there, and throws to refuse it. */
  check?(url: URL, from?: URL): void;
  /** Gives the body's bytes as they were sent. A server may label a `.tar.gz` file as a compressed reply. */
  keepsCompression?: boolean;
  followsRedirects?: boolean;
}

export function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new BehestError("validation_error", `${JSON.stringify(text)} is not an HTTP address.`, {
    suggestion: "Give a URL that starts with https:// or http://.",
  });
}

/** The same request for an address that a server named. Credentials stay with their origin. */
export function follow(request: Request, url: URL): Request {
  if (url.origin === request.url.origin) return { ...request, url };
  if (request.body) {
    throw new CallFailure(`${request.url.origin} asked for the request's body to be sent on to ${url.origin}.`, {
      suggestion: "If that address is right, call it directly.",
    });
  }
  const headers = Object.entries(request.headers).filter(([name]) => HARMLESS_HEADERS.includes(name));
  return { ...request, url, headers: Object.fromEntries(headers) };
}

/** Sends a request and follows its redirects. The caller reads or destroys the reply's body. */
export async function send(first: Request, options: SendOptions): Promise<HttpReply> {
  const { home, signal, check, keepsCompression, followsRedirects = true } = options;
  check?.(first.url);
  let request = first;
  let { reply, cookies } = await exchange(request, home, signal);
  try {
    for (let hops = 0; followsRedirects && REDIRECTS.includes(reply.status) && reply.headers.location; hops++) {
      reply.body.destroy();
      if (hops === MAX_REDIRECTS) {
        throw new CallFailure(`${first.url.host} redirects in a loop.`, { suggestion: "Check the URL." });
      }
      const url = parseUrl(reply.headers.location, request.url);
      check?.(url, request.url);
      const becomesGet =
        reply.status === 303 ? request.method !== "HEAD" : reply.status < 303 && request.method === "POST";
      if (becomesGet) request = asGet(request, reply);
      request = follow(withCookies(request, cookies), url);
      ({ reply, cookies } = await exchange(request, home, signal));
    }
    return keepsCompression ? reply : { ...reply, body: await decompressed(reply, request.method) };
  } catch (error) {
    // After "see other" the first request has been carried out, whatever became of the second.
    throw request.method === first.method ? error : Object.assign(error as Error, { outcomeUnknown: true });
  }
}

/** A sign-in often sets a cookie and redirects. `follow` keeps the cookie from any other origin. */
function withCookies(request: Request, setCookies: string[]): Request {
  if (setCookies.length === 0) return request;
  const pairs = [...(request.headers.cookie?.split(/; */) ?? []), ...setCookies.map((line) => line.replace(/;.*/, ""))];
  const byName = new Map(pairs.map((pair) => [pair.split("=", 1)[0], pair]));
  return { ...request, headers: { ...request.headers, cookie: [...byName.values()].join("; ") } };
}

function asGet(request: Request, { status, headers: { location = "" } }: HttpReply): Request {
  if (status === 301) {
    // A browser would drop the body and GET the new address, and a write that never happened would look done.
    throw new CallFailure(`${request.url.host} has moved this endpoint to ${location}.`, {
      suggestion: "Call that address.",
    });
  }
  const headers = Object.entries(request.headers).filter(([name]) => !name.startsWith("content-"));
  return { method: "GET", url: request.url, headers: Object.fromEntries(headers) };
}

async function decompressed({ status, headers, body }: HttpReply, method: string): Promise<Readable> {
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "";
  const isEmpty = method === "HEAD" || status === 204 || status === 304 || headers["content-length"] === "0";
  if (isEmpty || !["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return body;
  const { createBrotliDecompress, createUnzip } = await import("node:zlib");
  return pipeline(body, encoding === "br" ? createBrotliDecompress() : createUnzip(), () => {});
}
