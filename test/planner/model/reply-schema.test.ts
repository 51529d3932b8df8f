import { describe, expect, test } from "vitest";
import { shop } from "../shop.ts";

const partsOf = (schema) => (typeof schema === "object" ? [schema, ...Object.values(schema).flatMap(partsOf)] : []);
const objectsIn = (schema) => partsOf(schema).filter(({ type }) => type === "object");
const fieldsIn = (schema) => objectsIn(schema).flatMap(({ properties }) => Object.values(properties));
const enumsIn = (schema) => partsOf(schema).flatMap((part) => (Array.isArray(part.enum) ? part.enum : []));
const resolved = (root, part) => (part.$ref ? root.$defs[part.$ref.split("/").at(-1)] : part);

/** How many objects deep the schema goes. It would not end if the schema referred to itself. */
function depthOf(root, written = root) {
  const { properties = {}, items = [], anyOf = [], type } = resolved(root, written);
  const inner = [...Object.values(properties), items, anyOf].flat();
  return Number(type === "object") + Math.max(0, ...inner.map((part) => depthOf(root, part)));
}

const OPENAI = "https://platform.openai.com/docs/guides/structured-outputs";
const AZURE = "https://learn.microsoft.com/azure/ai-foundry/openai/how-to/structured-outputs";
const ANTHROPIC = "https://platform.claude.com/docs/en/build-with-claude/structured-outputs";

const KEYWORDS = ["type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$ref", "$defs"];
const keywordsIn = (schema) => [
  ...Object.keys(schema),
  ...[schema.properties ?? {}, schema.$defs ?? {}, schema.anyOf ?? [], schema.items ? [schema.items] : []]
    .flatMap(Object.values)
    .flatMap(keywordsIn),
];

/** Each provider's documented limit, as a count that may not be exceeded, with its source. */
const LIMITS = [
  ["unions at the root", (schema) => Number(schema.type !== "object"), 0, OPENAI],
  [
    "open objects",
    (schema) => objectsIn(schema).filter((each) => each.additionalProperties !== false).length,
    0,
    OPENAI,
  ],
  [
    "optional fields",
    (schema) => fieldsIn(schema).length - objectsIn(schema).flatMap((each) => each.required).length,
    0,
    OPENAI,
  ],
  ["enum values", (schema) => enumsIn(schema).length, 1000, OPENAI],
  ["characters in enums", (schema) => enumsIn(schema).join("").length, 15_000, OPENAI],
  ["fields", (schema) => fieldsIn(schema).length, 100, AZURE],
  ["levels", depthOf, 5, AZURE],
  ["constraints", (schema) => keywordsIn(schema).filter((keyword) => !KEYWORDS.includes(keyword)).length, 0, AZURE],
  [
    "fields that are unions",
    (schema) => fieldsIn(schema).filter((field) => resolved(schema, field).anyOf).length,
    16,
    ANTHROPIC,
  ],
];

describe.each(["list and refund orders", "commit the logs and search the files", "list parcels", "xyzzy"])(
  "for %j",
  (request) => {
    test("the schema is within every provider's limits", async () => {
      const { behest, writeHome } = await shop();
      const capabilities = Object.fromEntries(
        Array.from({ length: 60 }, (_, at) => {
          const inputs = Array.from({ length: 30 }, (_, n) => [
            `input_${at}_${n}`,
            { type: "integer", optional: n > 2 },
          ]);
          return [
            `list${at}`,
            { description: "List parcels", inputs: Object.fromEntries(inputs), exec: { argv: ["true"] } },
          ];
        }),
      );
      writeHome("capabilities/depot.json", JSON.stringify({ namespace: "depot", capabilities }));
      const { schema } = await behest.planner.prompt(request);
      for (const [what, count, most, source] of LIMITS)
        expect(count(schema), `${what}: ${source}`).toBeLessThanOrEqual(most);
    });
  },
);
