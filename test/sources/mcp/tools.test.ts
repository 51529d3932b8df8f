import { expect, test } from "vitest";
import { checkArguments } from "../../../src/plan/arguments.ts";
import { toCapabilities } from "../../../src/sources/mcp/tools.ts";

test("a pattern that JavaScript cannot read is left to the server, and others are checked", () => {
  const properties = { python: { type: "string", pattern: "(?P<n>\\d+)" }, plain: { type: "string", pattern: "^a" } };
  const { inputs } = toCapabilities([{ name: "t", inputSchema: { properties } }], {}, false).capabilities.t;
  expect(checkArguments(inputs, { python: "1", plain: "b" })).toMatchObject([{ place: "plain" }]);
});

test("an exclusive bound in draft 4's form is checked", () => {
  const properties = { n: { type: "number", minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false } };
  const { inputs } = toCapabilities([{ name: "t", inputSchema: { properties } }], {}, false).capabilities.t;
  expect([0, 0.5, 1].map((n) => checkArguments(inputs, { n }).length)).toEqual([1, 0, 0]);
});

test("a time with no zone is left to the server, as Python's tools take one", () => {
  const properties = { at: { anyOf: [{ type: "string", format: "date-time" }, { type: "null" }] } };
  const { inputs } = toCapabilities([{ name: "t", inputSchema: { properties } }], {}, false).capabilities.t;
  expect(checkArguments(inputs, { at: "2026-03-01T09:30:00" })).toEqual([]);
  expect(inputs.at.anyOf[0].description).toBe("(date-time)");
});
