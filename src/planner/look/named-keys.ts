// A shape leaves out keys that may be data, such as the names of services. One that the request says is no secret.

import type { Schema } from "../../core/schema.ts";
import { isFields, own, toJson, type Value } from "../../core/value.ts";
import { stem } from "../../search/terms.ts";
import type { Terms } from "../model/short-type.ts";

const MOST_NAMED = 6;

function* pathsIn(value: Value, shape: Schema, terms: Terms, path: string[]): Generator<string[]> {
  if (!isFields(value)) return;
  for (const [key, inner] of Object.entries(value)) {
    const shown = own(shape.properties, key);
    const { additionalProperties: others } = shape;
    const isNamed = !shown && terms.has(stem(key.toLowerCase()));
    if (isNamed) yield [...path, key];
    if (shown || isNamed)
      yield* pathsIn(inner, shown ?? (typeof others === "object" ? others : {}), terms, [...path, key]);
  }
}

/** Says where a document has keys that its shape hides, and that are words of the request. */
export function namedKeys(value: Value, shape: Schema, terms: Terms): string | undefined {
  const paths = [...pathsIn(value, shape, terms, [])].slice(0, MOST_NAMED);
  return paths.length > 0 ? `It has ${paths.map((path) => toJson(path.join("."))).join(", ")}.` : undefined;
}
