import { expect, test } from "vitest";
import { shortType } from "../../../src/planner/model/short-type.ts";
import { termsOf } from "../../../src/search/terms.ts";

const TEXT = { type: "string" };
const object = (properties, more) => ({ type: "object", properties, ...more });
const settings = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`allow_setting_${at}`, TEXT]));
const repository = object({
  ...settings,
  id: TEXT,
  name: TEXT,
  owner: object({ ...settings, login: TEXT }),
  stars_count: TEXT,
});

test("a type that fits is whole", () => {
  expect(shortType({ type: "array", items: object({ a: TEXT, b: { type: ["number", "null"] } }) }, 100)).toBe(
    "{ a: string, b: number | null }[]",
  );
});

test("the fields that identify a record stay, however little room there is", () => {
  expect(shortType({ type: "array", items: repository }, 0)).toBe("{ id: string, name: string, … }[]");
});

test("the fields that the request is about come next, also inside a wrapper", () => {
  const page = object({ ...settings, results: { type: "array", items: repository } });
  const shown = shortType(page, 120, new Set(termsOf("whose owner has the most stars?")));
  expect(shown).toMatch(
    /results: \{ id: string, name: string, owner: \{ login: string, … \}, stars_count: string, … \}\[\]/,
  );
});

test("an input keeps its required fields, and every value of an enum", () => {
  const choices = Array.from({ length: 30 }, (_, at) => `c${at}`);
  const input = object({ ...settings, zone: { type: "string", enum: choices } }, { required: ["zone"] });
  expect(shortType(input, 0, new Set(), true)).toBe(`{ zone: "${choices.join('" | "')}", … }`);
});

test("a schema that refers to itself comes to an end", () => {
  const node = object(Object.fromEntries(Object.keys(settings).map((name) => [name, { $ref: "#/$defs/node" }])));
  expect(shortType({ $ref: "#/$defs/node", $defs: { node } }, 200).length).toBeLessThan(250);
});
