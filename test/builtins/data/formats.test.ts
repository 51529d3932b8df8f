import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lab } from "../../support/lab.ts";
import { library } from "../../support/library.ts";
import { sandbox } from "../../support/sandbox.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["a.csv", Buffer.from("name;n\r\nRen\xe9;5", "latin1")],
  ["a.csv", utf16("name\tn\r\nRené\t5\r\n")],
  ["a.tsv", utf16("name\tn\r\nRené\t5\r\n").swap16()],
  ["a.json", utf16('[{"name":"René","n":5}]')],
  ["a.json", Buffer.from('[{"name":"Ren\xe9","n":5}]', "latin1")],
  ["a.json", '// people\n[{"name":"René", /* count */ "n":5,},]'],
  ["a.jsonl", '\ufeff{"name":"René","n":5}\r\n\r\n'],
])("reads %s: %#", async (path, bytes) => {
  const { call, write } = await library();
  write(path, bytes);
  expect(await call("data.read", { path })).toEqual([{ name: "René", n: 5 }]);
});

test("JSON lines in a .json file are rows, and broken JSON is refused with its line", async () => {
  const { call, write } = await library();
  write("a.json", '{"a":1}\n{"a":"http://x"}\n');
  expect(await call("data.read", { path: "a.json" })).toEqual([{ a: 1 }, { a: "http://x" }]);
  write("b.json", '{\n"a": 1\n"b": 2\n}');
  await expect(call("data.read", { path: "b.json" })).rejects.toThrow(/line 3/);
});

test("UTF-16 with no mark is refused, and so is a file past the limit", async () => {
  const { call, write } = await library();
  write("a.csv", Buffer.from("a,b\n1,2\n", "utf16le"));
  await expect(call("data.read", { path: "a.csv" })).rejects.toThrow(/UTF-16/);
  truncateSync(write("b.csv", ""), 40_000_001);
  await expect(call("data.read", { path: "b.csv" })).rejects.toThrow(/larger than the 40 MB/);
});

test("a .tsv is split by tabs alone", async () => {
  const { call, write } = await library();
  write("a.tsv", "a,b\n1,2\n");
  expect(await call("data.read", { path: "a.tsv" })).toEqual([{ "a,b": "1,2" }]);
});

test.each([
  ["a.yaml", "b.yml", "# why\nmode: 0644\npython: 3.10\nenv: !Ref Foo\n"],
  ["a.json", "b.json", '// why\n{"2": 1e400, "1": 12345678901234567.89}'],
  ["a.csv", "b.csv", utf16('Title\r\n\r\ncountry;2025;2024\r\n"Peru";1,50;+49\r\n')],
])("converting %s to %s copies its bytes, and replaces no file", async (from, to, content) => {
  const { call, write, cwd } = await library();
  write(from, content);
  await call("data.convert", { from, to });
  expect(readFileSync(join(cwd, to))).toEqual(Buffer.from(content));
  await expect(call("data.convert", { from, to })).rejects.toThrow(/already exists/);
});

test("converting keeps the order of keys and the digits of numbers", async () => {
  const { call, write, read } = await library();
  write("a.json", '[{"2":3.10,"1":12345678901234567.89}]');
  for (const to of ["b.jsonl", "b.csv", "b.yaml"]) await call("data.convert", { from: "a.json", to });
  expect(read("b.jsonl")).toBe('{"2":3.10,"1":12345678901234567.89}\n');
  expect(read("b.csv")).toBe("2,1\n3.10,12345678901234567.89\n");
  expect(read("b.yaml")).toBe('- "2": 3.10\n  "1": 12345678901234567.89\n');
});

test("a refused row is settled on the command line, and a row of totals is a notice", async () => {
  const { cli, write } = sandbox();
  write("a.csv", "name,weight\n,kg\nAnn,60\nBo,70\nTotal,130\n");
  expect((await cli("data", "read", "a.csv")).stdout).toMatch(/Row 2 .*skip_rows/s);
  const { data, notices } = await cli("data", "read", "a.csv", "--skip-rows", "2");
  expect(data).toHaveLength(2);
  expect(notices).toEqual([expect.stringContaining("Left out row 5")]);
});

test("a row that is refused in a plan comes with the command that edits the plan", async () => {
  const { cli, write } = sandbox();
  write("a.csv", "city,total\nOslo,40\nOslo,10\nSubtotal,50\nLima,250\n");
  const { error, data } = await cli("ask", "add up the total column of a.csv", "--yes");
  expect(error.suggestion).toMatch(new RegExp(`skip_rows.*behest plans edit ${data.job.plan_id}`, "s"));
});

test("groups that differ only in letter case are kept apart, with a notice", async () => {
  const { cli } = sandbox();
  const group = (...cities) => cli("data", "group", "--by", "c", "--rows", JSON.stringify(cities.map((c) => ({ c }))));
  const { data, notices } = await group("Oslo", "Lima", "oslo ");
  expect([data.length, notices]).toEqual([3, [expect.stringContaining('"Oslo" and "oslo "')]]);
  expect((await group("Oslo", "Lima", "Oslo")).notices).toBeUndefined();
});

