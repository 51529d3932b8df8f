import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { describeTable } from "../../../src/builtins/data/table-layout.ts";
import { sandbox } from "../../support/sandbox.ts";

function describeFile(name, content, inputs) {
  const { write, cwd } = sandbox();
  write(name, content);
  const session = { cwd, guard: { path: (path) => join(cwd, path) } };
  return describeTable({ session, signal: new AbortController().signal, log: () => {} }, name, inputs);
}

const rows = Array.from({ length: 20_000 }, (_, at) => `René ${at};"one\r\ntwo; three\r\nfour";${at},5\r\n`).join("");
const table = `Sales\r\n\r\nname;note;price\r\n${rows}`;
const savings = [
  ["a.csv", (text) => text, "utf-8"],
  ["a.csv", (text) => Buffer.from(text, "latin1"), "windows-1252"],
  ["a.csv", (text) => Buffer.from(`\ufeff${text}`, "utf16le"), "utf-16le"],
  ["a.csv.gz", gzipSync, "utf-8"],
];

test.each(savings)("a large table is described from its first and last rows: %s %#", async (name, save, encoding) => {
  expect(await describeFile(name, save(table))).toMatchObject({
    encoding: { name: encoding },
    isCompressed: name.endsWith(".gz"),
    separator: ";",
    headerRow: 3,
    names: ["name", "note", "price"],
    marks: [undefined, undefined, ","],
    leftOut: [],
  });
  const withTotal = save(`${table}Total;;1\r\n\r\n`);
  await expect(describeFile(name, withTotal)).rejects.toThrow(/Row -1 may hold totals/);
  expect((await describeFile(name, withTotal, { skip_rows: [-1] })).leftOut).toEqual([-1]);
});

test("a small table's totals are checked, and an empty file has no layout", async () => {
  expect((await describeFile("a.csv", "name,n\na,1\nb,2\nTotal,3\n")).leftOut).toEqual([4]);
  expect(await describeFile("a.csv", "\n")).toBeUndefined();
});
