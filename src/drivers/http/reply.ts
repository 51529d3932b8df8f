// Turns an HTTP reply into a value, or into a failure that says what to do.

import type { Readable } from "node:stream";
import { MIMEType } from "node:util";
import { CallFailure } from "../../core/call-failure.ts";
import type { ErrorDetails } from "../../core/errors.ts";
import type { Value } from "../../core/value.ts";
import { references } from "../../expression/template.ts";
import { decoderForCharset } from "../../home/encoding.ts";
import type { Http, Parser } from "../../plan/capability.ts";
import type { Call } from "../driver.ts";
import { connectionFailure, type HttpReply, type Request } from "./exchange.ts";
import { retryAfterMs } from "./retry-after.ts";
import { send } from "./send.ts";
import { signInAdvice } from "./sign-in.ts";

const ERROR_BYTES = 64 * 1024;

export interface ReplyPage extends Omit<HttpReply, "body"> {
  result: Value;
}

/** Refuses an address that the policy forbids, or that would carry a secret to another origin. */
export function checkAddress({ session }: Call, url: URL, from?: URL): void {
  session.guard.host(url);
  const rest = url.pathname + url.search;
  if (!from || from.origin === url.origin || session.secrets.redact(rest) === rest) return;
  throw new CallFailure(`${from.origin} pointed to ${url.origin} with a secret in the address.`, {
    suggestion: "If that address is right, call it directly.",
  });
}

/** Sends one request and parses its reply. The status decides success, and an empty body is null. */
export async function fetchPage(
  request: Request,
  http: Pick<Http, "parse" | "ok_codes">,
  call: Call,
): Promise<ReplyPage> {
  const { body, ...reply } = await send(request, {
    home: call.session.home,
    signal: call.signal,
    check: (url, from) => checkAddress(call, url, from),
    keepsCompression: http.parse === "binary" && !request.headers["accept-encoding"],
  });
  const { status, headers } = reply;
  const isOk = http.ok_codes === "any" || (status >= 200 && status < 300) || http.ok_codes?.includes(status);
  if (!isOk) throw failure(request, reply, await excerpt(body), call);
  try {
    const type = headers["content-type"];
    const parser = http.parse ?? parserFor(type);
    const result = await call.session.blobs.collect(parser === "binary" ? body : asUtf8(body, type), parser);
    return { ...reply, result: result === "" && !http.parse ? null : result };
  } catch (error) {
    throw connectionFailure(reply.url, error, true);
  }
}

function parserFor(type = ""): Parser {
  if (/ndjson|jsonl/i.test(type)) return "jsonl";
  return type === "" || /[/+]json\b/i.test(type) ? "auto" : "verbatim";
}

/** Decodes a reply by the charset that its content type names. */
function asUtf8(body: Readable, type = ""): AsyncIterable<Uint8Array | string> {
  const isText = /^text\/|[/+](json|xml|x-ndjson|yaml)\b/i.test(type);
  const namesOtherCharset = /charset=(?!"?(utf-?8|binary))/i.test(type);
  if (!isText || !namesOtherCharset) return body;
  return decoded(body, new MIMEType(type).params.get("charset") ?? "utf-8");
}

async function* decoded(body: Readable, charset: string): AsyncGenerator<string> {
  const decode = await decoderForCharset(charset, "The reply");
  for await (const chunk of body) yield decode(chunk);
  yield decode();
}

async function excerpt(body: Readable): Promise<string> {
  let text = "";
  try {
    for await (const chunk of body.setEncoding("utf8")) {
      text += chunk;
      if (text.length > ERROR_BYTES) break;
    }
  } catch {
    // The status is enough to report the failure, even if its body breaks off.
  }
  return text;
}

const ADVICE: Record<number, string> = {
  401: "Check the secret that this call signs in with.",
  403: "Check that the credentials are set, and allow this.",
  404: "Check the address, and the names and ids in the call.",
  429: "Wait, or set `limits.rate` in the manifest.",
};

function advice(status: number, { capability, session: { home } }: Call): ErrorDetails {
  const secrets = references((capability.http ?? null) as Value).flatMap(
    ([root, name]) => (root === "secrets" && name) || [],
  );
  if ((status === 401 || status === 403) && secrets.length > 0 && !secrets.some((name) => home.variable(name))) {
    return { suggestion: `To sign in, ${signInAdvice(home, secrets)}`, needsSignIn: true };
  }
  if (status === 401 && secrets.length === 0) {
    return { suggestion: "The server wants a key or a token. Check that the call sends one, such as in a header." };
  }
  const general = status >= 500 ? "The fault is the server's: try again later." : "Check the call's arguments.";
  return { suggestion: ADVICE[status] ?? general };
}

function failure(
  { method, url }: Request,
  { status, statusText, headers }: Omit<HttpReply, "body">,
  body: string,
  call: Call,
): CallFailure {
  const reason = call.session.secrets.redact(body).replace(/\s+/g, " ").trim().slice(0, 1000);
  const waitMs = retryAfterMs(headers["retry-after"]);
  return new CallFailure(
    `${method} ${url.origin}${url.pathname} answered ${status} ${statusText}${reason ? `: ${reason}` : "."}`,
    {
      ...advice(status, call),
      // GitHub answers a client that calls too fast with 403 and `Retry-After`.
      retryable: status === 408 || status === 429 || status >= 500 || (status === 403 && waitMs !== undefined),
      retryAfterMs: waitMs,
      // A gateway gave up waiting, and the server behind it may have gone on.
      outcomeUnknown: status === 504,
    },
  );
}
