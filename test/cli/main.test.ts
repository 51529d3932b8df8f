import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { sandbox } from "../support/sandbox.ts";
import { refundLarge, shop } from "../support/shop.ts";

function setUp() {
  const box = sandbox();
  box.writeHome("capabilities/shop.yaml", { ...shop, passthrough: ["echo"] });
  box.write("refund.yaml", refundLarge);
  return box;
}

describe("a direct call", () => {
  test("gives the output in the envelope, with its job", async () => {
    const { cli } = setUp();
    const result = await cli("shop", "order", "list", "--limit", "1");
    expect(result).toMatchObject({
      exitCode: 0,
      version: "1.0",
      ok: true,
      command: "run",
      data: [{ id: "a", total: 50 }],
    });
    expect((await cli("jobs", "show", "last")).data.job.id).toBe(result.job_id);
    expect((await cli("plans", "list")).data).toEqual([]);
  });

  test("a value that starts like -y or -h stays whole, and approves nothing", async () => {
    const { cli } = setUp();
    expect((await cli("shop", "echo", "--text", "-yes", "--tags", "-hello")).data).toMatchObject({
      text: "-yes",
      tags: ["-hello"],
    });
    expect((await cli("shop", "order", "refund", "--id", "-yx")).ok).toBe(false);
    expect((await cli("shop", "order", "refund", "-y", "--id", "a")).ok).toBe(true);
  });

  test("types its flags by the schema, and keeps text as text", async () => {
    const flags = "--dry-run --no-colour --sizes 1,2 --sizes=3 --tags a,b --tags 007 --input format=x".split(" ");
    const { data } = await setUp().cli("run", "shop.echo", "${{ 1 + 1 }}", ...flags);
    expect(data).toEqual({
      text: "${{ 1 + 1 }}",
      dry_run: true,
      colour: false,
      sizes: [1, 2, 3],
      tags: ["a,b", "007"],
      format: "x",
    });
  });

  test.each([
    ["shop order list --limt 1", 85, /--limit/],
    ["shop order list --limit", 85, /needs a value/],
    ["shop echo a --tags --dry-run", 85, /--tags needs a value/],
    ["shop order list extra", 85, /extra/],
    ["shop order list --limit many", 82, /expected integer/],
    ["shop order refund", 82, /required/],
    ["shop order refund --id a", 77, /--yes/],
    ["shop order refund --id a -yx", 85, /no flag --yx/],
    ["shop order lst", 92, /shop.order.list/],
    ["serch files", 85, /search/],
    ["plans lst", 85, /list/],
    ["plans show nothing", 92, /plans list/],
    ["shop order refund --id a --yes --format xml", 85, /xml/],
    ["shop order refund --id a --yes --select (", 85, /--select/],
  ])("`%s` exits %i and runs nothing", async (line, code, hint) => {
    const box = setUp();
    const { exitCode, ok, error } = await box.cli(...line.split(" "));
    expect({ exitCode, ok, code: error.code }).toEqual({ exitCode: code, ok: false, code });
    expect(`${error.message} ${error.suggestion}`).toMatch(hint);
    expect(box.exists("refunds.log")).toBe(false);
  });

  test("passes raw arguments on where the manifest opts in, once approved", async () => {
    const { cli } = setUp();
    expect((await cli("shop", "--", "a")).exitCode).toBe(77);
    expect((await cli("shop", "--yes", "--", "--json", "$HOME", "--", "b")).data).toBe("--json $HOME -- b");
    expect((await cli("fs", "--", "a")).exitCode).toBe(85);
  });
});

test("help goes from namespaces to flags, for people and for programs", async () => {
  const { cli } = setUp();
  expect((await cli("shop", "order")).data.map(({ id }) => id)).toEqual(["shop.order.list", "shop.order.refund"]);
  expect((await cli("shop", "order", "list", "-h")).stdout).toMatch(/--status <open\|paid>[\s\S]*default: 20/);
  const { data } = await cli("--help-json");
  expect(data.commands.find(({ name }) => name === "plans").commands.map(({ name }) => name)).toContain("approve");
  expect(data.namespaces).toContainEqual({ name: "shop", description: "The shop's tools", count: 3 });
});

test("--format and --select shape any result", async () => {
  const { cli } = setUp();
  const list = async (...flags) => (await cli("shop", "order", "list", ...flags)).stdout.replaceAll("\r", "");
  expect(await list("--format", "csv")).toBe("id,total\na,50\nb,150");
  expect(await list("--format", "md")).toBe("| id | total |\n| --- | --- |\n| a | 50 |\n| b | 150 |");
  expect(await list("--format", "table")).toBe("id  total\na      50\nb     150");
  expect(await list("--format", "yaml", "--select", "data.map(order => order.id)")).toBe("- a\n- b");
});

