import { join } from "node:path";
import { expect, test } from "vitest";
import { workbookChunks } from "../../../src/formats/xlsx-output.ts";
import { shop } from "../shop.ts";
import { MANY, plan, query, read, SALES, times, value, withFiles, writeDatabase } from "./support.ts";

const onRows = (use, args, id = "next", from = "rows") => ({
  id,
  use,
  with: { rows: `\${{ steps.${from}.output }}`, ...args },
});
const over = (expression) => value(`steps.rows.output${expression}`);

/** Gives a function that says what goes back to a model which insists on a plan, and how that ends. */
async function checker() {
  let draft = {};
  const { behest, write, cwd } = await withFiles(() => ({
    choices: [{ message: { content: JSON.stringify(draft) }, finish_reason: "stop" }],
  }));
  write("large.csv", `${SALES}${"West,1,2026-03-01\n".repeat(MANY)}West,unknown,\n`);
  write("large.jsonl", `${times(MANY, (id) => JSON.stringify({ id, kind: "plain" })).join("\n")}\n{"id":0,"late":1}\n`);
  write("conf.json", '{"server": {"port": 1}, "name": "x"}');
  write("people.csv", "Secretive,1\nBob,2\n");
  write("parts/a.csv", SALES);
  write("parts/b.csv", "region,extra\nEast,1\nWest,2\n");
  write("book.xlsx", Buffer.concat([...(await workbookChunks([{ id: 1 }, { id: 2 }], "Items", () => {}))]));
  writeDatabase(join(cwd, "shop.db"), "CREATE TABLE orders (id INTEGER, total REAL); CREATE TABLE people (id INTEGER)");
  return async (...steps) => {
    draft = plan(...steps);
    const { explain, plan: stored } = await behest.ask("do it", { explain: true }).catch(({ data }) => data);
    return {
      sentBack: JSON.stringify(explain.attempts[0].faults),
      isRefused: !stored,
      doubts: stored?.doubts?.length ?? 0,
    };
  };
}

test("a wrong name goes back for repair, and is never shown", async () => {
  const check = await checker();
  const drafts = [
    ["did you mean `amount`", read("sales.csv"), over(".map(row => row.amout)")],
    ["did you mean `amount`", read("sales.csv"), over('.sum("amout")')],
    ["did you mean `amount`", read("large.csv"), over(".map(row => row?.amout ?? 0)")],
    ["did you mean `server.port`", read("conf.json"), over(".port")],
    ["did you mean `region`", read("sales.csv"), onRows("data.group", { by: "regio" })],
    [
      "`cost`",
      read("sales.csv"),
      onRows("data.sort", { by: "day" }),
      onRows("data.total", { column: "cost" }, "sum", "next"),
    ],
    ["no column `cost`", query("SELECT sum(cost) FROM t")],
    ["no column `cost`", query("SELECT s.cost FROM s WHERE region = $name", { s: "large.csv" })],
    ["no column `cost`", query("SELECT cost FROM t", "parts/*.csv")],
    ["no column `cost`", query("SELECT cost FROM shop.orders", { shop: "shop.db" })],
    [
      "no column `cost`",
      read("sales.csv"),
      { ...query("SELECT cost FROM t", { t: "${{ steps.rows.output }}" }), id: "q" },
    ],
    ["no table `order_lines`", query("SELECT 1 FROM shop.order_lines", { shop: "shop.db" })],
    ["no sheet `Sales`", read("book.xlsx", { sheet: "Sales" })],
    ["does not fit its tables", query("SELECT sum(region) FROM t")],
    ["cannot be read", query("SELEKT 1")],
    ["did you mean `total`", query("SELECT sum(amount) AS total FROM t"), over("[0].totl")],
  ];
  for (const [fault, ...steps] of drafts) {
    expect(await check(...steps), JSON.stringify(steps)).toMatchObject({
      sentBack: expect.stringContaining(fault),
      isRefused: true,
    });
  }
});

