// The output schema of an imported tool often leaves fields out. So a plan may read a field that it lacks, with a doubt.

import type { Schema } from "../core/schema.ts";
import { mapValues } from "../core/value.ts";
import { isSchema } from "../expression/variants.ts";
import type { Capability } from "./capability.ts";

const HOLDS_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
const HOLDS_NAMED_SCHEMAS = ["properties", "$defs", "definitions"];

/** The same type, but each object in it may have more fields than it lists. */
export function withAnyOtherFields(schema: Schema): Schema {
  const open = (part: unknown): unknown =>
    Array.isArray(part) ? part.map(open) : isSchema(part) ? withAnyOtherFields(part) : part;
  const opened: Schema = mapValues(schema, (part, keyword) => {
    if (HOLDS_NAMED_SCHEMAS.includes(keyword) && isSchema(part)) return mapValues(part, open);
    return HOLDS_SCHEMAS.includes(keyword) ? open(part) : part;
  });
  return opened.properties && !opened.additionalProperties ? { ...opened, additionalProperties: true } : opened;
}

export const hasImportedOutput = ({ origin, output }: Capability): boolean =>
  origin.source !== undefined && output !== undefined;

const openedOutputs = new WeakMap<Capability, Schema>();

/** The type that the checker holds a plan to, for what a call gives. */
export function trustedOutput(capability: Capability): Schema {
  const { output = {} } = capability;
  if (!hasImportedOutput(capability)) return output;
  const opened = openedOutputs.get(capability) ?? withAnyOtherFields(output);
  openedOutputs.set(capability, opened);
  return opened;
}