test("the keys of an object on the command line are counted", async () => {
  expect((await sandbox().cli("data", "count", "--rows", '{"a":1,"b":2}')).data).toBe(2);
});

describe("between separate steps", () => {
  const HEADER = ",country,2025,2024,phone\n";
  const rowsOf = (count) =>
    Array.from(
      { length: count },
      (_, at) => `${at},"x\r\ny ${at}","${(1000 * at + 1000).toLocaleString("en")}.50",${at}.10,+49151${at}\n`,
    );
  const plan = (middle, paths = ["a.csv", "b.csv"]) => ({
    steps: [
      { id: "read", use: "data.read", with: { path: paths[0] } },
      ...middle,
      { id: "write", use: "data.write", with: { path: paths[1], value: "${{ steps.rows.output }}" } },
    ],
  });
  const using = (use, args) => ({ id: "rows", use, with: { rows: "${{ steps.read.output }}", ...args } });
  const value = (source) => ({ id: "rows", value: `\${{ steps.read.output${source} }}` });

  test.each([
    [using("data.sort", { by: "2025", order: "descending" }), [2, 1, 0]],
    [using("data.top", { by: "2024", limit: 2 }), [2, 1]],
    [using("data.filter", { by: "2024", above: 1 }), [1, 2]],
    [using("data.filter", { by: "2024", above: 100 }), []],
    [value(".filter(row => row['2024'] < 1)"), [0]],
    [value(".sortBy('2025', 'desc').slice(0, 1)"), [2]],
    [value(".map(row => ({ ...row, phone: row.phone }))"), [0, 1, 2]],
    [value(".map(row => row.omit('nothing'))"), [0, 1, 2]],
  ])("each cell and the columns' order are kept: %j", async (step, kept) => {
    const { behest, write, read } = await library();
    const rows = rowsOf(3);
    write("a.csv", HEADER + rows.join(""));
    await behest.execute(write("plan.yaml", plan([step])), { yes: true });
    expect(read("b.csv")).toBe(HEADER + kept.map((at) => rows[at]).join(""));
  });

  test.each([3, 20_000])("they are kept after a resume, with %i rows", async (count) => {
    const { cli, write, read, go } = lab();
    const rows = rowsOf(count);
    write("a.csv", HEADER + rows.join(""));
    const sort = { ...using("data.sort", { by: "2025", order: "descending" }), needs: ["stop"] };
    write("plan.yaml", plan([{ id: "stop", use: "lab.flaky", needs: ["read"] }, sort]));
    expect((await cli("execute", "plan.yaml", "--yes")).exitCode).not.toBe(0);
    go();
    expect((await cli("jobs", "resume", "last", "--yes")).exitCode).toBe(0);
    expect(read("b.csv") === HEADER + rows.toReversed().join("")).toBe(true);
  });

  test.each([3, 20_000])("--format csv keeps them, and jobs output gives plain JSON, with %i rows", async (count) => {
    const { cli, write } = sandbox();
    const text = HEADER + rowsOf(count).join("");
    write("a.csv", text);
    const { stdout } = await cli("run", "--format", "csv", "data.read", "a.csv");
    expect(`${stdout}\n` === text).toBe(true);
    const rows = JSON.parse((await cli("jobs", "output", "last")).stdout);
    expect(rows).toHaveLength(count);
    expect(rows[1]).toEqual({ column_1: 1, country: "x\r\ny 1", 2025: 2000.5, 2024: 1.1, phone: "+491511" });
  });

  test("a result that is too large to print is not printed as a row of its own", async () => {
    const { cli, write } = sandbox();
    write("a.csv", `id,text\n${`1,${"x".repeat(1000)}\n`.repeat(18_000)}`);
    expect((await cli("run", "--format", "csv", "data.read", "a.csv")).error.message).toMatch(/too large/);
    const { stdout } = await cli("jobs", "output", "last");
    expect(JSON.parse(stdout)).toHaveLength(18_000);
  });

  test("JSON is unchanged", async () => {
    const { behest, write, read } = await library();
    const text = '{\n  "2": 1e400,\n  "1": [\n    12345678901234567.89,\n    1.0\n  ]\n}\n';
    write("a.json", text);
    await behest.execute(write("plan.yaml", plan([value("")], ["a.json", "b.json"])), { yes: true });
    expect(read("b.json")).toBe(text);
  });

  test("a 33 MB table is added up within a heap of 512 MB", { timeout: 180_000 }, async () => {
    const { cli, write } = sandbox({ NODE_OPTIONS: "--max-old-space-size=512" });
    const rows = Array.from({ length: 900_000 }, (_, at) => `${at},customer ${at},north,12.50,${at % 7}\n`);
    write("a.csv", `id,customer,region,amount,quantity\n${rows.join("")}`);
    const steps = [plan([]).steps[0], using("data.total", { column: "amount" })];
    write("plan.yaml", { steps });
    expect((await cli("execute", "plan.yaml", "--yes")).data.job.output).toBe(11_250_000);
  });
});
