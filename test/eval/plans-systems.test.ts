import { expect, test } from "vitest";
import { mendBrackets } from "./plans-systems.ts";

test.each([
  ['{"a": [{"b": "]}"}]}', "nothing wrong"],
  ['{"a": [{"b": "]}"}}]}', "a brace too many"],
  ['{"a": [{"b": "]}"}}}', "a bracket missing"],
  ['Here: {"a": [{"b": "]}"}]} It uses {a}.', "prose around it"],
])("mends %s, with %s", (text) => {
  expect(JSON.parse(mendBrackets(text))).toEqual({ a: [{ b: "]}" }] });
});
