import { expect, test } from "vitest";
import { render } from "../../src/expression/template.ts";

test.each([
  ["2030-01-31T00:00:00+13:00", "<", "2030-01-30T12:00:00Z", true],
  ["2030-01-31T01:00+01:00", ">=", "2030-01-31T00:00:00.000Z", true],
  ["2030-01-31T01:00+01:00", ">", "2030-01-31T00:00:00.000Z", false],
  ["2030-01-31T00:00:00.000002Z", ">", "2030-01-31T00:00:00.000001Z", true],
  ["2030-01-31T00:00:00+13:00", ">", "2030-01-31", true],
])("time stamps are compared as moments: %s %s %s", (left, operator, right, result) => {
  expect(render(`\${{ left ${operator} right }}`, { left, right })).toBe(result);
});
