import fc from "fast-check";
import { describe, expect, test } from "vitest";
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

const column = (text, name, options) => parseCsv(text, options).map((row) => row[name]);
const TABS = { separator: "\t" };

/** The rows, and what the reader said that it passed over. */
function withNotices(text, options = {}) {
  const notices = [];
  return { rows: parseCsv(text, { ...options, notify: (notice) => notices.push(notice) }), notices };
}

/** The message and the advice of a refusal. */
function refusalOf(text, options) {
  try {
    parseCsv(text, options);
  } catch ({ message, suggestion }) {
    return `${message} ${suggestion}`;
  }
}

describe("the header", () => {
  test.each([
    ["name,note\nAnn,fine\nBob,red, green, blue\nCy,ok\n", 3],
    ["name,note\nBob,red,green,blue\nAl,a,b,c\n", 2],
    ["name,note\nAnn,fine\n\nBob,red,green,blue\nCy,1,2,3\n", 4],
    [`id,note\n${"1,fine\n".repeat(150)}2,a,b,c,d,e\n${"3,ok\n".repeat(849)}`, 152],
    [`id,note\n${"1,fine\n".repeat(900)}2,a,b\n`, 902],
  ])("is never a wide row further down: %#", (text, row) => {
    expect(refusalOf(text)).toContain(`more cells in row ${row} `);
  });

  test("can end in unnamed columns", () => {
    expect(parseCsv("name,email,,,\nAnn,a@x.org,,,\n")).toEqual([{ name: "Ann", email: "a@x.org" }]);
    expect(parseCsv("name,email,,,\nAnn,a@x.org,p,q,r\nBo,b@x.org,s,t,u\n")[0]).toEqual({
      name: "Ann",
      email: "a@x.org",
      column_3: "p",
      column_4: "q",
      column_5: "r",
    });
  });

  test.each([
    "Sales\nname,city,n\nAnn,Rome,5\n",
    "Sales, 2026\n\nname,city,n\nAnn,Rome,5\n",
    "Account:;1234\nFrom:;2026-01-01\n\nname;city;n\nAnn;Rome;5\n",
    "# made by R, version 4\nname,city,n\nAnn,Rome,5\n",
  ])("can be under a title, which is said: %j", (text) => {
    const { rows, notices } = withNotices(text);
    expect(rows).toEqual([{ name: "Ann", city: "Rome", n: 5 }]);
    expect(notices).toEqual([expect.stringMatching(/titles above the header/)]);
  });

  test("is asked for where a title cannot be told from it", () => {
    const text = "People\nname,city\nAnn,Rome\n";
    expect(refusalOf(text)).toMatch(/Row 1 could be the header.*`header_row` to 1 or 2/);
    expect(parseCsv(text, { headerRow: 2 })).toEqual([{ name: "Ann", city: "Rome" }]);
    expect(column(text, "People", { headerRow: 1 })).toEqual(["name,city", "Ann,Rome"]);
  });

  test("gives no column the name of another", () => {
    expect(Object.keys(parseCsv("a,a,a_2,__proto__\n1,2,3,4\n")[0])).toEqual(["a", "a_3", "a_2", "__proto__"]);
  });
});

describe("the separator", () => {
  test.each([
    [["Lee, Ann", "Ray, Bob"], TABS],
    [["a;b", "c;d"], TABS],
    [["Lee, Ann", "Ray, Bob"]],
    [["Mozilla (X11; Linux)", "Mozilla (Windows; x64)"]],
    [["Mozilla (X11;Linux)", "Mozilla (Windows;x64)"]],
    [["cat a | wc", "ls | wc"]],
    [["1;2", "3;4"]],
  ])("does not split the one column %j", (cells, options) => {
    expect(column(`name\n${cells.join("\n")}\n`, "name", options)).toEqual(cells);
  });

  test.each([
    ['A\t"two\nlines"\nB\t"say ""hi"""\n', ["two\nlines", 'say "hi"']],
    ['A\t"a\tb"\n', ["a\tb"]],
    ['A\t"Heroes" live\nB\t12" disc\n', ['"Heroes" live', '12" disc']],
    ['A\t"never closed\nB\tplain\n', ['"never closed', "plain"]],
    ['A\t"opens\nB\tplain\nC\t12"\n', ['"opens', "plain", '12"']],
    ['A\t"\nB\t"\n', ['"', '"']],
  ])("a quote between tabs: %j", (rows, notes) => expect(column(`id\tnote\n${rows}`, "note", TABS)).toEqual(notes));

  test("rows end in any line end, and those inside a cell are kept", () => {
    expect(column('a,b\r\n1,"x\r\ny"\n2,"x\ry"\r3,"x\ny"', "b")).toEqual(["x\r\ny", "x\ry", "x\ny"]);
  });
});

