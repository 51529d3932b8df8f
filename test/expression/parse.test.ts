import { expect, test } from "vitest";
import { render } from "../../src/expression/template.ts";

test.each(["(", "[", "!", "1+", "`${", "x=>", "1?", "new ", "({a:", "x=>{"])(
  "%s, repeated, is refused before the stack is full",
  (opening) => {
    expect(() => render(`\${{ ${opening.repeat(30_000)}1 }}`, {})).toThrow("more than 300 levels of nesting");
  },
);

test("a regular expression's groups count as nesting", () => {
  expect(() => render(`\${{ /${"(".repeat(30_000)}/.test("") }}`, {})).toThrow("levels of nesting");
});

test("nesting within the limit is read", () => {
  expect(render(`\${{ ${"1+(".repeat(290)}1${")".repeat(290)} }}`, {})).toBe(291);
});