test("a plan is reviewed, edited, compared, exported and saved", async () => {
  const box = setUp();
  const { stdout } = await box.cli("plan", "refund.yaml", "--input", "above=10", "--human");
  expect(stdout).toMatch(/input above = 10[\s\S]*--status open[\s\S]*‹item.id›[\s\S]*1 read, 1 write, 0 destructive/);

  const script = box.write(
    "edit.cjs",
    'const fs = require("fs"), f = process.argv[2]; fs.writeFileSync(f, fs.readFileSync(f, "utf8").replace("status: open", "status: paid"))',
  );
  const { data } = await box.cli("plans", "edit", "last", { env: { EDITOR: `"${process.execPath}" ${script}` } });
  expect(data.plan).toMatchObject({ parent: expect.any(String), values: { above: 10 } });
  expect((await box.cli("plans", "diff", "last")).data.diff).toMatch(/^- +status: open\n\+ +status: paid$/m);
  expect(parse((await box.cli("plans", "export", "last")).stdout).steps[0]).toEqual({
    ...refundLarge.steps[0],
    with: { status: "paid" },
  });
  expect((await box.cli("plans", "show", "last", "--format", "mermaid")).stdout).toContain("s0 --> s1");

  await box.cli("plans", "save", "last", "refund");
  expect((await box.cli("plans", "save", "last", "refund")).exitCode).toBe(85);
  expect((await box.cli("workflow", "refund", "--above", "100", "--yes")).data).toEqual([{ id: "b", total: 150 }]);
  expect((await box.cli("plans", "show", "last", { cwd: box.root })).exitCode).toBe(92);
});

test("a plan file's faults name their lines", async () => {
  const box = setUp();
  box.write("bad.yaml", "steps:\n  - id: a\n    use: shop.order.list\n    with:\n      limt: 3\n");
  expect((await box.cli("plan", "bad.yaml")).error.message).toMatch(/bad\.yaml:5: steps\.a\.with\.limt/);
});

test("control characters in a plan never reach the terminal", async () => {
  const box = setUp();
  const text = "\u001b[2J\r\u202e";
  box.write("odd.yaml", {
    description: text,
    steps: [
      { id: "a", use: "shop.order.refund", with: { id: text } },
      { id: "b", value: text },
    ],
  });
  const { stdout, exitCode } = await box.cli("plan", "odd.yaml", "--human");
  expect(exitCode).toBe(0);
  for (const mark of ["\u001b", "\r", "\u202e"]) expect(stdout).not.toContain(mark);
});

test("init gives a working home, and doctor names what breaks it", async () => {
  const box = sandbox();
  await box.cli("init");
  expect((await box.cli("example", "greet", "Ada")).data).toBe("Hello, Ada!");
  expect((await box.cli("doctor")).exitCode).toBe(0);
  box.writeHome("config.yaml", "policy:\n  rule: []\n");
  expect((await box.cli("init")).data.map(({ written }) => written)).toEqual([false, false]);
  expect(await box.cli("doctor")).toMatchObject({
    exitCode: 78,
    data: [{}, { detail: expect.stringMatching(/config\.yaml:2.*rules/) }],
  });
});

test("completion offers commands, capabilities, choices and plan ids", async () => {
  const { cli } = setUp();
  const offered = async (...words) => (await cli("completion", "words", "--", ...words)).stdout.split("\n");
  const { plan } = (await cli("plan", "refund.yaml")).data;
  expect(await offered("s")).toEqual(expect.arrayContaining(["search", "shop"]));
  expect(await offered("--json", "--cwd", "a", "sho")).toEqual(["shop"]);
  expect(await offered("shop", "order", "")).toEqual(["list", "refund"]);
  expect(await offered("shop", "order", "list", "--status", "")).toEqual(["open", "paid"]);
  expect(await offered("execute", "")).toEqual(["last", plan.id]);
});

test("an approval with inputs says how to use it", async () => {
  const { cli } = setUp();
  await cli("plan", "refund.yaml");
  expect((await cli("plans", "approve", "last", "--input", "above=7", "--human")).stdout).toMatch(
    /execute \w+ --input above=7$/,
  );
  expect((await cli("plans", "show", "last", "--human")).stdout).toContain("for one job with above = 7");
});

test("a file's name is not taken for a list of one row", async () => {
  const { cli, write } = sandbox();
  write("a.csv", "id\n1\n2\n");
  for (const action of ["count", "first"]) {
    expect((await cli("data", action, "a.csv")).error.message).toContain('but got "a.csv"');
  }
  expect((await cli("data", "count", '["a.csv", "b.csv"]')).data).toBe(2);
  expect((await cli("data", "first", "--rows", '{"a":1}', "--rows", '{"a":2}')).data).toEqual([{ a: 1 }, { a: 2 }]);
});

test.each(["2026-13-01", "2026-31-01", "2026-02-30", "2026-04-31T10:00"])("%s is refused as a date", async (date) => {
  const { cli } = sandbox();
  for (const step of ["git.log", "fs.find"]) {
    expect((await cli("run", step, "--since", date)).error.message).toContain(date);
  }
});
