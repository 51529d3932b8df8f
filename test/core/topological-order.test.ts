import { expect, test } from "vitest";
import { topologicalOrder } from "../../src/core/topological-order.ts";

test("only what is needed earlier moves up", () => {
  const needs = { a: [], b: ["d"], c: [], d: ["a"] };
  expect(topologicalOrder(["a", "b", "c", "d"], (id) => needs[id])).toEqual(["a", "d", "b", "c"]);
});

test("a long chain that is written backwards does not overflow the stack", () => {
  const items = Array.from({ length: 50_000 }, (_, index) => index);
  expect(topologicalOrder(items.toReversed(), (index) => (index > 0 ? [index - 1] : []))).toEqual(items);
});