describe("a last row called Total", () => {
  const table = (last) => `company,fines,revenue\nShell,0,380\nBP,0,240\n${last}\n`;

  test("is data if no column but one of zeros adds up", () => {
    const { rows, notices } = withNotices(table("Total,0,200"));
    expect([rows.map(({ revenue }) => revenue), notices]).toEqual([[380, 240, 200], []]);
  });

  test.each([
    table("Total,0,620"),
    table("TOTAL:,,620"),
    'item,price\na,"$1,000.10"\nb,$0.20\nGrand total,"$1,000.30"\n',
    "item;price\na;1.000,10\nb;0,20\nSumme;1.000,30\n",
    "item,share\na,33.3\nb,66.6\nTotal,100.0\n",
  ])("is left out, with a notice, if every column adds up: %j", (text) => {
    const { rows, notices } = withNotices(text);
    expect([rows.length, notices]).toEqual([2, ["Left out row 4, which holds the totals of the rows above it."]]);
  });

  test("is otherwise refused, with the inputs that settle it", () => {
    const text = table("Total,7,620");
    expect(refusalOf(text)).toMatch(/Row 4 .*"revenue", but not of "fines".*`skip_rows` to -1.*`keep_rows` to -1/);
    expect(parseCsv(text, { skipRows: [-1] })).toHaveLength(2);
    expect(parseCsv(text, { keepRows: [-1] })).toHaveLength(3);
  });
});

describe("a row that may not be a record", () => {
  test.each([
    ["name,weight\n,kg\nAnn,60\n", 2],
    ["name,weight\ntext,kg\nAnn,60\nBo,70\n", 2],
    ["time,speed\ns,m/s2\n1,2\n", 2],
    ["day,note\nyyyy-mm-dd,any\n2026-01-01,a\n2026-01-02,b\n", 2],
    ["name,city\n# from the census\nAnn,Rome\n", 2],
    ["name,city\n# from the census, 2026\nAnn,Rome\nBo,Oslo\n", 2],
    ["name,n\nAnn,1\n# checked\nBo,2\n", 3],
    ["name,n\nAnn,1\nname,n\nBo,2\n", 3],
    ["name,n\nAnn,1\nBo,2\nSubtotal,3\nCy,4\n", 4],
    ["name,n\nAnn,1\nBo,2\n(2 rows)\n", 4],
  ])("is refused, and can be skipped or kept: %j", (text, row) => {
    expect(refusalOf(text)).toMatch(new RegExp(`^Row ${row} .*\`skip_rows\``));
    expect(parseCsv(text, { skipRows: [row] })).toHaveLength(parseCsv(text, { keepRows: [row] }).length - 1);
  });

  test.each([
    "name,n\nAnn,n/a\nBo,1\nCy,2\n",
    "sku,n\nA12,1\n13,2\n14,3\n",
    "colour,name\n#fff,white\n#000,black\n",
    "name,note\nAnn,fine\nBo,fine\nCy\n",
    'name\nAnn\n""\nBo\n',
  ])("is not seen where there is none: %j", (text) => {
    expect(parseCsv(text)).toHaveLength(text.trimEnd().split("\n").length - 1);
  });
});

