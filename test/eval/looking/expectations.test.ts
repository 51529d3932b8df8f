import { expect, test } from "vitest";
import { names, namesInOrder, number, numberForEach } from "./expectations.ts";

const EXPECTATIONS = {
  total: number(1234.5),
  names: names(["Ann", "T-1"], ["Ann", "Anna", "Bob", "T-1", "T-12"]),
  order: namesInOrder(["Bob", "Ann"], ["Ann", "Bob", "Cy"]),
  pairs: numberForEach({ Ann: 3, Bob: 12.5 }),
};

test.each([
  ["total", "1234.50", true],
  ["total", "Total: 1.234,50 EUR", true],
  ["total", "$1,234.499", true],
  ["total", "1234", false],
  ["total", "-1234.5", false],
  ["total", "1 7 1234.5 90", false],
  ["names", '["T-1", "Ann"]', true],
  ["names", "Anna T-1", false],
  ["names", "Ann T-12", false],
  ["names", "Ann T-1 Bob", false],
  ["order", "Bob\nAnn", true],
  ["order", "Ann\nBob", false],
  ["pairs", "who,n\nBob,12.5\nAnn,3", true],
  ["pairs", "  3 Ann\n12.5 Bob", true],
  ["pairs", '{ "Ann": 3, "Bob": 12.5 }', true],
  ["pairs", "Ann 12.5\nBob 3", false],
  ["pairs", "Ann 3", false],
])("%s, given %j: %s", (name, output, passes) => {
  expect(EXPECTATIONS[name].passes({ status: "ran", output })).toBe(passes);
});
