import { buffer } from "node:stream/consumers";
import { type APIError, OpenAI } from "openai";
import { BehestError } from "../core/errors.ts";
import { isFields } from "../core/value.ts";
import { send } from "../drivers/http/send.ts";
import type { ModelEndpoint } from "./endpoint.ts";

class Client extends OpenAI {
  /** The SDK keeps only `body.error`. Gemini wraps that in an array, and vLLM leaves the wrapper out. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(status, isFields(first) && first.error ? first : { error: first }, text, headers);
  }
}

/**
 * The SDK uses this in place of Node's `fetch`, which is slow to start and gives up on a local model after five
 * minutes whatever the timeout. It reads the whole body, so that the timeout covers that too.
 */
async function fetchWhole(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const headers = Object.fromEntries(new Headers(init.headers));
  const request = {
    method: init.method ?? "GET",
    url: new URL(String(url)),
    headers,
    body: Buffer.from(String(init.body)),
  };
  try {
    const reply = await send(request, { signal: init.signal ?? undefined });
    return new Response(await buffer(reply.body), reply);
  } catch (error) {
    // The SDK knows a timeout by the signal's own error.
    throw init.signal?.reason ?? error;
  }
}

/** A client that takes nothing from the environment by itself, and never retries. */
export function openClient({ base_url, api_key, api_key_env }: ModelEndpoint): OpenAI {
  if (!URL.canParse(base_url) || !/^https?:/i.test(base_url)) {
    throw new BehestError("config_error", `The model's address, ${base_url}, is not an http or https URL.`, {
      suggestion: "Write it in full, such as http://localhost:11434/v1, or run `behest config model`.",
    });
  }
  if (api_key_env && !api_key) {
    throw new BehestError("config_error", `${base_url} needs a key, and ${api_key_env} is not set.`, {
      suggestion: `Set ${api_key_env} in the environment or in the home's .env, or run \`behest config model\`.`,
    });
  }
  const url = new URL(base_url);
  return new Client({
    baseURL: url.origin + url.pathname,
    // Azure's older addresses carry `?api-version=`.
    defaultQuery: Object.fromEntries(url.searchParams),
    // The SDK insists on a key, even for a server that wants none.
    apiKey: api_key ?? "none",
    defaultHeaders: api_key && url.hostname.endsWith(".azure.com") ? { "api-key": api_key } : {},
    adminAPIKey: null,
    organization: null,
    project: null,
    logLevel: "off",
    maxRetries: 0,
    fetch: fetchWhole,
  });
}