describe("a column", () => {
  const tableOf = (cells, separator) => `id${separator}x\n${cells.map((cell) => `r${separator}"${cell}"\n`).join("")}`;

  test.each([
    [["250.1", "250.10", "250.00"], ","],
    [["7", "101,102", "103"], ","],
    [["7", "101,102,103", "1040"], ","],
    [["7", "1,2", "3"], ","],
    [["7", "1,2", "3"], "\t"],
    [["7", "101,102", "3"], "\t"],
    [["192.168.100.200", "172.217.100.101"], ";"],
    [["12E3", "45E6", "700"], ","],
    [["1e400", "2"], ","],
    [["+4915112345", "+4420"], ","],
  ])("of %j is text", (cells, separator) => expect(column(tableOf(cells, separator), "x")).toEqual(cells));

  test.each([
    [["1e-05", "2.5e+10", "1e+05", "100000", "3"], ",", [1e-5, 2.5e10, 1e5, 1e5, 3]],
    [["1.000000000000000000e+00", "1.5E-7", "1.0E10"], ",", [1, 1.5e-7, 1e10]],
    [["1,5e-05", "2"], ";", [1.5e-5, 2]],
    [["1.50", "2.00", "0.0", "-0.0", "0", ".5"], ",", [1.5, 2, 0, -0, 0, 0.5]],
    [["950", "12,000"], ",", [950, 12000]],
    [["950", "1,234", "15,678"], ",", [950, 1234, 15678]],
    [["7", "1,2"], ";", [7, 1.2]],
    [["1,5", "2,25"], ",", [1.5, 2.25]],
    [["1234,5", "80,25", "15", "3,75"], "\t", [1234.5, 80.25, 15, 3.75]],
    [["\u22123.5", "2"], ",", [-3.5, 2]],
  ])("of %j is numbers", (cells, separator, numbers) => {
    expect(column(tableOf(cells, separator), "x")).toEqual(numbers);
  });

  test("takes its notation from the other columns, or from the user", () => {
    expect(column("a;b\n1.234;2,5\n", "a")).toEqual([1234]);
    expect(column("a;b\n1.234;2.5\n", "a")).toEqual([1.234]);
    expect(column("a;b\n1.234;x\n", "a", { decimal: "," })).toEqual([1234]);
    expect(column('a,b\n"101,102",x\n', "a", { decimal: "." })).toEqual([101102]);
  });
});

describe("writing", () => {
  test.each([
    "country,2025,2024\nPeru,1.50,2e-05\n",
    "phone,note\n+4915112345,-\n+1 (555) 010-2030,@ann\n-5%,-v\n",
    'a,b\n"x\r\ny","x\ry"\n',
    ",a,a,b,,\n0,1,2,3,,\n",
    'a,b\n"1,234.50","\'=1+1"\n"2,000.00","\'+44 20"\n',
    "only,a,header\n",
  ])("gives back %j", (text) => expect(toCsv(parseCsv(text))).toBe(text));

  test.each(["=1+1", "+1+1", "-2+3", "-A1", "@SUM(A1)", "\t=1", " =1", "+cmd|' /C calc'!A0", '=HYPERLINK("x")'])(
    "guards the formula %j, even if it was read from a table",
    (cell) => {
      const rows = parseCsv(`a,b\nx,"${cell.replaceAll('"', '""')}"\n`);
      expect(toCsv(rows)).toContain(`x,"'${cell.replaceAll('"', '""')}"`);
      expect(parseCsv(toCsv(rows))).toEqual(rows);
    },
  );

  test("a cell that was changed is written with its new value", () => {
    const rows = parseCsv("a,b\n1.500,x\n");
    rows[0].a *= 1000;
    expect(toCsv(rows)).toBe("a,b\n1500,x\n");
  });
});

test("very long cells are read as text", () => {
  const cells = [`-${" ".repeat(200_000)}!`, `1.${"0".repeat(200_000)}10`, "a ".repeat(100_000)];
  expect(Object.values(parseCsv(`a,b,c\n${cells.join()}\n`)[0])).toEqual(cells);
});

