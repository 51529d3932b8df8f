// Python's `csv` module is the judge: it writes generated tables for behest to read, and reads what behest writes back.

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCsv, toCsv } from "../../src/formats/csv.ts";

function python(expression, cases) {
  const script = `
import csv, io, json, sys
def write(case):
    out = io.StringIO(newline="")
    quoting = csv.QUOTE_ALL if case["quotesAll"] else csv.QUOTE_MINIMAL
    csv.writer(out, delimiter=case["separator"], quoting=quoting).writerows(case["table"])
    return out.getvalue()
def read(case):
    return list(csv.reader(io.StringIO(case["text"], newline=""), delimiter=case["separator"]))
json.dump([${expression} for case in json.load(sys.stdin.buffer)], sys.stdout)`;
  return JSON.parse(execFileSync("python3", ["-c", script], { input: JSON.stringify(cases), maxBuffer: 1e8 }));
}

const pieces = fc.constantFrom(
  "a",
  "Bo",
  "é",
  "日本",
  "😀",
  " ",
  ",",
  ";",
  "|",
  '"',
  "'",
  "\n",
  "\r\n",
  "\r",
  "\\",
  "7",
);
const prose = fc.array(pieces, { maxLength: 6 }).map((parts) => `w${parts.join("")}`);
const amount = fc.integer({ min: -9_999_999, max: 9_999_999 }).map((cents) => cents / 100);
const KINDS = [
  prose,
  prose.map((text) => ` ${text}\t`),
  prose.map((text) => `"${text}`),
  fc.bigInt({ min: -(10n ** 22n), max: 10n ** 22n }).map(String),
  amount.map((number) => number.toFixed(2)),
  amount.map((number) => number.toExponential(3)),
  amount.map((number) => number.toLocaleString("en", { minimumFractionDigits: 2 })),
  amount.map((number) => number.toLocaleString("de", { minimumFractionDigits: 2 })),
  fc.constantFrom("250.1", "250.10", "007", "1.0", "1", "-0", "1e400", "0.10000000000000001", "+4915112345", "1,2"),
];
const names = fc.constantFrom("name", "2025", "2024", "1", "a b", "x,y", "é", "__proto__", "constructor", "name", "");

const tables = fc.array(fc.tuple(names, fc.constantFrom(...KINDS)), { minLength: 1, maxLength: 5 }).chain((columns) => {
  const row = fc.tuple(prose, ...columns.map(([, kind]) => fc.option(kind, { nil: "" })));
  const header = ["id", ...columns.map(([name], index) => (index === 0 && name === "" ? "first" : name))];
  return fc.array(row, { minLength: 1, maxLength: 8 }).map((rows) => [header, ...rows]);
});

const cases = fc.sample(
  fc.record({ table: tables, separator: fc.constantFrom(",", ";", "\t", "|"), quotesAll: fc.boolean() }),
  { seed: 13, numRuns: 1500 },
);

/** The rows of each case, or nothing for one of which behest says that it has two readings. */
function readAll() {
  return python("write(case)", cases).map((text, index) => {
    try {
      const notices = [];
      const separator = cases[index].separator === "\t" ? "\t" : undefined;
      const rows = parseCsv(text, { separator, notify: (notice) => notices.push(notice) });
      return notices.some((notice) => notice.includes("joins no rows")) ? undefined : rows;
    } catch (error) {
      expect(error.message, text).toMatch(
        /could be separated by|decimal mark or a thousands mark|may hold units|the first record|above the header in row 2\./,
      );
      return undefined;
    }
  });
}

test("every row that Python writes is read, and every text as it was", () => {
  const read = readAll();
  expect(read.filter(Boolean).length).toBeGreaterThan(cases.length * 0.9);
  for (const [index, rows] of read.entries()) {
    const firstCells = cases[index].table.slice(1).map(([id]) => id);
    if (rows) expect(rows.map(({ id }) => id)).toEqual(firstCells);
  }
});

test.each([",", "\t"])("reading and writing back with %j changes no cell, as Python reads it", (separator) => {
  const read = readAll();
  const texts = read.map((rows) => ({ text: toCsv(rows ?? [], separator), separator }));
  for (const [index, table] of python("read(case)", texts).entries()) {
    if (read[index]) expect(table).toEqual(cases[index].table);
  }
});
