import fc from "fast-check";
import { expect, test } from "vitest";
import { coerceFields, coerceText, isBrokenJson } from "../../src/core/coerce.ts";

const text = { type: "string" };
const texts = { type: "array", items: text };
const either = (...type) => ({ type });

test.each([
  ['{"a":1,"b":2}', either("array", "object"), { a: 1, b: 2 }],
  ['{"a":1}', { type: "array" }, [{ a: 1 }]],
  ['{"a":1}', { type: "array", items: { type: "object" } }, [{ a: 1 }]],
  ['{"a":1}', texts, ['{"a":1}']],
  ['{"a":1}', either("object", "string"), { a: 1 }],
  [' {"a":1}', { anyOf: [text, { type: "object" }] }, { a: 1 }],
  [' ["a"]', either("array", "string"), ["a"]],
  ['{"a":1}', text, '{"a":1}'],
  ["null", either("string", "null"), null],
  ["null", either("integer", "null"), null],
  ["null", { anyOf: [texts, { type: "null" }] }, null],
  ["null", { enum: ["a", null] }, null],
  ["null", text, "null"],
  ["null", texts, ["null"]],
  ['"null"', either("string", "null"), "null"],
  ['"quoted"', either("string", "null"), '"quoted"'],
  ['"5"', text, '"5"'],
  ["8080", either("integer", "string"), 8080],
  ['"8080"', either("integer", "string"), "8080"],
  ["1.10", either("number", "string"), "1.10"],
  ["1.5", either("integer", "string"), "1.5"],
  ["1e5", {}, "1e5"],
  ["false", { anyOf: [text, { type: "boolean" }] }, false],
  ["false", either("string", "boolean"), "false"],
  ["2", { enum: ["1", "2", 3] }, "2"],
  ["3", { enum: ["1", "2", 3] }, 3],
  ["1,2", { anyOf: [{ type: "array", items: { type: "integer" } }, { type: "null" }] }, [1, 2]],
  ["a,b", { type: "array", items: { enum: ["a", "b"] } }, ["a", "b"]],
  ["a,b", { type: "array", items: { enum: ["a,b", "c"] } }, ["a,b"]],
  ["a,b", texts, ["a,b"]],
  ["[WIP] Fix it", texts, ["[WIP] Fix it"]],
  ["[id].tsx", texts, ["[id].tsx"]],
  ["{a,b}.txt", { type: "array" }, ["{a,b}.txt"]],
  ["9007199254740993", { type: "integer" }, 9007199254740993n],
])("%s for %j is read as its type", (given, schema, value) => {
  expect(coerceText(given, schema)).toEqual(value);
  expect(isBrokenJson(given, schema)).toBe(false);
});

test.each([
  ['["a","b"', texts],
  ['["a" "b"]', texts],
  ["['a','b']", texts],
  ["[a, b]", texts],
  ["[1,2,]", { type: "array" }],
  ["[1,2]]", { type: "array" }],
  ['{"a":1', { type: "array" }],
  ['{"a":1}\n{"a":2}', { type: "array" }],
  ["{a: 1}", either("object", "string")],
  ['[{"a":1}', {}],
])("%s for %j is broken JSON, and becomes no list", (given, schema) => {
  expect(isBrokenJson(given, schema)).toBe(true);
  expect(coerceText(given, schema)).toBe(given);
});

test("any list comes through as JSON, and none that is cut short does", () => {
  const lists = fc.array(fc.oneof(fc.string(), fc.integer(), fc.record({ a: fc.string() })));
  const property = fc.property(lists, fc.nat(), (list, cut) => {
    const json = JSON.stringify(list);
    expect(coerceText(json, { type: "array" })).toEqual(list);
    expect(isBrokenJson(json.slice(0, 1 + (cut % (json.length - 1))), { type: "array" })).toBe(true);
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
});

test("a text in a request's JSON stays text where its field takes text", () => {
  const schemas = { due: either("string", "null"), id: either("string", "integer"), count: { type: "integer" } };
  expect(coerceFields({ due: "null", id: "5", count: "5" }, schemas)).toEqual({ due: "null", id: "5", count: 5 });
});

test("a number that would lose digits is refused", () => {
  expect(() => coerceText("12345678901234567.89", { type: "number" })).toThrow("would become 12345678901234568");
  fc.assert(
    fc.property(fc.double({ min: 1e-9, max: 1e15, noNaN: true }), (value) => {
      expect(coerceText(String(value), { type: "number" })).toBe(value);
    }),
    { seed: 1 },
  );
});
