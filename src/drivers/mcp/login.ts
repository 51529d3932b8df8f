import { randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { auth, extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { BehestError, messageOf } from "../../core/errors.ts";
import type { Home } from "../../home/home.ts";
import { type Fetch, fetchFor } from "../http/fetch.ts";
import { type Login, loginFile, oauthProvider } from "./credentials.ts";

const SIGN_IN_TIMEOUT_MS = 5 * 60_000;

export interface LoginOptions {
  /** Shows the user the address at which to sign in. */
  onUrl(url: string): unknown;
  /** The loopback port that the browser is sent back to. By default it is any free port. */
  port?: number;
  scope?: string;
  /** For an authorisation server that does not register clients by itself. */
  clientId?: string;
  clientSecret?: string;
}

/** The authorisation-code flow with PKCE. An earlier login stays until this one has succeeded. */
export async function signInWithOAuth(home: Home, serverUrl: string, options: LoginOptions): Promise<void> {
  const signal = AbortSignal.timeout(SIGN_IN_TIMEOUT_MS);
  const fetchFn: Fetch = (url, init) => fetchFor(home)(url, { ...init, signal });
  const listener = createServer();
  try {
    await once(listener.listen(options.port ?? 0, "127.0.0.1"), "listening");
    let login: Login = {
      redirect_url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`,
      client: options.clientId ? { client_id: options.clientId, client_secret: options.clientSecret } : undefined,
    };
    const state = randomUUID();
    let address = "";
    const provider = {
      ...oauthProvider({ read: () => login, write: (changed) => (login = changed) }),
      state: () => state,
      redirectToAuthorization(url: URL) {
        // The server names this address, and it is handed to the system's opener.
        if (!/^https?:$/.test(url.protocol)) throw new Error(`its sign-in address is not a web page: ${url}`);
        address = url.href;
      },
    };
    const challenge = await fetchFn(serverUrl, { method: "POST" });
    await challenge.body?.cancel();
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
    const request = { serverUrl, resourceMetadataUrl, scope: options.scope ?? scope, fetchFn };

    await auth(provider, request);
    const [answer] = await Promise.all([callback(listener, state, signal), options.onUrl(address)]);
    const authorizationCode = answer.get("code");
    if (!authorizationCode) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "no code came");
    await auth(provider, { ...request, authorizationCode, iss: answer.get("iss") ?? undefined });
    loginFile(home, serverUrl).write({ ...login, verifier: undefined });
  } catch (error) {
    const reason = signal.aborted ? "no answer came in five minutes" : messageOf(error);
    throw new BehestError("integration_error", `Signing in failed: ${reason}`, {
      suggestion: "Try again. If the server does not register clients, register one and pass --client-id and --port.",
      cause: error,
    });
  } finally {
    listener.close().closeAllConnections();
  }
}

/** Waits for the browser to come back. A request without our `state` is somebody else's, and changes nothing. */
async function callback(listener: Server, state: string, signal: AbortSignal): Promise<URLSearchParams> {
  const requests = on(listener, "request", { signal }) as AsyncIterable<[IncomingMessage, ServerResponse]>;
  for await (const [request, response] of requests) {
    const answer = new URLSearchParams(request.url?.split("?")[1]);
    if (answer.get("state") === state) {
      response.setHeader("content-type", "text/plain").end("You can close this page and return to behest.\n");
      return answer;
    }
    response.writeHead(404).end();
  }
  throw new Error("the browser did not come back");
}