test("a table with too many cells is refused before it is built", () => {
  const header = Array.from({ length: 10_000 }, (_, index) => `c${index}`).join();
  expect(refusalOf(`${header}\n${"1,2\n".repeat(801)}`)).toMatch(/so many cells/);
});

describe("rows that are not records", () => {
  test("Excel's subtotals are all named at once, and the grand total then adds up", () => {
    const text = "r,item,amt\nEast,a,10\nEast,b,20\nEast Total,,30\nWest,a,45\nWest Total,,45\nGrand Total,,75\n";
    expect(refusalOf(text)).toMatch(/^Row 4 .*subtotal.* 4,6 .*`skip_rows`/);
    expect(refusalOf(text, { skipRows: [4] })).toMatch(/^Row 6 /);
    expect(column(text, "amt", { skipRows: [4, 6] })).toEqual([10, 20, 45]);
  });

  test.each([
    ["site,depth\n,m\nA,<0.1\nB,2\nC,3\n", 2],
    ["site,rate\n,1/s\nA,1\nB,2\n", 2],
    ["a,b\n1,2\n# note, here\n3,4\n", 3],
    ["a,b\n1,2\n3,4\nSource: ONS, 2024\n", 4],
    ["name,n\nA,1\nB,2\nSource: ONS,\n", 4],
    ["\ufeffa,b\n1,2\n\ufeffa,b\n1,2\n", 3],
    ['\ufeff"a","b"\n1,2\n\ufeff"a","b"\n1,2\n', 3],
    [`a,b\n${"x,1\n".repeat(30)}\nc,d\np,3\n`, 33],
    ["item,amt\na,1\nb,2\nAll,3\n", 4],
    ["item,amt\na,1\nb,2\n,3\n", 4],
    ["item,amt\nTotal,3\na,1\nb,2\n", 2],
    ["item,amt\na,10\nb,20\nTotal,=SUM(B2:B3)\n", 4],
    ["ort;n\na;1\nb;2\nOst Ergebnis;3\nc;4\n", 4],
  ])("are refused, and can be skipped or kept: %j", (text, row) => {
    expect(refusalOf(text)).toMatch(new RegExp(`^Row ${row} .*\`skip_rows\``));
    expect(parseCsv(text, { skipRows: [row] })).toHaveLength(parseCsv(text, { keepRows: [row] }).length - 1);
  });

  test.each(["item,amt\na,1\nb,2\nGesamtergebnis,3\n", "item,h\na,1:30\nb,2:00\nTotal,3:30\n", "a,b\nx,1\ny,2\n\x1a"])(
    "are left out where that is certain: %j",
    (text) => expect(parseCsv(text)).toHaveLength(2),
  );

  test.each([
    "film,year,n\nGhost,1990,5\nTotal Recall,1990,7\nAlien: Covenant,2017,12\n",
    "name,n\nA,1\n\nB,n/a\nC,2\nAll,9\n",
    "metric,n\nusers,1\n# of items,5\n,7\n",
  ])("are not seen in %j", (text) => expect(parseCsv(text)).toHaveLength(text.trim().split(/\n+/).length - 1));

  test.each([
    ["Account,Jane Doe\nCurrency,EUR\n\nDate,Amount\n2024-01-01,10\n2024-01-02,20\n", 4],
    ["Report,2024\n\nname,n\na,1\nb,2\n", 3],
    ["Sales, by region\n\nregion,n\nE,1\nW,2\n", 3],
    ["name,,\nAnn,Rome,n/a\nBob,Oslo,3\nCy,Bern,4\n", 2],
  ])("do not become the header: %j", (text, headerRow) => {
    expect(refusalOf(text)).toContain(`\`header_row\` to 1 or ${headerRow}`);
    expect(parseCsv(text, { headerRow })).toHaveLength(2);
  });
});

