import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson } from "../../src/core/value.ts";
import { render } from "../../src/expression/template.ts";
import { parseCsv, toCsv } from "../../src/formats/csv.ts";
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

test.each([
  [["05-Jan-24", "01-Feb-24", "03-Apr-23"]],
  [["Jan 5 2024", "Feb 1 2024", "unknown", "unknown"]],
  [["Jan-24", "Feb-24"]],
  [["March", "April"]],
  [["3/4/26", "12/1/25"]],
  [["Mon, 05 Feb 2024 10:00:00 GMT", "Fri, 09 Feb 2024 10:00:00 GMT"]],
  [["9:00 AM", "1:00 PM"]],
  [["2024-01-01 9:00 PM", "2024-01-01 11:00 AM"]],
  [["1,200 USD", "900 USD"]],
  [["EUR 1,200", "EUR 900"]],
  [["1 200,00 kr", "900,00 kr"]],
  [["R$ 1.200,00", "R$ 900,00"]],
  [["1'200.50", "900.00", "2'000.00"]],
  [["1 200", "900", "2 000"]],
  [["(5)", "(10)", "3"]],
  [["100-", "20", "5-"]],
  [["1E5", "2E3"]],
  [["1.5 kg", "1.25 kg"]],
  [["2 GB", "900 MB"]],
  [["-10", "n/a", "-9", "n/a"]],
  [["3.9", "3.10", "3.11"]],
])("%j is not put in a dictionary's order", (cells) => {
  expect(() => evaluate("rows.sortBy(x => x)", cells)).toThrow(/in order for certain|not a plain number/);
});

test.each([
  [["1.2.3", "1.9.0", "1.10.0"]],
  [["v3.9", "v3.10"]],
  [["10.0.0.9", "10.0.0.10"]],
  [["1A", "3B", "12K"]],
  [["5 kg", "12 kg"]],
  [["1 day", "2 days"]],
  [["2 High St", "12 Main St"]],
  [["April", "Bob", "May"]],
  [["9:00", "13:00"]],
  [["+1 555 010 2030", "+49 151 12345"]],
  [["(212) 555-0100", "(415) 555-0100"]],
  [["2024-01", "2024-11"]],
  [["ISO 639.1", "ISO 9001"]],
])("%j is in order", (cells) => expect(evaluate("rows.sortBy(x => x)", cells.toReversed())).toEqual(cells));

test("the steps know a cell by its spelling", async () => {
  const { call } = await library();
  const european = parseCsv("k;v\na;1,5\nb;2,25\n");
  for (const equals of ["1,5", "1,50", "1.5"]) {
    expect(await call("data.filter", { rows: european, by: "v", equals })).toEqual([{ k: "a", v: 1.5 }]);
  }
  const rows = parseCsv("python,version\n3.10,3.10\n3.9,3.9\n");
  expect(toCsv(await call("data.group", { rows, by: "python" }))).toBe("key,count\n3.10,1\n3.9,1\n");
  expect(toCsv(await call("data.distinct", { rows, column: "python" }))).toBe("value\n3.10\n3.9\n");
  await expect(call("data.total", { rows, column: "version", measure: "maximum" })).rejects.toThrow(/in order/);
});

test.each([
  ["rows.python.map(v => `py${v}`).join()", "py3.9,py3.10"],
  ["rows.python.join()", "3.9,3.10"],
  ["'v' + rows.version + '/' + (rows.version + 1)", "v1.10/2.1"],
  ["String(rows.version) + rows.version.toString()", "1.101.10"],
  ["rows.other ?? rows.python[1]", "3.10"],
  ["rows.version * 1", "1.1"],
])("in text, a number is as its file had it: %s", (source, text) => {
  const rows = parseJson('{"python":[3.9,3.10],"version":1.10}');
  expect(render(`<\${{ ${source} }}>`, { rows })).toBe(`<${text}>`);
});
