import type { Embeddings, Endpoint } from "../home/config.ts";
import type { Home } from "../home/home.ts";

export const OPENAI = "https://api.openai.com/v1";

/** What is sent when no model is named, which suits a server that has only one. */
export const UNNAMED = "default";

export interface ModelEndpoint {
  base_url: string;
  name: string;
  api_key?: string;
  /** The variable that should hold the key, when it needs one. */
  api_key_env?: string;
}

type EndpointAddress = Omit<ModelEndpoint, "name">;

const trimmed = (url: string | undefined) => url?.trim().replace(/\/$/, "");

const OPENAI_KEY = "OPENAI_API_KEY";
const AT_OPENAI = /^https:\/\/(\w+\.)?api\.openai\.com(\/|$)/i;

/** One command looks its endpoint up several times, and should warn only once. */
const warnedAddresses = new WeakMap<Home, Set<string>>();

function withholdKey(home: Home, base_url: string): EndpointAddress {
  const addresses = warnedAddresses.get(home) ?? new Set();
  if (!addresses.has(base_url)) {
    home.notify(
      `${OPENAI_KEY} goes only to OPENAI_BASE_URL or to OpenAI, so no key is sent to ${base_url}. ` +
        "Put that address's key in another variable, and name it in `api_key_env`.",
    );
  }
  warnedAddresses.set(home, addresses.add(base_url));
  return { base_url };
}

/** A key is tied to its address, so that a key for one provider never reaches another. */
function withKey(home: Home, base_url: string, named?: string): EndpointAddress {
  const atOpenAI = AT_OPENAI.test(base_url);
  const ownsKey = atOpenAI || base_url === trimmed(home.variable("OPENAI_BASE_URL"));
  if (named === OPENAI_KEY && !ownsKey) return withholdKey(home, base_url);
  const api_key_env = named ?? (atOpenAI ? OPENAI_KEY : undefined);
  const variable = api_key_env ?? (ownsKey && OPENAI_KEY);
  return { base_url, api_key_env, api_key: variable ? home.variable(variable)?.trim() : undefined };
}

function address(home: Home): EndpointAddress {
  const { base_url, api_key_env }: Endpoint = home.config.model ?? {};
  const inFile = trimmed(base_url) ?? OPENAI;
  const chosen = trimmed(home.variable("OPENAI_BASE_URL")) ?? inFile;
  return withKey(home, chosen, chosen === inFile ? api_key_env : undefined);
}

/** The chat model, if one is set. An API key by itself does not set one. */
export function modelEndpoint(home: Home): ModelEndpoint | undefined {
  const { base_url, name, embeddings } = home.config.model ?? {};
  const overridden = home.variable("OPENAI_BASE_URL") !== undefined;
  const named = overridden ? (home.variable("OPENAI_MODEL") ?? name) : (name ?? home.variable("OPENAI_MODEL"));
  const onlyEmbeds = typeof embeddings === "string";
  if (!named && (onlyEmbeds || !(overridden || base_url))) return undefined;
  return { ...address(home), name: named ?? UNNAMED };
}

export type EmbeddingsEndpoint = ModelEndpoint & Pick<Embeddings, "query_prefix" | "passage_prefix">;

export function embeddingsEndpoint(home: Home): EmbeddingsEndpoint | undefined {
  const embeddings = home.config.model?.embeddings;
  if (!embeddings) return undefined;
  const own: Embeddings = typeof embeddings === "string" ? { name: embeddings } : embeddings;
  const shared = address(home);
  const base_url = trimmed(own.base_url) ?? shared.base_url;
  const sharesKey = base_url === shared.base_url && !own.api_key_env;
  const { name = UNNAMED, query_prefix, passage_prefix } = own;
  return { ...(sharesKey ? shared : withKey(home, base_url, own.api_key_env)), name, query_prefix, passage_prefix };
}
