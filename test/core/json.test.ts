import fc from "fast-check";
import { expect, test } from "vitest";
import { mapParts, mapValues, parseJson, toJson } from "../../src/core/value.ts";

test.each([
  '{"2":"b","1":"a","x":{"10":1,"9":2}}',
  "[1e400,-1e400,1e-400,12345678901234567.89,9007199254740993,1.0,1.50,1E5,-0]",
  '{"a":"1.0, \\"2\\": 1.0","b\\\\":1.0,"__proto__":{"2":1.0,"1":[]}}',
])("%s is written as it was read", (text) => expect(toJson(parseJson(text))).toBe(text));

test("the values are plain, and the last of a repeated key counts", () => {
  const value = parseJson('{"2":1.50,"1":9007199254740993,"a":1.0,"a":2,"b":{"c":1.0},"b":3}');
  expect(structuredClone(value)).toStrictEqual({ 1: 9007199254740993n, 2: 1.5, a: 2, b: 3 });
  expect(toJson(value)).toBe('{"2":1.50,"1":9007199254740993,"a":2,"b":3}');
});

test("a copy keeps the spelling of what it does not change", () => {
  const change = (part) => (part === 2 ? 3 : part);
  expect(toJson(mapValues(parseJson('{"2":1.0,"1":2.0}'), change))).toBe('{"2":1.0,"1":3}');
  expect(toJson(mapParts(parseJson("[1.0,2.0]"), change))).toBe("[1.0,3]");
});

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/),
    fc.oneof(fc.string(), fc.constantFrom(null, true)).map((value) => JSON.stringify(value)),
    fc.array(tie("json"), { maxLength: 4 }).map((items) => `[${items}]`),
    fc
      .uniqueArray(fc.tuple(fc.oneof(fc.nat(20).map(String), fc.string()), tie("json")), {
        selector: ([name]) => name,
        maxLength: 4,
      })
      .map((fields) => `{${fields.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`),
  ),
}));

test("any JSON comes back unchanged, also by way of indented JSON", () => {
  const unchanged = fc.property(json, (text) => {
    expect(toJson(parseJson(toJson(parseJson(`[${text}]`), 2)))).toBe(`[${text}]`);
  });
  fc.assert(unchanged, { seed: 13, numRuns: 1000 });
});

test("the exact writer lays values out as the native one does", () => {
  const agree = fc.property(fc.jsonValue(), fc.nat(4), (value, indent) => {
    expect(toJson([value, 1n], indent)).toBe(JSON.stringify([value, 1], null, indent));
  });
  fc.assert(agree, { seed: 13 });
});
