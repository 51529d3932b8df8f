// Signs a call in with a user and password, or with a token from OAuth's client-credentials flow.

import { CallFailure } from "../../core/call-failure.ts";
import { isFields, toJson } from "../../core/value.ts";
import type { ClientCredentials, Http } from "../../plan/capability.ts";
import { encodeFields } from "../../plan/url.ts";
import type { Call } from "../driver.ts";
import { fetchPage } from "./reply.ts";
import { parseUrl } from "./send.ts";

/** A token is renewed this long before it runs out. */
const MARGIN_MS = 30_000;

interface AccessToken {
  header: string;
  expires: number;
}

const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** The `Authorization` header, unless the credentials are optional and not set. The calls of a job share one token. */
export async function authorizationFor(
  auth: NonNullable<Http["auth"]>,
  call: Call,
): Promise<{ authorization?: string }> {
  if ("basic" in auth) {
    const { user = "", password = "" } = auth.basic;
    return user || password ? { authorization: basic(user, password) } : {};
  }
  const client = auth.client_credentials;
  if (!client.client_id) return {};
  // A shared value cannot be replaced, so each renewal of the token is shared under the next number.
  for (let generation = 0; ; generation++) {
    let isNew = false;
    const token = await call.session.shared(`token ${generation} ${toJson(client)}`, () => {
      isNew = true;
      return requestToken(client, call);
    });
    if (isNew || token.expires > Date.now()) return { authorization: token.header };
  }
}

async function requestToken(
  { token_url, client_id, client_secret = "", scope }: ClientCredentials,
  call: Call,
): Promise<AccessToken> {
  const url = parseUrl(token_url);
  const post = (headers: Record<string, string>, fields: Record<string, string>) => {
    const body = Buffer.from(encodeFields({ grant_type: "client_credentials", scope: scope || null, ...fields }));
    const type = { accept: "application/json", "content-type": "application/x-www-form-urlencoded" };
    return fetchPage(
      { method: "POST", url, headers: { ...type, ...headers }, body },
      { parse: "auto", ok_codes: "any" },
      call,
    ).catch((error) => {
      // Only the request for a token failed. The call itself was not sent, so its outcome is known.
      throw Object.assign(error, { outcomeUnknown: false });
    });
  };
  // OAuth requires servers to take the client's credentials in the header, but some take them only in the body.
  let page = await post({ authorization: basic(encodeURIComponent(client_id), encodeURIComponent(client_secret)) }, {});
  if (page.status === 400 || page.status === 401) page = await post({}, { client_id, client_secret });

  const { access_token: token, expires_in: seconds, error } = isFields(page.result) ? page.result : ({} as never);
  if (typeof token !== "string") {
    throw new CallFailure(`${url.host} gave no access token: ${page.status}${error ? ` ${toJson(error)}` : ""}.`, {
      suggestion: "Check the client's id, secret and scope.",
      retryable: page.status >= 500 || page.status === 429,
    });
  }
  call.session.secrets.add("ACCESS_TOKEN", token);
  const lifetime = Number(seconds ?? Number.POSITIVE_INFINITY) * 1000;
  return { header: `Bearer ${token}`, expires: Date.now() + Math.max(lifetime / 2, lifetime - MARGIN_MS) };
}
