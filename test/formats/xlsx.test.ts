import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { parseWorkbook } from "../../src/formats/xlsx.ts";
import { workbookChunks } from "../../src/formats/xlsx-output.ts";

const fixture = (name) => readFileSync(new URL(`workbooks/${name}.xlsx`, import.meta.url));
const written = (rows, sheet = "Sheet1") => Buffer.concat([...workbookChunks(rows, sheet, () => {})]);

async function read(bytes, sheet, options = {}) {
  const notices = [];
  const rows = await parseWorkbook(bytes, sheet, { ...options, notify: (notice) => notices.push(notice) });
  return { rows, notices: notices.join("\n") };
}

describe.each(["openpyxl", "libreoffice"])("a workbook from %s", (writer) => {
  const bytes = fixture(writer);

  test("each kind of cell is what the sheet shows", async () => {
    expect((await read(bytes, "kinds")).rows).toEqual([
      {
        ...{ date: "2024-02-29", early: "1904-03-02", moment: "2024-03-31T02:30:15", time: "09:05:00" },
        ...{ duration: "36:15:00", zip: "01234", code: "007", long: "12345678901234567890", share: 0.25 },
        ...{ yes: true, rich: "a b & <c>\nd", equals: "=1+1" },
      },
    ]);
  });

  test("a merged label counts for each row, and a merged number once", async () => {
    const { rows, notices } = await read(bytes, "Merged");
    expect(rows.map(Object.values)).toEqual([
      ["East", "Leeds", 5],
      ["East", "York", null],
      ["West", "Bath", 7],
    ]);
    expect(notices).toMatch(/2 merged cells/);
  });

  test("a header of two rows is refused until its row is named", async () => {
    await expect(read(bytes, "Two headers")).rejects.toThrow(/Row 1 has merged cells/);
    expect((await read(bytes, "Two headers", { headerRow: 2 })).rows).toEqual([{ name: "Ann", Q1: 1, Q2: 2 }]);
  });

  test("long numbers and hidden rows are said", async () => {
    const { rows, notices } = await read(bytes, "Cards");
    expect(rows).toEqual([{ card: 4111111111111110 }]);
    expect(notices).toMatch(/only 15 digits.*hidden rows/s);
  });

  test("several sheets are named, and so is a sheet that is not there", async () => {
    await expect(read(bytes)).rejects.toThrow(/6 sheets: "Report", "Kinds"/);
    await expect(read(bytes, "Other")).rejects.toThrow(/no sheet called "Other"/);
  });
});

test("a title, empty rows and a row of totals are passed over, as in a CSV file", async () => {
  const { rows, notices } = await read(fixture("libreoffice"), "Report");
  expect(rows).toEqual([
    { item: "tea", amount: 0.1 },
    { item: "milk", amount: 0.2 },
  ]);
  expect(notices).toMatch(/1 row of titles.*Left out row 8/s);
});

test("a formula is its stored value, and is refused if it has none", async () => {
  const { rows, notices } = await read(fixture("libreoffice"), "Formulas");
  expect(rows).toEqual([{ sum: 0.3, text: "ab", error: "#DIV/0!", nothing: "" }]);
  expect(notices).toMatch(/1 error cell, from C2/);
  await expect(read(fixture("openpyxl"), "Formulas")).rejects.toThrow(/A2 has a formula whose value is not stored/);
  await expect(read(fixture("openpyxl"), "Report")).rejects.toThrow(/Row 8 may hold totals/);
  await expect(read(fixture("xlsxwriter"))).rejects.toThrow(/B3 has a formula/);
  expect((await read(fixture("xlsxwriter"), undefined, { skipRows: [3] })).rows).toEqual([
    { name: "bell\x07 _x0041_", n: 2 },
  ]);
});

test("empty and hidden sheets are no second reading, and days may count from 1904", async () => {
  const { rows, notices } = await read(fixture("one-shown"));
  expect(rows).toEqual([{ day: "2024-02-29", at: "09:05:00" }]);
  expect(notices).toMatch(/hidden sheet: "Lookup"/);
  expect((await read(fixture("one-shown"), "Lookup")).rows).toEqual([{ a: 1 }]);
});

