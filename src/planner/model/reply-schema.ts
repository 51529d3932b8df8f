import type { Schema } from "../../core/schema.ts";
import { toJson } from "../../core/value.ts";
import { listOf, TEXT } from "../../expression/variants.ts";
import type { Capability } from "../../plan/capability.ts";
import { type Input, isRequired } from "../../plan/inputs.ts";
import { DRAFTED_OPTIONS } from "../../plan/step.ts";
import { namesAnId } from "./placeholders.ts";

// The schema that an endpoint decodes against. OpenAI's strict mode has no optional fields, free-form maps or root
// unions, so what is not given is null and the union sits under `answer`. Azure takes no constraints but `enum`, and
// Gemini no large schema, so the checker judges the values.
//
// A small model fills in whatever the schema makes it open. So a step is as near as can be to what it would write
// unconstrained, and `for_each` and its like are on a wrapper that it need never start.

const MOST_PROPERTIES = 100;

const ref = (name: string): Schema => ({ $ref: `#/$defs/${name}` });
const SCALARS: Schema[] = [TEXT, { type: "number" }, { type: "boolean" }];

const choice = (names: string[]): Schema => ({ type: "string", enum: [...new Set(names)] });
const record = (properties: Record<string, Schema>): Schema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** A capability, with the inputs that the prompt shows of it. */
export interface Offer {
  capability: Capability;
  inputs: [string, Input][];
}

/** Any other value is a text or an expression. Offered a list in place of an object, a small model writes `[]`. */
const isSimple = ({ type, items }: Schema): boolean =>
  [type]
    .flat()
    .some((each) =>
      each === "array" ? items?.type && items.type !== "object" : /^(number|integer|boolean)$/.test(`${each}`),
    );

/** An id has to be text. Where numbers are allowed too, a model that meant to write a reference makes up a number. */
const argument = ([name, input]: [string, Input]): [string, Schema] => [
  name,
  !isRequired(input) ? ref("option") : isSimple(input) && !namesAnId(name) ? ref("value") : TEXT,
];

const call = (offers: Offer[], args: Schema): Schema =>
  record({ use: choice(offers.map(({ capability }) => capability.id)), with: args, id: TEXT });

/** A step that can only call this capability, and must give what it requires. */
const exactStep = (offer: Offer): Schema => call([offer], record(Object.fromEntries(offer.inputs.map(argument))));

/** A step for any of these capabilities, with its arguments as pairs. */
function sharedStep(offers: Offer[]): Schema {
  const names = offers.flatMap(({ inputs }) => inputs.map(([name]) => name));
  return call(offers, names.length > 0 ? listOf(record({ name: choice(names), value: ref("option") })) : record({}));
}

const propertiesIn = (schema: unknown): number =>
  typeof schema === "object" && schema !== null
    ? Object.entries(schema).reduce(
        (sum, [key, part]) => sum + (key === "required" && Array.isArray(part) ? part.length : propertiesIn(part)),
        0,
      )
    : 0;

/** The best offers get a step each, as far as `bytes` allows, and the rest share one. */
export function replySchema(offers: Offer[], maySearch: boolean, bytes: number): Schema {
  const wrapper = record({
    ...Object.fromEntries(DRAFTED_OPTIONS.map((name) => [name, ref("option")])),
    do: ref("step"),
  });
  const uses = listOf(offers.length > 0 ? choice(offers.map(({ capability }) => capability.id)) : TEXT);
  const plan = record({ uses, steps: listOf({ anyOf: [ref("step"), wrapper] }) });
  const others = ["question", "refusal", ...(maySearch ? ["search"] : [])].map((name) => record({ [name]: TEXT }));
  const build = (exact: number): Schema => {
    const rest = offers.slice(exact);
    const calls = [...offers.slice(0, exact).map(exactStep), ...(rest.length > 0 ? [sharedStep(rest)] : [])];
    return {
      ...record({ answer: { anyOf: [plan, ...others] } }),
      $defs: {
        step: { anyOf: [...calls, record({ value: TEXT, id: TEXT })] },
        value: { anyOf: [...SCALARS, listOf({ anyOf: SCALARS })] },
        option: { anyOf: [ref("value"), { type: "null" }] },
      },
    };
  };
  const fits = (schema: Schema) =>
    Buffer.byteLength(toJson(schema)) <= bytes && propertiesIn(schema) <= MOST_PROPERTIES;
  let exact = 0;
  while (exact < offers.length && fits(build(exact + 1))) exact++;
  return build(exact);
}
