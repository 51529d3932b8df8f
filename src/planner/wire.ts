import type { Schema } from "../expression/schema.ts";
import { toJson } from "../expression/value.ts";
import { type Capability, type Input, isRequired } from "../plan/capability.ts";

// The schema that an endpoint decodes against. OpenAI's strict mode has no optional fields, free-form maps or root
// unions, so optional arguments travel as name and value pairs and the union sits under `answer`. Azure takes no
// constraints but `enum`, and Gemini no large schema, so the checker judges the values. `use` comes before `id`:
// a small model spends its first choice on whichever comes first, and avoids repeating it.

/** The fields of a step that travel among its options. The mark keeps them apart from arguments of the same name. */
export const CONTROLS = ["@for_each", "@if", "@needs", "@on_error", "@retry", "@timeout"];

const MOST_PROPERTIES = 100;
const TEXT: Schema = { type: "string" };
const VALUE: Schema = { $ref: "#/$defs/value" };

const record = (properties: Record<string, Schema>): Schema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const choice = (names: string[]): Schema => ({ type: "string", enum: [...new Set(names)] });
const options = (names: string[]): Schema => ({
  type: "array",
  items: record({ name: choice([...names, ...CONTROLS]), value: VALUE }),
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

/** A step that can only call this capability, and must give what it requires. */
function exactStep({ capability, inputs }: Offer): Schema {
  const required = inputs.filter(([, input]) => isRequired(input));
  return record({
    use: choice([capability.id]),
    id: TEXT,
    with: record(Object.fromEntries(required.map(([name, input]) => [name, isSimple(input) ? VALUE : TEXT]))),
    options: options(inputs.filter(([, input]) => !isRequired(input)).map(([name]) => name)),
  });
}

/** A step for any of these capabilities, with all its arguments as options. */
const sharedStep = (offers: Offer[]): Schema =>
  record({
    use: choice(offers.map(({ capability }) => capability.id)),
    id: TEXT,
    options: options(offers.flatMap(({ inputs }) => inputs.map(([name]) => name))),
  });

const propertiesIn = (schema: unknown): number =>
  typeof schema === "object" && schema !== null
    ? Object.entries(schema).reduce(
        (sum, [key, part]) => sum + (key === "required" && Array.isArray(part) ? part.length : propertiesIn(part)),
        0,
      )
    : 0;

/** The best offers get a step each, as far as `bytes` allows, and the rest share one. */
export function wireSchema(offers: Offer[], maySearch: boolean, bytes: number): Schema {
  const build = (exact: number): Schema => {
    const rest = offers.slice(exact);
    const calls = [...offers.slice(0, exact).map(exactStep), ...(rest.length > 0 ? [sharedStep(rest)] : [])];
    const steps: Schema = { type: "array", items: { anyOf: [...calls, record({ id: TEXT, value: TEXT })] } };
    const others = ["question", "refusal", ...(maySearch ? ["search"] : [])].map((name) => record({ [name]: TEXT }));
    const scalars: Schema[] = [TEXT, { type: "number" }, { type: "boolean" }];
    return {
      ...record({ answer: { anyOf: [record({ steps }), ...others] } }),
      $defs: { value: { anyOf: [...scalars, { type: "array", items: { anyOf: scalars } }] } },
    };
  };
  let schema = build(0);
  for (let exact = 1; exact <= offers.length; exact++) {
    const larger = build(exact);
    if (toJson(larger).length > bytes || propertiesIn(larger) > MOST_PROPERTIES) break;
    schema = larger;
  }
  return schema;
}