describe("a file that is no sound workbook", () => {
  const withSheet = (xml) =>
    Buffer.from(zipSync({ ...unzipSync(written([])), "xl/worksheets/sheet1.xml": Buffer.from(xml) }, { level: 1 }));

  test("one that unpacks to far too much is refused, whatever size it declares", async () => {
    const bomb = withSheet(`<worksheet>${" ".repeat(12e6)}</worksheet>`);
    await expect(read(bomb)).rejects.toThrow(/unpacks to 12 MB/);
    const declaredSize = bomb.lastIndexOf("xl/worksheets/sheet1.xml") - 22;
    bomb.writeUInt32LE(1000, declaredSize);
    await expect(read(bomb)).rejects.toThrow(/too many bytes/);
  });

  test("so is one whose sheets are too much together", async () => {
    const parts = unzipSync(withSheet(`<worksheet>${" ".repeat(5e6)}</worksheet>`));
    const manySheets = Buffer.from(parts["xl/workbook.xml"])
      .toString()
      .replace(/<sheet .*?>/, "$&".repeat(1000));
    const bomb = Buffer.from(zipSync({ ...parts, "xl/workbook.xml": Buffer.from(manySheets) }));
    await expect(read(bomb)).rejects.toThrow(/many large parts/);
  });

  test("a few cells that span millions are refused", async () => {
    const rows = Array.from({ length: 2000 }, (_, at) => `<row><c r="XFD${at + 1}"><v>1</v></c></row>`);
    await expect(read(withSheet(`<worksheet>${rows.join("")}</worksheet>`))).rejects.toThrow(/so many cells/);
  });

  test.each([
    [Buffer.from("a,b\n1,2\n"), /not an .xlsx workbook/],
    [Buffer.from(zipSync({ a: new Uint8Array(1) })), /not an .xlsx workbook/],
    [fixture("openpyxl").subarray(0, 3000), /damaged/],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), /password, or is in the old .xls format/],
  ])("%#", (bytes, message) => expect(read(bytes)).rejects.toThrow(message));
});

describe("writing", () => {
  test("what is written is read back", async () => {
    const text = fc.oneof(
      fc.string({ unit: "binary", minLength: 1 }),
      fc.string({ unit: fc.constantFrom("_x000D", "_", "\r", "\n", " ", "=", "<", "&", "1", "\ud800"), minLength: 1 }),
      fc.constantFrom("constructor", "2024-02-29", "2023-02-29", "1900-01-01", "2024-01-01T00:00:00", "007"),
    );
    const number = fc.double({ min: 1e-300, max: 1e14, noNaN: true });
    const rows = fc.array(fc.record({ id: fc.nat(), a: text, b: fc.oneof(number, fc.boolean()) }), { maxLength: 5 });
    const property = fc.asyncProperty(rows, async (given) => {
      expect((await read(written(given), undefined, { headerRow: 1, keepRows: "all" })).rows).toEqual(given);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  const hasOpenpyxl = spawnSync("python3", ["-c", "import openpyxl"]).status === 0;
  test.skipIf(!hasOpenpyxl)("openpyxl sees text as text, dates as dates, and every digit", () => {
    const input = written([{ f: "=1+1", zip: "01234", id: 12345678901234567890n, day: "2024-02-29", n: 1.5 }], "A & B");
    const script = `import io, sys, openpyxl
for cell in openpyxl.load_workbook(io.BytesIO(sys.stdin.buffer.read()))["A & B"][2]: print(cell.data_type, cell.value)`;
    expect(spawnSync("python3", ["-c", script], { input, encoding: "utf8" }).stdout).toBe(
      "s =1+1\ns 01234\ns 12345678901234567890\nd 2024-02-29 00:00:00\nn 1.5\n",
    );
  });

  test("what a sheet has no room for is refused", () => {
    expect(() => written([{ a: "x".repeat(32_768) }])).toThrow(/32,767 characters/);
    expect(() => written([], "a/b")).toThrow(/cannot be called/);
  });
});
