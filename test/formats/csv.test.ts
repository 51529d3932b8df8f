import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCsv, toCsv } from "../../src/formats/csv.ts";

const ROWS = [
  { name: "Ann, B", zip: "01234", total: 1234.5 },
  { name: "Bo", zip: "99999", total: 7 },
];

test.each([
  ["plain", 'name,zip,total\n"Ann, B",01234,1234.5\nBo,99999,7\n'],
  ["a byte-order mark and CRLF", '\ufeffname,zip,total\r\n"Ann, B",01234,1234.5\r\nBo,99999,7'],
  ["semicolons and decimal commas", "name;zip;total\nAnn, B;01234;1.234,5\nBo;99999;7\n"],
  ["a declared separator", "sep=;\r\nname;zip;total\nAnn, B;01234;1234,5\nBo;99999;7\n"],
  ["tabs", "name\tzip\ttotal\nAnn, B\t01234\t1,234.5\nBo\t99999\t7\n"],
  ["a title and empty rows", 'Sales,,\n,,\nname,zip,total\n"Ann, B",01234,1234.5\n,,\n\nBo,99999,7\n'],
  ["a row of totals", 'name,zip,total\n"Ann, B",01234,1.2345E+03\nBo,99999,7\nTotal,,1241.5\n'],
  ["groups above the header", "Who;;;\nname; zip; total\nAnn, B; 01234; 1\u00a0234,5\nBo; 99999; 7\n"],
  ["spare columns and padding", ' name , zip,total,\n"Ann, B",01234, 1234.5,\nBo,99999,7,\n'],
])("reads %s", (_, text) => expect(parseCsv(text)).toEqual(ROWS));

test.each([
  ["a;b\n1.234;x\n", /1\.234 could have a decimal mark or a thousands mark/],
  ["a,b;c\n1,2;3\n", /could be separated by/],
  ["a,b\n1,2\n1,2,3\n4,5\n", /more cells in row 3/],
  ['a,b\n"x,2\n', /stray quote/],
])("names what is unclear about %j", (text, cause) => expect(() => parseCsv(text)).toThrow(cause));

test("keeps one column, repeated names and long digits", () => {
  expect(parseCsv("name\nSmith, J\nBo\nAnn\n")).toHaveLength(3);
  expect(parseCsv("a,a\n9007199254740993,0.12345678901234567891\n")).toEqual([
    { a: 9007199254740993n, a_2: "0.12345678901234567891" },
  ]);
});

test("text never becomes a formula, and numbers stay numbers", () => {
  expect(toCsv([{ "=h": "=1+1", b: -5, c: "@x\ny" }])).toBe(`"'=h",b,c\n"'=1+1",-5,"'@x\ny"\n`);
});

test("what it writes it reads back", () => {
  const text = fc.stringMatching(/^[a-z][a-z ,;|"\t\n]{0,8}$/);
  const rows = fc.array(fc.record({ a: text, b: fc.integer(), c: text }, { noNullPrototype: true }), { minLength: 1 });
  fc.assert(
    fc.property(rows, (written) => void expect(parseCsv(toCsv(written))).toEqual(written)),
    { seed: 1 },
  );
});
