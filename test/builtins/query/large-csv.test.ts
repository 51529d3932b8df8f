// A file gives the same rows, notices and refusals through data.query as through data.read.

import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { openRegularCsv } from "../../../src/builtins/query/regular-csv.ts";
import { Scratch } from "../../../src/builtins/query/scratch.ts";
import { toJson } from "../../../src/core/value.ts";
import { parseCsv } from "../../../src/formats/csv.ts";
import { sandbox } from "../../support/sandbox.ts";
import { hasDuckDb, queries } from "./support.ts";

/** Spellings aside, and with -0 as 0. */
const plain = (rows) => toJson(rows.map((row) => Object.entries(row)));

const COLUMNS = [
  (row) => String(row * 7),
  (row) => (row % 5 ? String(-row) : ""),
  (row) => `90071992547409${String(row).padStart(4, "0")}`,
  (row) => (row / 8).toFixed(2),
  (row) => String(row / 8),
  (row) => (1 + row / 1000).toFixed(3),
  (row) => (row % 4 ? String(row / 4) : `${row}.0`),
  (row) => (row / 7).toFixed(9),
  (row) => (row / 8).toFixed(2).replace(".", ","),
  (row) => (row * 11.5).toLocaleString("de", { minimumFractionDigits: 2 }),
  (row) => String(row).padStart(5, "0"),
  (row) => `2026-01-${String((row % 28) + 1).padStart(2, "0")}`,
  (row) => ["Zoë", "a, b; c", 'say "hi"', "two\nlines", "x ", "y"][row % 6],
  (row) => `item ${row}`,
  () => "",
];
const ODD_CELLS = [
  "",
  " ",
  "007",
  "1.5",
  "1.50",
  "2,5",
  "1.234",
  "1,234",
  "1 234,5",
  "−3",
  "1e5",
  "NA",
  "k.A.",
  "'=1",
  "# note",
  "Total",
  "All",
  "Source: me",
  "h0",
  " 5",
  "-0",
  "99999999999999999999",
  "0.1234567890123456789",
  "a\r\nb",
];

const tables = fc.record({
  columns: fc.array(fc.constantFrom(...COLUMNS), { minLength: 2, maxLength: 4 }),
  separator: fc.constantFrom(",", ",", ";", "\t", "|"),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  top: fc.constantFrom("", "", "\ufeff", "Sales report\n\n", "\n\n", '"Sales, all"\n\n', "# made today\n"),
  end: fc.constantFrom("\n", "", "\n\n\n"),
  quotesAll: fc.boolean(),
  odd: fc.array(fc.tuple(fc.constantFrom(0, 260, 280, 299), fc.nat(3), fc.constantFrom(...ODD_CELLS)), {
    maxLength: 2,
  }),
});

function textOf({ columns, separator, lineEnd, top, end, quotesAll, odd }) {
  const rows = Array.from({ length: 300 }, (_, row) => columns.map((cellOf) => cellOf(row + 1)));
  for (const [row, column, cell] of odd) rows[row][column % columns.length] = cell;
  const quote = (cell) =>
    quotesAll || /["\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = [columns.map((_, at) => `h${at}`), ...rows].map((cells) => cells.map(quote).join(separator));
  return top.replaceAll("\n", lineEnd) + lines.join(lineEnd) + end.replaceAll("\n", lineEnd);
}

describe.skipIf(!hasDuckDb)("a large CSV file", () => {
  test("is read by DuckDB only if that gives the rows of data.read", async () => {
    const { DuckDBConnection } = await import("@duckdb/node-api");
    const { converterOf } = await import("../../../src/builtins/query/values.ts");
    const { write, root } = sandbox();
    const call = { scratch: new Scratch(root), signal: new AbortController().signal };
    const connection = await DuckDBConnection.create();
    const samples = fc.sample(tables, { seed: 15, numRuns: Number(process.env.SQL_RUNS ?? 300) });
    let regular = 0;
    for (const text of samples.map(textOf)) {
      const [notices, expectedNotices] = [[], []];
      const part = await openRegularCsv(call, write("t.csv", text), { notify: (notice) => notices.push(notice) });
      if (!part) continue;
      regular++;
      const result = await connection.run(`SELECT ${part.columns.map(({ sql }) => sql)} FROM ${part.from}`);
      const converters = result.columnTypes().map(converterOf);
      const toRow = (cells) =>
        Object.fromEntries(part.columns.map(({ name }, at) => [name, converters[at](cells[at])]));
      const expected = parseCsv(text, { notify: (notice) => expectedNotices.push(notice) });
      expect([plain((await result.getRows()).map(toRow)), notices], text.slice(0, 200)).toEqual([
        plain(expected),
        expectedNotices,
      ]);
    }
    connection.closeSync();
    expect(regular).toBeGreaterThan(samples.length / 5);
  });

  const padding = "ordinary words ".repeat(30);
  const body = Array.from({ length: 2500 }, (_, row) => `Zoë ${padding};${row};${row},50\n`).join("");
  const table = `name;count;price\n${body}`;
  const items = Array.from({ length: 900 }, (_, id) => ({
    id,
    text: `"],${padding.repeat(20)}`,
    tags: [{ n: id / 4 }],
  }));
  const lines = items.map((item) => JSON.stringify(item)).join("\n");

  test.each([
    ["a title", "t.csv", `Stock\n\n${table}`],
    ["a column that turns to text at the end", "t.csv", `${table}late;007;1,00\n`],
    ["a row of totals", "t.csv", `${table}Total;3123750;3125000,00\n`],
    ["a comment", "t.csv", `${table}# a remark\nlate;1;1,00\n`],
    ["Windows-1252", "t.csv", iconv.encode(table, "windows-1252")],
    ["UTF-16 and old line ends", "t.csv", Buffer.from(`\ufeff${table.replaceAll("\n", "\r")}`, "utf16le")],
    ["gzip", "t.csv.gz", gzipSync(table)],
    ["a list in JSON", "t.json", JSON.stringify(items, null, 1)],
    ["a fault in JSON lines", "t.jsonl", `${lines}\n{"id":}\n`],
    ["JSON lines called JSON", "t.json", lines],
    [
      "odd names and numbers, in a small file",
      "t.csv",
      "Name,name,,2026,big\n'=1,,007,1e-9,1234567890123456789012\nb,x,1,0.25,-1\n",
    ],
    ["remarks among numbers, in a small file", "t.csv", "item;price\na;1.200,5\nb;k.A.\nc;2,5\nd;3,5\n"],
  ])("with %s reads as through data.read", async (_, path, content) => {
    const { write, attempt } = await queries();
    write(path, content);
    const comparable = ({ rows, ...others }) => ({ ...others, rows: rows && plain(rows) });
    const read = comparable(await attempt("data.read", { path }));
    const queried = comparable(await attempt("data.query", { sql: "FROM t", tables: { t: path } }));
    expect(queried).toEqual(read);
  });
});