describe("tables from R", () => {
  test("NA among numbers is empty, and is written back", () => {
    const text = "land,v\nNA,10\nDE,NA\n";
    const { rows, notices } = withNotices(text);
    expect(rows).toEqual([
      { land: "NA", v: 10 },
      { land: "DE", v: null },
    ]);
    expect([notices.length, toCsv(rows)]).toEqual([1, text]);
  });

  test("a header between tabs may leave out the rows' names", () => {
    const { rows, notices } = withNotices("x\ty\nr1\t1\t2\nr2\t3\t4\n");
    expect([rows[1], notices.length]).toEqual([{ column_1: "r2", x: 3, y: 4 }, 1]);
  });
});

describe("decimal commas", () => {
  test.each([
    ["n;v\na;1.200\nb;950\nc;\nd;k.A.\n", { decimal: "," }, [1200, 950, null, "k.A."]],
    ["k;v;p\na;1.200;1,5\nb;950;2,5\nc;n/a;1,0\n", {}, [1200, 950, "n/a"]],
    ["n;v\na;1,5\nb;1,50\nc;10\n", {}, [1.5, 1.5, 10]],
    ["v;p\n5.450e+3;1.234,5\n", {}, [5450]],
    ["v;p\n1.2.3;1,5\n1.200;2,5\n", {}, ["1.2.3", "1.200"]],
  ])("%j", (text, options, cells) => expect(column(text, "v", options)).toEqual(cells));

  test("are asked for although a remark is among the numbers", () => {
    expect(refusalOf("n;v\na;1.200\nb;950\nd;k.A.\n")).toContain("`decimal`");
  });

  test.each([
    ["name;qty\nA;1.234\nB;950\n", "name,qty\nA,1234\nB,950\n"],
    ["name;kg\nA;1,023\nB;2\n", "name,kg\nA,1.023\nB,2\n"],
    ["name;qty;price\nA;1.234;1,5\nB;2.000;2\n", "name;qty;price\nA;1.234;1,5\nB;2.000;2\n"],
  ])("%j is written so that it reads back the same", (text, written) => {
    const rows = parseCsv(text, { decimal: "," });
    expect([toCsv(rows), parseCsv(toCsv(rows))]).toEqual([written, rows]);
  });
});

test.each(["-5 kg", "@scope/pkg", "+1 (555) 123-4567 x12", "+/-", "-20°C", "+3 days", "--dry-run", "- item 1"])(
  "%j is no formula, and is written as it is",
  (cell) => expect(toCsv([{ k: "a", v: cell }])).toBe(`k,v\na,${cell}\n`),
);

