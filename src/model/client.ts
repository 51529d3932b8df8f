import { setTimeout as sleep } from "node:timers/promises";
import { type APIError, OpenAI } from "openai";
import { BehestError } from "../core/errors.ts";
import { isFields } from "../core/value.ts";
import { type Fetch, fetchFor } from "../drivers/http/fetch.ts";
import type { Home } from "../home/home.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { explainFailure } from "./failures.ts";

const RETRIES = 2;

class Client extends OpenAI {
  /** The SDK keeps only `body.error`. Gemini wraps that in an array, vLLM leaves it out, and Scaleway makes it a title. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const isWrapped = isFields(first) && first.error && !first.message;
    return super.makeStatusError(status, isWrapped ? first : { error: first }, text, headers);
  }
}

/** The SDK's timeout ends when `fetch` returns, so this one first reads the whole body. */
function fetchWhole(home: Home): Fetch {
  return async (url, init) => {
    const response = await fetchFor(home)(url, init);
    const body = await response.arrayBuffer().catch((error) => Promise.reject(init?.signal?.reason ?? error));
    return new Response(body, response);
  };
}

/** A client that takes nothing from the environment by itself, and never retries. */
export function openClient(home: Home, { base_url, api_key, api_key_env }: ModelEndpoint): OpenAI {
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
    fetch: fetchWhole(home),
  });
}

/** Makes a call, and again if the endpoint is busy and the wait is short enough. It throws a `ModelFailure`. */
export async function retryWhileBusy<T>(
  endpoint: ModelEndpoint,
  { signal, longestWaitMs }: { signal?: AbortSignal; longestWaitMs: number },
  call: () => Promise<T>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await call();
    } catch (error) {
      if (signal?.aborted) throw new BehestError("cancelled", "The call to the model was cancelled.");
      const failure = explainFailure(error, endpoint);
      const waitMs = failure.retryAfterMs ?? 250 * 2 ** retries * (1 + Math.random());
      if (failure.kind !== "busy" || retries === RETRIES || waitMs > longestWaitMs) throw failure;
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }
}
