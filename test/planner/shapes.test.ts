import { expect, test } from "vitest";
import { showType } from "../../src/expression/types.ts";
import { shapeOf } from "../../src/planner/shapes.ts";

test.each([
  [[{ id: 1, "Unit price": 2 }], '{ id: number, "Unit price": number }[]'],
  [{ sha256: "a", address_line1: "b", n: 1 }, "{ sha256: string, address_line1: string, n: number }"],
  [{ "ann@shop.test": 1, total: "x" }, "object"],
  [{ "Ann Lee": "admin" }, "Record<string, string>"],
  [{ Ann: 1, Bob: 2 }, "Record<string, number>"],
  [{ ann: { age: 1 }, bob: { age: 2 } }, "Record<string, { age: number }>"],
  [{ "ORD-7": true }, "Record<string, boolean>"],
  [[{ "2027-01-02": 1 }], "Record<string, number>[]"],
  [[{ ann: 1 }, { bob: 2 }], "Record<string, number>[]"],
  [{ "src/a.ts": [1] }, "Record<string, number[]>"],
])("the shape of %j has fields, and no keys that are data", (value, shown) => {
  expect(showType(shapeOf([value]))).toBe(shown);
});
