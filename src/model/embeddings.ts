import { BehestError } from "../core/errors.ts";
import type { Home } from "../home/home.ts";
import { openClient, retryWhileBusy } from "./client.ts";
import type { ModelEndpoint } from "./endpoint.ts";

/** A vector of length 1 for each text, in order. */
export async function embed(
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
