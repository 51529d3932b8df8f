import fc from "fast-check";
import { expect, test } from "vitest";
import { render } from "../../src/expression/template.ts";
import { library } from "../support/library.ts";

const amounts = fc.integer({ min: -99_999, max: 99_999 }).map((cents) => cents / 100);
const words = fc.constantFrom("apple", "Item2", "item10", "Émile", "zoo", "");
const rowsOf = (cell) => fc.array(fc.record({ cell: fc.option(cell) }), { minLength: 1, maxLength: 8 });
const evaluate = (source, rows) => render(`\${{ ${source} }}`, { rows });
const OPTIONS = { seed: 12, numRuns: 25 };

test("a sum has no binary noise, and text sorts as in a dictionary", () => {
  expect(evaluate("[0.1, 0.2].sum()")).toBe(0.3);
  expect(evaluate("['item10', 'Item2', 'apple'].sortBy(x => x)")).toEqual(["apple", "Item2", "item10"]);
});

test("data.sort and sortBy agree", async () => {
  const { call } = await library();
  const agree = fc.asyncProperty(fc.oneof(rowsOf(amounts), rowsOf(words)), async (rows) => {
    const sorted = await call("data.sort", { rows, by: "cell", order: "descending" });
    expect(sorted).toEqual(evaluate("rows.sortBy('cell', 'desc')", rows));
  });
  await fc.assert(agree, OPTIONS);
});

test.each([
  ["sum", "sum"],
  ["average", "avg"],
  ["minimum", "min"],
  ["maximum", "max"],
])("data.total's %s and %s agree", async (measure, method) => {
  const { call } = await library();
  const agree = fc.asyncProperty(rowsOf(amounts), async (rows) => {
    expect(await call("data.total", { rows, column: "cell", measure })).toBe(evaluate(`rows.${method}('cell')`, rows));
  });
  await fc.assert(agree, OPTIONS);
});
