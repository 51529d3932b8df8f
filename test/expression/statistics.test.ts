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

test.each([
  [["1.10", "2", "", null, " 3 "]],
  [["1e-05", "2.5e-03", "4"]],
  [["9007199254740993", 1]],
  [["2026-03-01", "2025-12-31T10:00:00Z", ""]],
  [["pear", "Apple", ""]],
  [[1, 2, "n/a"]],
  [["1,5", "10", "9"]],
  [[null, ""]],
])("the steps and the functions give one answer, or both refuse, for %j", async (cells) => {
  const { call } = await library();
  const rows = cells.map((cell) => ({ cell }));
  const outcome = (work) =>
    Promise.resolve()
      .then(work)
      .catch(() => "refused");
  const pairs = [
    ["data.total", { column: "cell" }, "rows.sum('cell')"],
    ["data.total", { column: "cell", measure: "average" }, "rows.avg('cell')"],
    ["data.sort", { by: "cell" }, "rows.sortBy('cell')"],
  ];
  for (const [id, args, source] of pairs) {
    expect(await outcome(() => call(id, { rows, ...args }))).toEqual(await outcome(() => evaluate(source, rows)));
  }
  // The step gives a number, while the function gives the cell itself, which can also be a date or a text.
  const largest = await outcome(() => call("data.total", { rows, column: "cell", measure: "maximum" }));
  if (largest !== "refused") expect(String(evaluate("rows.max('cell')", rows)).trim()).toBe(String(largest));
});

test("a long sum of decimals is exact", () => {
  expect(evaluate("rows.sum()", Array(500_000).fill(1234.567891))).toBe(617283945.5);
});

test("data.distinct and unique take objects with the same fields as equal", async () => {
  const { call } = await library();
  const rows = [{ cell: { a: 1, b: 2 } }, { cell: { b: 2, a: 1 } }];
  expect(await call("data.distinct", { rows, column: "cell" })).toEqual(evaluate("rows.map('cell').unique()", rows));
});
