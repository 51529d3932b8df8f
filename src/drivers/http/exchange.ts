// One HTTP request and its reply. This uses Node's own client and not `fetch`, which takes four times as long to start,
// buffers a streamed body, gives up after five minutes whatever the timeout, and cannot tell whether a request was sent.

import type { Agent, IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { CallFailure } from "../../core/call-failure.ts";
import { BehestError, messageOf } from "../../core/errors.ts";
import { agentThrough, proxyFor, type Variables } from "./proxy.ts";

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

/** The codes of a certificate that no known authority has signed. */
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;
const NETWORK_ERRORS: Record<string, string> = {
  ECONNREFUSED: "nothing is listening there",
  ENOTFOUND: "no host has that name",
  EAI_AGAIN: "its name could not be looked up",
};
const TLS_FAULT = /CERT|SSL|TLS|SIGNATURE|EPROTO/;

/** The connections that reads share, by protocol and proxy. */
const proxyPools = new Map<string, Promise<Agent>>();

/** A write gets a new connection. A reused one may turn out to be closed, which would leave its outcome unknown. */
function agentFor({ method, url }: Request, proxy: URL | undefined): Promise<Agent> | false | undefined {
  const isRead = method === "GET" || method === "HEAD";
  if (!proxy) return isRead ? undefined : false;
  if (!isRead) return agentThrough(proxy, url, false);
  const key = url.protocol + proxy.href;
  if (!proxyPools.has(key)) proxyPools.set(key, agentThrough(proxy, url, true));
  return proxyPools.get(key);
}

export async function exchange(request: Request, home: Variables, signal?: AbortSignal) {
  const { method, url, body } = request;
  const isSecure = url.protocol === "https:";
  const client = isSecure ? await import("node:https") : await import("node:http");
  const proxy = proxyFor(url, home);
  const options = { method, headers: { "user-agent": "behest", ...request.headers }, signal };
  const agent = await agentFor(request, proxy);
  let isSent = false;
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = client.request(url, { ...options, agent }, resolve).on("error", reject);
    outgoing.on("socket", (socket) => {
      const isConnected = outgoing.reusedSocket || (proxy && !isSecure);
      if (isConnected) isSent = true;
      else socket.once(isSecure ? "secureConnect" : "connect", () => (isSent = true));
    });
    outgoing.on("proxyConnect", ({ statusCode = 200 }) => {
      if (proxy && statusCode !== 200) reject(proxyRefusal(proxy, url, statusCode));
    });
    if (typeof body === "function") pipeline(body(), outgoing, () => {});
    else outgoing.end(body);
  }).catch((error) => {
    throw connectionFailure(url, error, isSent, proxy);
  });
  const { statusCode: status = 0, statusMessage: statusText = "" } = incoming;
  if (proxy && status === 407) {
    incoming.destroy();
    throw proxyRefusal(proxy, url, status);
  }
  const fields = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  const reply: HttpReply = { status, statusText, headers: Object.fromEntries(fields), url, body: incoming };
  return { reply, cookies: incoming.headers["set-cookie"] ?? [] };
}

function proxyRefusal(proxy: URL, url: URL, status: number): CallFailure {
  const signIn = `Put a user and password in the proxy's address, as in http://USER:PASSWORD@${proxy.host}.`;
  return new CallFailure(`The proxy ${proxy.host} answered ${status} when asked for ${url.host}.`, {
    suggestion: status === 407 ? signIn : `If ${url.hostname} needs no proxy, list it in NO_PROXY.`,
    retryable: status >= 500,
  });
}

export function connectionFailure(url: URL, error: unknown, isSent: boolean, proxy?: URL): BehestError {
  if (error instanceof BehestError) return error;
  const { code = "" } = error as NodeJS.ErrnoException;
  const reason = code in NETWORK_ERRORS ? `${NETWORK_ERRORS[code]} (${code})` : messageOf(error) || code;
  if (code.startsWith("ERR_INVALID_")) {
    return new BehestError("validation_error", `Cannot send the request to ${url.host}: ${reason}.`, {
      suggestion: "A method or a header cannot hold line breaks or other special characters.",
    });
  }
  const target = proxy ? `${url.host} through the proxy ${proxy.host}` : url.host;
  const check = `Check the address, ${proxy ? "the proxy" : "the network"}, and that the server is up.`;
  const trust =
    "If a private authority signed it, set NODE_EXTRA_CA_CERTS to the file of that authority's certificate.";
  return new CallFailure(`${isSent ? "No complete answer came from" : "Cannot reach"} ${target}: ${reason}.`, {
    suggestion: UNKNOWN_AUTHORITY.test(code) ? trust : check,
    retryable: !TLS_FAULT.test(code),
    outcomeUnknown: isSent,
  });
}
