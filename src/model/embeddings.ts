import { BehestError } from "../core/errors.ts";
import { openClient } from "./client.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { explainFailure } from "./failures.ts";

/** A vector of length 1 for each text, in order. */
export async function embed(endpoint: ModelEndpoint, texts: string[], timeout: number): Promise<Float32Array[]> {
  // The SDK would ask for base64, and reads the floats of a server that ignores this as zeros.
  const request = { model: endpoint.name, input: texts, encoding_format: "float" as const };
  // The SDK's timeout ends with the headers, so the signal covers a body that stalls.
  const { data } = await openClient(endpoint)
    .embeddings.create(request, { timeout, signal: AbortSignal.timeout(2 * timeout) })
    .catch((error) => {
      throw explainFailure(error, endpoint);
    });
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
