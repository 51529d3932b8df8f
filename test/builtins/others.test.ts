import { describe, expect, test } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";
import { library } from "../support/library.ts";
import { loopback } from "../support/sandbox.ts";

test("the bundled manifests and plans all load", async () => {
  const notices = [];
  const { behest } = await library({ onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([]);
  expect(await behest.list("workflow")).toHaveLength(4);
});

test("data steps keep every document, digit and sign", async () => {
  const { call, write } = await library();
  write("a.yaml", "---\na: 1\n---\nb: 2\n---\n");
  expect(await call("data.read", { path: "a.yaml" })).toEqual([{ a: 1 }, { b: 2 }, null]);
  write("b.jsonl", '{"a":1}\n{"a":\n');
  await expect(call("data.read", { path: "b.jsonl" })).rejects.toThrow(/line 2/);
  const rows = [
    { phone: "+44 20", version: "3.10", amount: 1234567890123.45 },
    { phone: "'=x", version: "3.9", amount: 0.01 },
  ];
  for (const [path, value] of Object.entries({ "c.csv": rows, "d.json": "main" })) {
    await call("data.write", { path, value });
    expect(await call("data.read", { path })).toEqual(value);
  }
  expect(await call("data.total", { rows, column: "amount" })).toBe(1234567890123.46);
  expect(await call("data.last", { rows, limit: 1 })).toEqual([rows[1]]);
  expect(await call("data.distinct", { rows: [...rows, ...rows], column: "version" })).toEqual(["3.10", "3.9"]);
});

describe("text", () => {
  test("search and count pass over binary files", async () => {
    const { call, write } = await library();
    write("a.ts", "// TODO a.b TODO\r\naxb é😀");
    write("b.bin", "\0TODO");
    expect(await call("text.search", { pattern: "a.b" })).toEqual([
      { path: "a.ts", line: 1, text: "// TODO a.b TODO" },
    ]);
    expect(await call("text.search", { pattern: "A.B", regex: true, ignore_case: true })).toHaveLength(2);
    expect(await call("text.files", { pattern: "TODO" })).toEqual([{ path: "a.ts", matches: 2 }]);
    expect((await call("workflow.todos"))[0]).toEqual({ marker: "TODO", count: 2, most_in: ["a.ts"] });
    expect(await call("text.occurrences", { pattern: "TODO" })).toBe(2);
    expect(await call("text.count", { path: "." })).toBe(2);
    expect(await call("text.count", { path: "a.ts", unit: "words" })).toBe(6);
    expect(await call("text.count", { text: "é😀\n", unit: "characters" })).toBe(3);
    expect(await call("text.count", { text: "a\n\n" })).toBe(2);
    expect(await call("text.filter", { text: "a\nb\n", pattern: "b" })).toEqual(["b"]);
    await expect(call("text.search", { pattern: "(", regex: true })).rejects.toThrow(/regular expression/);
  });

  test("replace changes only the matches", async () => {
    const { call, write, read } = await library();
    write("a.txt", "\ufeffcost: 5\r\n");
    await call("text.replace", { path: "a.txt", pattern: "cost", replacement: "$&" });
    await call("text.replace", { path: "a.txt", pattern: "(\\d)", replacement: "$1 each", regex: true });
    expect(read("a.txt")).toBe("\ufeff$&: 5 each\r\n");
  });
});

describe("data", () => {
  const rows = [
    { Name: "b", total: 0.1, id: 9007199254740993n },
    { Name: "no", total: 10, id: 2 },
    { Name: "a", total: null, id: 3 },
    { Name: "b", total: 0.2, id: 4 },
  ];

  test.each(["json", "yaml", "csv", "tsv", "jsonl"])("%s keeps every value", async (extension) => {
    const { call } = await library();
    await call("data.write", { path: `x.${extension}`, value: rows });
    await call("data.convert", { from: `x.${extension}`, to: "y.json" });
    expect(await call("data.read", { path: "y.json" })).toEqual(rows);
  });

  test("columns are found in any case, and empty cells go last", async () => {
    const { call } = await library();
    const totals = (found) => found.map(({ total }) => total);
    expect(totals(await call("data.sort", { rows, by: "Total" }))).toEqual([0.1, 0.2, 10, null]);
    expect(totals(await call("data.top", { rows, by: "total", limit: 2 }))).toEqual([10, 0.2]);
    expect(totals(await call("data.top", { rows, by: "name", limit: 1 }))).toEqual([null]);
    expect(totals(await call("data.filter", { rows, by: "total", below: 1 }))).toEqual([0.1, 0.2]);
    expect(await call("data.group", { rows, by: "name", sum: "total" })).toContainEqual({
      key: "b",
      count: 2,
      sum: 0.3,
    });
    expect(await call("data.total", { rows, column: "id" })).toBe(9007199254741002n);
    expect(await call("data.get", { value: { a: { b: 1 } }, field: "a.b" })).toBe(1);
    await expect(call("data.sort", { rows, by: "totl" })).rejects.toThrow(/did you mean `total`/);
  });

  test.each([[["$9", "$1,000"]], [["3/4/2026", "1/5/2026"]], [[1, 2, "n/a"]]])(
    "%j is not sorted by guess",
    async (cells) => {
      const { call } = await library();
      await expect(call("data.sort", { rows: cells.map((x) => ({ x })), by: "x" })).rejects.toThrow(
        /certain|plain number/,
      );
    },
  );
});

test("http fetches, sends, checks and downloads", async () => {
  const { call, read, exists } = await library();
  const { url, requests } = await loopback(({ url }, response) => {
    if (url === "/cut.txt")
      return response.writeHead(200, { "content-length": 99 }).write("part", () => response.destroy()) && response;
    return url === "/gone" ? response.writeHead(404).end() : { up: true };
  });
  expect(await call("http.get", { url })).toEqual({ up: true });
  await call("http.request", { url, method: "PUT", headers: { "x-a": "1" }, body: { a: 1 } });
  expect(requests[1]).toMatchObject({ method: "PUT", headers: { "x-a": "1" }, body: '{"a":1}' });
  expect((await call("workflow.health-check", { urls: [url, `${url}/gone`] })).down).toEqual([`${url}/gone`]);
  await call("http.download", { url: `${url}/a%2F..%2Freport.json` });
  expect(read("report.json")).toBe('{"up":true}');
  await expect(call("http.download", { url: `${url}/gone` })).rejects.toThrow(/404/);
  await expect(call("http.download", { url: `${url}/cut.txt` })).rejects.toThrow();
  expect([exists("gone"), exists("cut.txt")]).toEqual([false, false]);
});

describe("sys", () => {
  const has = (program) => Boolean(findProgram(program, process.env));

  test("tells the disk and the date, and runs a program", async () => {
    const { call } = await library();
    const { free, total } = await call("sys.disk");
    expect(free).toBeLessThanOrEqual(total);
    expect((await call("sys.memory")).total).toBeGreaterThan(0);
    expect(Date.parse((await call("sys.date")).iso)).toBeLessThanOrEqual(Date.now());
    expect(await call("sys.run", { program: process.execPath, args: ["-p", "1 + 1"] })).toBe("2");
  });

  test.skipIf(!has("ps") || !(has("ss") || has("lsof")))("finds this process and its port", async () => {
    const { call } = await library();
    const port = Number(new URL((await loopback(() => ({}))).url).port);
    expect(await call("sys.ports", { port })).toMatchObject([{ port, address: "127.0.0.1", pid: process.pid }]);
    expect(await call("sys.processes")).toContainEqual(expect.objectContaining({ pid: process.pid }));
  });
});

test("llm steps send no tools, and hold the answer to its schema", async () => {
  const replies = ["Short.", '{"answer":"maybe"}', '{"answer":"bug"}', '{"answer":{"n":"x"}}', "no"];
  const { url, requests } = await loopback(() => ({ choices: [{ message: { content: replies.shift() } }] }));
  const { call } = await library({}, { OPENAI_BASE_URL: url, OPENAI_MODEL: "test" });
  expect(await call("llm.summarize", { input: [{ a: 1 }] })).toBe("Short.");
  expect(await call("llm.classify", { input: "It crashes", labels: ["bug", "idea"] })).toBe("bug");
  const schema = { type: "object", properties: { n: { type: "number" } } };
  await expect(call("llm.extract", { input: "x", schema })).rejects.toThrow(/does not fit/);
  expect(requests.map(({ body }) => JSON.parse(body).tools)).toEqual(Array(5).fill(undefined));
});