describe("a table with no header", () => {
  test.each([
    "Ann,London,34\nBob,Paris,41\nCy,Rome,22\n",
    "2026-01-01;rent\r\n2026-01-02;food\r\n",
    "31.01.2026;rent\n1.2.2026;food\n",
    "Ann,1999\nBob,2004\n",
    "5\n7\n",
    "Ann,$10\nBob,$7.50\n",
    "Ann,12%\nBob,5%\n",
    "Ann,10:30\nBob,9:15\n",
    "Ann,01234\nBob,+4915112345\nCy,01235\nDi,01236\n",
    "web,10.0.0.1\ndb,10.0.0.12\n",
    "Ann,ann@example.com\nBob,b0b@example.org\n",
    "ORD-1001,paid\nORD-1002,open\n",
    "Ann,NA,x\nBob,20,y\nCy,30,z\n",
    "Ann,10\n",
    "5 Jan 2024,Rent\n6 Feb 2024,Food\n",
    "March 5 2024,Rent\nMay 16 2024,Food\n",
    "0f8fad5b-d9cb-469f-a165-70867728950e,Ann\n7c9e6679-7425-40de-944b-e07fc1f90ae7,Bob\n",
    "Ann,,Paris\nBob,28,Rome\n",
    "Tea,(5.00)\nRice,10.25\nSalt,(2.75)\n",
    "Tea,$5\nRice,10\n",
    "Ann,true\nBob,false\n",
    "Monday,9:00 AM\nTuesday,10:00 AM\nFriday,1:30 PM\n",
    "Ann,1:02:03\nBob,59:10\nCy,58:01\n",
    "Ann,555-123-4567\nBob,555-222-3333\nCy,(555) 999-1111\n",
    "Shop,12.50 DR\nRent,900.00 DR\nPay,40.00 CR\n",
    "Shop,12.50-\nSalary,2000.00\nRent,900.00-\n",
    "Ann,SW1A 1AA\nBob,M1 1AE\nCy,B33 8TH\n",
    "Ann,12 High St\nBob,3 Low Rd\nCy,9 Mid Av\n",
    "Ann,N/A\nBob,2026-01-02\nCy,2026-01-03\n",
    "Shop,12.50,\nSalary,,2000\nRent,900.00,\n",
    "Ann,-\nBob,3\nCy,4\n",
    "Ann,NaN\nBob,3\nCy,4\n",
  ])("%j is refused, and is read either way once that is settled", (text) => {
    const lines = text.trim().split("\n").length;
    expect(() => parseCsv(text)).toThrow("or the first record of a table that has none");
    expect(parseCsv(text, { headerRow: 1 })).toHaveLength(lines - 1);
    expect(parseCsv(text, { headerRow: 0 })).toHaveLength(lines);
  });

  test.each([
    "region,2025,2026\nNorth,5,7\n",
    "item,2026-01-01\ntea,5\n",
    "id,1,2\n7,5,6\n",
    "answer,18-24,25-34\nyes,45%,50%\n",
    "item,Q1,Q2\ntea,$5,$7\n",
    "line1,line2\n12 Main St,Flat 4\n",
    "product,EU,NA\ntea,5,7\n",
    ",city\n0,Rome\n",
    "column,Missing\nage,3\n",
    "label,x\na,3\n",
    "region,18-24,25-34\nnorth,12%,30%\n",
    "item,2026-01,2026-02\ntea,5,7\n",
    "name,Phone 1\nAnn,555-123-4567\n",
    "item,Jan 2024,Feb 2024\ntea,5,7\n",
  ])("is not what %j is", (text) => expect(parseCsv(text)).toHaveLength(1));

  test.each(["Ann;1,5\nBob;2\n", "\ufeffsep=;\r\n\r\nAnn;1,5\r\nBob;2"])("%j gets names for its columns", (text) =>
    expect(parseCsv(text, { headerRow: 0 })).toEqual([
      { column_1: "Ann", column_2: 1.5 },
      { column_1: "Bob", column_2: 2 },
    ]),
  );
});

test.each([
  "Sum of Amount,Column Labels,\nRow Labels,2025,2026\nTea,10,20\nCoffee,30,40\n",
  "Sum of Amount,Year,,\nProduct,2025,2026,Grand Total\nTea,10,20,30\nCoffee,30,40,70\n",
  "Sum of Amount,Month,,\nRow Labels,1,2,3\nTea,10,20,5\nCoffee,30,40,5\n",
  "Sales,EUR,EUR\nRegion,2026,2025\nNorth,10,20\nSouth,30,40\n",
  "Report,Exported 2026-01-03,\nName,City,Dept\nAnn,Oslo,HR\nBob,Lima,IT\n",
])("the caption of %j is not taken for its header", (text) => {
  expect(() => parseCsv(text)).toThrow("Row 1 could be the header, or a title above the header in row 2");
  expect(parseCsv(text, { headerRow: 2 })).toHaveLength(2);
});

test.each(["name,age,\nAnn,30,new\nBob,41,\n", "name,from,to\nAnn,2020,2021\nBob,2018,2024\n"])(
  "the first record of %j is not taken for a header",
  (text) => expect(parseCsv(text)).toHaveLength(2),
);

test("a header that starts as a comment does is not passed over", () => {
  expect(parseCsv("# of units,Product\n12,Pen\n7,Ink\n")).toEqual([
    { "# of units": 12, Product: "Pen" },
    { "# of units": 7, Product: "Ink" },
  ]);
  expect(() => parseCsv("# Name,City\nAnn,Paris\nBob,Rome\n")).toThrow("Row 1 could be the header, or a title");
  expect(() => parseCsv("# Staff\n# Name,City\nAnn,Paris\nBob,Rome\n")).toThrow("Row 2 could be the header");
});
