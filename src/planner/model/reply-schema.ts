// The schema that an endpoint decodes against. It has to suit every provider at once:
//
// - OpenAI's strict mode has no optional fields, free-form maps or root unions. So the union sits under `answer`, and
//   whatever may be left out is a list of names and values.
// - Azure takes no constraints but `enum`, and Gemini no large schema. So the checker judges the values.
// - Anthropic takes few fields that are unions.
//
// A small model fills in whatever the schema makes it open, so `for_each` and its like are on a wrapper that it need
// never start.

import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import { listOf, TEXT } from "../../expression/variants.ts";
import type { Capability } from "../../plan/capability.ts";
import type { Input } from "../../plan/inputs.ts";
import { DRAFTED_OPTIONS } from "../../plan/step.ts";
import { isEssential } from "./signature.ts";

const MOST_PROPERTIES = 100;
const MOST_ARGUMENT_NAMES = 200;

/** What a wrapper can set. `until` has three parts. */
const CONTROLS = [...DRAFTED_OPTIONS, "until", "every", "within", "handler"];

const ref = (name: string): Schema => ({ $ref: `#/$defs/${name}` });
export const choice = (names: string[]): Schema =>
  names.length > 0 ? { type: "string", enum: [...new Set(names)] } : TEXT;
export const record = (properties: Record<string, Schema>): Schema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** Every value is a text, which parse-reply.ts reads by its input's type. So it can always be an expression. */
const pairs = (name: Schema): Schema => listOf(record({ name, value: TEXT }));

/** A capability, with the inputs that the prompt shows of it. */
export interface Offer {
  capability: Capability;
  inputs: [string, Input][];
}

/** A step that can only call this capability, and must give what it requires. */
function exactStep({ capability, inputs }: Offer): Schema {
  const required = inputs.filter(([, input]) => isEssential(input)).map(([name]) => [name, TEXT]);
  const optional = inputs.filter(([, input]) => !isEssential(input)).map(([name]) => name);
  const options = optional.length > 0 ? { options: pairs(choice(optional)) } : undefined;
  return record({ use: choice([capability.id]), with: record(Object.fromEntries(required)), ...options, id: TEXT });
}

/** A step for any of these capabilities, with all its arguments as pairs. */
function sharedStep(offers: Offer[]): Schema {
  const names = [...new Set(offers.flatMap(({ inputs }) => inputs.map(([name]) => name)))];
  const name = names.length <= MOST_ARGUMENT_NAMES && names.join().length < 1500 ? choice(names) : TEXT;
  return record({ use: choice(offers.map(({ capability }) => capability.id)), with: pairs(name), id: TEXT });
}

const propertiesIn = (schema: unknown): number =>
  typeof schema === "object" && schema !== null
    ? Object.entries(schema).reduce(
        (sum, [key, part]) => sum + (key === "required" && Array.isArray(part) ? part.length : propertiesIn(part)),
        0,
      )
    : 0;

/** The best offers get a step each, as far as `bytes` allows, and the rest share one. */
export function replySchema(offers: Offer[], mayAskForMore: boolean, bytes: number): Schema {
  const wrapper = record({ controls: pairs(choice(CONTROLS)), do: ref("step") });
  const plan = { uses: listOf(TEXT), steps: ref("steps") };
  const asksForMore: Record<string, Schema>[] = [
    { inspect: listOf(TEXT) },
    { search: TEXT },
    { look: listOf(TEXT) },
    { samples: listOf(TEXT) },
  ];
  const answers: Record<string, Schema>[] = [
    plan,
    { schedule: TEXT, ...plan },
    { question: TEXT },
    { refusal: TEXT },
    ...(mayAskForMore ? asksForMore : []),
  ];
  const callsNothing = ["value", "wait", "approve"].map((kind) => record({ [kind]: TEXT, id: TEXT }));
  const build = (exact: number): Schema => {
    const rest = offers.slice(exact);
    const calls = [...offers.slice(0, exact).map(exactStep), ...(rest.length > 0 ? [sharedStep(rest)] : [])];
    return {
      ...record({ answer: { anyOf: answers.map(record) } }),
      $defs: { steps: listOf({ anyOf: [ref("step"), wrapper] }), step: { anyOf: [...calls, ...callsNothing] } },
    };
  };
  const fits = (schema: Schema) =>
    Buffer.byteLength(toJson(schema)) <= bytes && propertiesIn(schema) <= MOST_PROPERTIES;
  let exact = 0;
  while (exact < offers.length && fits(build(exact + 1))) exact++;
  return build(exact);
}