test("a plan that may be right is not refused", async () => {
  const check = await checker();
  const rewrite = { id: "write", use: "fs.write", with: { path: "sales.csv", content: "cost\n1\n", overwrite: true } };
  const sure = [
    [read("sales.csv"), onRows("data.total", { column: "Amount" })],
    [read("large.csv"), over('.filter(row => row.amount === "unknown")')],
    [read("sales.csv", { separator: ";" }), over('[0]["region,amount,day"]')],
    [rewrite, { ...read("sales.csv"), after: ["write"] }, over("[0].cost")],
    [read("people.csv"), over("[0].name")],
    [query("SELECT name FROM t", "people.csv")],
    [query("SELECT REGION, year(day) AS y, count(*) FROM t GROUP BY ALL"), over('[0]["count_star()"]')],
    [query("SELECT extra, amount, file FROM t", { t: { path: "parts/*.csv", file_column: "file" } })],
    [query("SELECT round(total), lower(id::VARCHAR) FROM orders", { orders: "shop.db" })],
    [query("SELECT id FROM book.items", { book: "book.xlsx" })],
  ];
  for (const steps of sure)
    expect(await check(...steps), JSON.stringify(steps)).toEqual({ sentBack: "[]", isRefused: false, doubts: 0 });

  const doubtful = [
    [read("large.jsonl"), over(".filter(row => row.late)")],
    [query("SELECT late FROM t", "large.jsonl")],
    [query("SELECT lower(amount) FROM t", "large.csv")],
    [read("conf.json"), over(".workspaces ?? []")],
  ];
  for (const steps of doubtful)
    expect(await check(...steps), JSON.stringify(steps)).toMatchObject({ isRefused: false, doubts: 1 });
});

test("a plan is recalled only while its files keep their shapes", async () => {
  const { behest, write } = await withFiles(plan(read("sales.csv"), over('.sum("amount")')));
  const plannerOf = async (request) => (await behest.ask(request).catch(() => ({ planner: "model" }))).planner;
  await behest.ask("total amount in sales.csv", { yes: true });
  write("sales.csv", `${SALES}East,,2026-05-01\n`);
  write("alike.csv", SALES);
  write("other.csv", SALES.replace("amount", "cost"));
  expect(await plannerOf("total amount in sales.csv")).toBe("recall");
  expect(await plannerOf("total amount in alike.csv")).toBe("recall");
  expect(await plannerOf("total amount in other.csv")).toBe("model");
  write("sales.csv", SALES.replace("12.5", "$12.50"));
  expect(await plannerOf("total amount in sales.csv")).toBe("model");
});

test.each([
  ["an expression", [read("sales.csv"), over("[0].amount")]],
  ["a data step", [read("sales.csv"), onRows("data.total", { column: "amount" })]],
  ["a query", [query("SELECT amount FROM t")]],
])("a column that has gone from %s suggests a fix, and no resume", async (_, steps) => {
  const { behest, write, cli } = await withFiles(plan(...steps));
  const asked = await behest.ask("total sales.csv");
  write("sales.csv", SALES.replace("amount", "cost"));
  const { error, data } = await cli("execute", asked.plan.id);
  expect(error.suggestion).toContain(`behest ask --fix ${data.job.id}`);
  expect(error.suggestion).not.toContain("jobs resume");
});

test("a path that the model made up goes back for repair, unless the request or an earlier step gives it", async () => {
  const read = (path) => ({ id: "read", use: "fs.read", with: { path } });
  const write = { id: "write", use: "fs.write", with: { path: "new.txt", content: "x" } };
  for (const [request, steps, calls] of [
    ["show my jottings", [read("notes/*.txt")], 2],
    ["show later.txt", [read("later.txt")], 1],
    ["make a file, and show it", [write, { ...read("new.txt"), after: ["write"] }], 1],
  ]) {
    const box = await shop({ steps }, { steps: [read("notes/a.txt")] });
    box.write("notes/a.txt", "x");
    expect((await box.behest.ask(request)).plan.usage.calls, request).toBe(calls);
  }
});
