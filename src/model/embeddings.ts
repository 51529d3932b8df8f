import { BehestError } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { openClient, retryWhileBusy } from "./client.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { ModelFailure } from "./failures.ts";

/** A model that refuses a text as short as this has some other fault. */
const SHORTEST_CUT = 100;

/**
 * A vector of length 1 for each text, in order. Some servers refuse a whole batch for one text that has too many
 * tokens, so that text is found by halving the batch, and then cut.
 */
export async function embed(
  home: Home,
  endpoint: ModelEndpoint,
  texts: string[],
  timeout: number,
): Promise<Float32Array[]> {
  try {
    return await embedAtOnce(home, endpoint, texts, timeout);
  } catch (error) {
    if (!(error instanceof ModelFailure && error.kind === "overflow")) throw error;
    const again = (part: string[]) => embed(home, endpoint, part, timeout);
    const middle = texts.length >> 1;
    if (middle > 0) return [...(await again(texts.slice(0, middle))), ...(await again(texts.slice(middle)))];
    const characters = [...texts.join("")];
    if (characters.length <= SHORTEST_CUT) throw error;
    return again([characters.slice(0, characters.length >> 1).join("")]);
  }
}

async function embedAtOnce(
  home: Home,
  endpoint: ModelEndpoint,
  texts: string[],
  timeout: number,
): Promise<Float32Array[]> {
  // The SDK would ask for base64, and reads the floats of a server that ignores this as zeros.
  const request = { model: endpoint.name, input: texts, encoding_format: "float" as const };
  const client = openClient(home, endpoint);
  const create = () => client.embeddings.create(request, { timeout });
  const { data } = await retryWhileBusy(endpoint, { longestWaitMs: timeout }, create);
  const items = Array.isArray(data) ? data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)) : [];
  const vectors = items.map(({ embedding }) => {
    const length = Array.isArray(embedding) ? Math.hypot(...embedding) : 0;
    return length > 0 ? Float32Array.from(embedding, (value) => value / length) : new Float32Array();
  });
  const isValid = (vector: Float32Array) => vector.length > 0 && vector.length === vectors[0]?.length;
  if (vectors.length === texts.length && vectors.every(isValid)) return vectors;
  throw new BehestError("integration_error", "The reply does not hold one vector for each text.", {
    suggestion: "Check that `model.embeddings` names an embedding model.",
  });
}
