import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { parseJson, toJson } from "../../core/value.ts";
import { readText, writePrivate } from "../../home/files.ts";
import type { Home } from "../../home/home.ts";

/** What is stored after signing in to a server. */
export interface Login {
  redirect_url: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  verifier?: string;
}

export interface LoginStore {
  read(): Login;
  write(login: Login): void;
}

/** A login is filed under its server's address, so that its tokens are never sent to another server. */
export function loginFile(home: Home, url: string) {
  const file = home.file("oauth", `${createHash("sha256").update(url).digest("hex").slice(0, 32)}.json`);
  return {
    exists: () => existsSync(file),
    // Read at each use, because another job may have spent the refresh token meanwhile.
    read: () => parseJson<Login>(readText(file)),
    write: (login: Login) => writePrivate(file, toJson(login, 2)),
    remove: () => rmSync(file, { force: true }),
  };
}

/** The SDK's view of a login. It refreshes tokens, and opens no browser. */
export function oauthProvider(store: LoginStore): OAuthClientProvider {
  const change = (fields: Partial<Login>) => store.write({ ...store.read(), ...fields });
  const redirectUrl = store.read().redirect_url;
  return {
    redirectUrl,
    clientMetadata: {
      client_name: "behest",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    clientInformation: () => store.read().client,
    saveClientInformation: (client) => change({ client }),
    tokens: () => store.read().tokens,
    saveTokens: (tokens) => change({ tokens }),
    discoveryState: () => store.read().discovery,
    saveDiscoveryState: (discovery) => change({ discovery }),
    codeVerifier: () => store.read().verifier ?? "",
    saveCodeVerifier: (verifier) => change({ verifier }),
    redirectToAuthorization: () => {},
  };
}
