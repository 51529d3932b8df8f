import { randomUUID } from "node:crypto";
import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { type Fields, isFields, mapValues, type Value } from "../../core/value.ts";
import type { McpServer } from "../../plan/capability.ts";
import { type Fetch, fetchFor } from "../http/fetch.ts";
import type { Session } from "../session.ts";
import { loginFile, oauthProvider } from "./credentials.ts";

// The SDK writes requests with JSON.stringify, which refuses bigints. They pass through it as marked text.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

function mark(value: Value): Value {
  if (typeof value === "bigint") return `${MARK}${value}`;
  return Array.isArray(value) ? value.map(mark) : isFields(value) ? mapValues(value, mark) : value;
}

export const markBigIntegers = (args: Fields): Fields => mapValues(args, mark);

const withBigIntegers = (init?: RequestInit) =>
  typeof init?.body === "string" ? { ...init, body: init.body.replace(MARKED, "$1") } : init;

/** A server at an address. The SDK follows redirects only within its origin, so the headers stay there. */
export function remoteTransport(session: Session, url: string, { headers, transport }: McpServer): Transport {
  const send: Fetch = (address, init) => fetchFor(session.home)(address, withBigIntegers(init));
  const options = { requestInit: { headers }, fetch: send, authProvider: storedLogin(session, url) };
  return new (transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport)(new URL(url), options);
}

function storedLogin({ home, secrets }: Session, url: string) {
  const file = loginFile(home, url);
  if (!file.exists()) return undefined;
  const read = () => {
    const login = file.read();
    secrets.add("access_token", login.tokens?.access_token ?? "");
    secrets.add("refresh_token", login.tokens?.refresh_token ?? "");
    return login;
  };
  return oauthProvider({ read, write: file.write });
}
