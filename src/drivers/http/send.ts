// Sends an HTTP request and follows its redirects. Every request of behest's own goes through here, except those of MCP.

import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Only these headers follow a redirect to another origin. Any other may be a credential, whatever its name. */
const HARMLESS_HEADERS = ["accept", "accept-language", "user-agent", "range"];

export interface Request {
  method: string;
  url: URL;
  /** With lower-case names. */
  headers: Record<string, string>;
  /** A stream is opened anew for each redirect. */
  body?: Uint8Array | (() => Readable);
}

export interface HttpReply {
  status: number;
  statusText: string;
  headers: Record<string, string>;
  /** After any redirects. */
  url: URL;
  body: Readable;
}

export interface SendOptions {
  signal?: AbortSignal;
  /** Sees each address before it is called, with the one that led there, and throws to refuse it. */
  check?(url: URL, from?: URL): void;
  /** Gives the body's bytes as they were sent. A server may label a `.tar.gz` file as a compressed reply. */
  keepsCompression?: boolean;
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
export async function send(first: Request, { signal, check, keepsCompression }: SendOptions = {}): Promise<HttpReply> {
  check?.(first.url);
  let request = first;
  let reply = await exchange(request, signal);
  try {
    for (let hops = 0; REDIRECTS.includes(reply.status) && reply.headers.location; hops++) {
      reply.body.destroy();
      if (hops === MAX_REDIRECTS) {
        throw new CallFailure(`${first.url.host} redirects in a loop.`, { suggestion: "Check the URL." });
      }
      const url = parseUrl(reply.headers.location, request.url);
      check?.(url, request.url);
      const becomesGet =
        reply.status === 303 ? request.method !== "HEAD" : reply.status < 303 && request.method === "POST";
      if (becomesGet) request = asGet(request, reply);
      request = follow(request, url);
      reply = await exchange(request, signal);
    }
    return keepsCompression ? reply : { ...reply, body: await decompressed(reply, request.method) };
  } catch (error) {
    // After "see other" the first request has been carried out, whatever became of the second.
    throw request.method === first.method ? error : Object.assign(error as Error, { outcomeUnknown: true });
  }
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

/** One request and its reply. It uses Node's own client, because `fetch` buffers a streamed body and cannot tell whether a request left the machine. */
async function exchange({ method, url, headers, body }: Request, signal?: AbortSignal): Promise<HttpReply> {
  const isSecure = url.protocol === "https:";
  const { request } = isSecure ? await import("node:https") : await import("node:http");
  // A write gets a new connection. A reused one may turn out to be closed, which would leave its outcome unknown.
  const agent = method === "GET" || method === "HEAD" ? undefined : false;
  let isSent = false;
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { method, headers: { "user-agent": "behest", ...headers }, agent, signal }, resolve);
    outgoing.on("error", reject).on("socket", (socket) => {
      if (outgoing.reusedSocket) isSent = true;
      else socket.once(isSecure ? "secureConnect" : "connect", () => (isSent = true));
    });
    if (typeof body === "function") pipeline(body(), outgoing, () => {});
    else outgoing.end(body);
  }).catch((error) => {
    throw connectionFailure(url, error, isSent);
  });
  const fields = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  const { statusCode: status = 0, statusMessage: statusText = "" } = incoming;
  return { status, statusText, headers: Object.fromEntries(fields), url, body: incoming };
}

async function decompressed({ status, headers, body }: HttpReply, method: string): Promise<Readable> {
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "";
  const isEmpty = method === "HEAD" || status === 204 || status === 304 || headers["content-length"] === "0";
  if (isEmpty || !["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return body;
  const { createBrotliDecompress, createUnzip } = await import("node:zlib");
  return pipeline(body, encoding === "br" ? createBrotliDecompress() : createUnzip(), () => {});
}

export function connectionFailure(url: URL, error: unknown, isSent: boolean): BehestError {
  if (error instanceof BehestError) return error;
  const { code = "" } = error as NodeJS.ErrnoException;
  const reason = messageOf(error) || code;
  if (code.startsWith("ERR_INVALID_")) {
    return new BehestError("validation_error", `Cannot send the request to ${url.host}: ${reason}.`, {
      suggestion: "A method or a header cannot hold line breaks or other special characters.",
    });
  }
  return new CallFailure(`${isSent ? "No complete answer came from" : "Cannot reach"} ${url.host}: ${reason}.`, {
    suggestion: "Check the address, the network, and that the server is up.",
    retryable: !/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code),
    outcomeUnknown: isSent,
  });
}
