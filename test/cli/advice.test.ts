// An error gives its cause first, and then advice that can work.

import { describe, expect, test } from "vitest";
import { loopback, sandbox } from "../support/sandbox.ts";

/** Nothing calls it: the advice only asks whether a model is set. */
const WITH_MODEL = { OPENAI_BASE_URL: "http://127.0.0.1:1/v1", OPENAI_MODEL: "unused" };
const said = ({ error }) => `${error.message}\n${error.suggestion}`;

function withSales(variables?) {
  const box = sandbox(variables);
  box.write("sales.csv", "name,amount\nann,3\n");
  const read = { id: "read", use: "data.read", with: { path: "sales.csv" } };
  const runAfterRead = (step) => box.cli("execute", box.write("plan.yaml", { steps: [read, { id: "next", ...step }] }));
  return { ...box, runAfterRead };
}

const query = (sql) => ({ use: "data.query", with: { tables: { sales: "sales.csv" }, sql } });

describe("after a failed job", () => {
  test.each([
    ["a missing column", { value: "${{ steps.read.output[0].amont }}" }],
    ["a wrong type", { value: "${{ steps.read.output[0].name.toFixed(2) }}" }],
    ["a for_each over an object", { for_each: "${{ steps.read.output[0] }}", value: 1 }],
    ["an argument of the wrong type", { use: "fs.read", with: { path: "${{ steps.read.output[0].amount }}" } }],
    ["a query that cannot be read", query("selct amount from sales")],
    ["a query that does not fit", query("select name, sum(amount) from sales")],
    ["a query of another table", query("from orders")],
  ])("%s is to be corrected, by hand if there is no model", async (_, step) => {
    const { error, data } = await withSales().runAfterRead(step);
    expect(error.suggestion).toContain(`behest plans edit ${data.job.plan_id}`);
    expect(error.suggestion).not.toMatch(/jobs resume|--fix/);
    expect(Object.keys(error)).toEqual(["code", "type", "message", "suggestion", "retryable"]);
  });

  test("a model is offered if there is one", async () => {
    const { error, job_id } = await withSales(WITH_MODEL).runAfterRead({ value: "${{ steps.read.output[0].x }}" });
    expect(error.suggestion).toContain(`behest ask --fix ${job_id}`);
  });

  test("a direct call has no plan to correct", async () => {
    const { error } = await withSales().cli("data", "query", "--sql", "selct 1");
    expect(error.suggestion).not.toContain("plans edit");
  });

  test("a cause outside the plan is followed by a resume, which works", async () => {
    const box = withSales();
    const { error, job_id, data } = await box.runAfterRead({ use: "fs.read", with: { path: "late.txt" } });
    expect(error.suggestion).toContain(`behest jobs resume ${job_id}`);
    const byHand = `behest plans edit ${data.job.plan_id}`;
    expect(said(await box.cli("ask", "--fix", job_id))).toContain(byHand);
    box.write("late.txt", "here");
    expect((await box.cli("jobs", "resume", job_id)).ok).toBe(true);
    expect(said(await box.cli("ask", "--fix", job_id))).toContain(byHand);
  });

  test("the id of a job is told from that of its plan", async () => {
    const box = withSales();
    const { job } = (await box.runAfterRead({ value: 1 })).data;
    expect(said(await box.cli("execute", job.id))).toContain(`id of a job.\nIts plan is ${job.plan_id}.`);
    expect(said(await box.cli("jobs", "show", job.plan_id))).toContain("id of a plan");
  });

  test("an undo that is done names the job that takes it back", async () => {
    const box = withSales();
    const { job_id } = await box.cli("fs", "delete", "sales.csv", "--yes");
    await box.cli("undo", "--yes");
    const { error } = await box.cli("undo", job_id);
    await box.cli("undo", /behest undo (\w+)/.exec(error.suggestion)[1], "--yes");
    expect(box.exists("sales.csv")).toBe(false);
  });
});

test.each([
  ["fs.raed notes.txt", 92, "`fs.raed`.\ndid you mean `fs.read`?"],
  ["fs raed notes.txt", 92, "`fs.raed`.\ndid you mean `fs.read`?"],
  ["show me the files", 92, 'behest ask "show me the files"'],
  ["status", 92, "`git.status`"],
  ["history", 92, "`behest --help` lists the commands."],
  ["help nosuchword", 92, "no command or namespace `nosuchword`"],
  ["execute todo", 92, "did you mean `workflow.todos`?"],
  ["execute workflow.nope", 92, "behest search"],
  ["execute last --limit 1", 85, "--input NAME=VALUE"],
  ["fs list src", 85, "It takes --path, "],
  ["fs list --yse", 85, "did you mean `--yes`?"],
  ["fs read", 82, "add --path VALUE"],
  ["sys run ls -la", 85, "write --NAME=-la"],
  ["jobs show", 85, "or `last`"],
  ["jobs list --format xml", 85, "Use one of"],
  ["schedules add daily last --cron 0 9 * * *", 85, "Put quotes around"],
  ["sources remove shop", 92, "behest openapi add"],
  ["http get example", 82, "expected a whole address"],
  ["git log", 105, /Run it in a git repository, or name one with --cwd\.$/],
])("`%s` exits %i, and says %s", async (line, code, advice) => {
  const result = await sandbox().cli(...line.split(" "));
  expect(result.exitCode).toBe(code);
  expect(said(result)).toMatch(advice);
});

test("`help` takes a namespace", async () => {
  expect((await sandbox().cli("help", "git")).stdout).toContain("git.log");
});

test.each([
  ["steps:\n\t- id: a", "2: It is indented with a tab."],
  ["steps:\n  - id: a\n   use: fs.list", "3: It does not line up"],
  ["steps:\n  - id: a\n    description: a: b", "3: A value has a colon in it"],
  ["steps:\n  - id: a\n    use fs.list\n    value: 1", "3: It is not of the form `key: value`."],
  ["steps: [\n", "A [ on or above this line is not closed."],
  ["steps: {\n", "A { on or above this line is not closed."],
  ['description: "open\nsteps: []', "A quote on or above this line is not closed."],
  ["just words", "expected keys with values (description, examples, inputs, steps"],
  ["steps: [{ id: a, value: 1, needs: b }]", "expected a list, but got text; write its items as [a, b]"],
  ["steps: [{ id: a, use: fs.list, retry: 3 }]", "(attempts, backoff, max_backoff), but got a number"],
  ["steps: [{ id: a, run: ls }]", "did you mean `use`?"],
  ["steps: [{ id: a, use: ls -la }]", "start a program with sys.run"],
  ["steps: [{ id: a, value: '${{ 1 + 2' }]", "`}}` is missing in ${{ 1 + 2. For the text"],
])("the plan %j is refused with %j", async (text, words) => {
  const box = sandbox();
  await expect((await box.open()).plan(box.write("plan.yaml", text))).rejects.toThrow(words);
});

test("a setting inside a single value is refused, with advice that works", async () => {
  const box = sandbox();
  box.writeHome("config.yaml", "model: small\n");
  const { error } = await box.cli("config", "set", "model.name", "small");
  expect(error).toMatchObject({ code: 78, suggestion: expect.stringContaining("`behest config unset model`") });
  await box.cli("config", "unset", "model");
  expect((await box.cli("config", "set", "model.name", "small")).ok).toBe(true);
});

test("a project's plan points to `trust`, and its manifest not to `repair`, which refuses it", async () => {
  const box = sandbox();
  box.write(".behest/plans/hello.yaml", { steps: [{ id: "a", value: 1 }] });
  const capabilities = { go: { effect: "read", exec: { argv: ["false"] } } };
  box.write(".behest/capabilities/my.yaml", { namespace: "my", capabilities });
  expect(said(await box.cli("execute", "hello"))).toContain("behest trust");
  await box.cli("trust", "--yes");
  expect(said(await box.cli("my", "go"))).toMatch(/my\.yaml is at fault, edit it, and run `behest trust`\.$/);
});

test("a capability that did not load is shown its own fault alone", async () => {
  const box = sandbox();
  const capabilities = { a: { effect: "reed", exec: { argv: ["true"] } }, b: { exec: { argv: "true" } } };
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities });
  const { error } = await box.cli("my", "a");
  expect(error.suggestion).toContain("capabilities.a.effect");
  expect(error.suggestion).not.toContain("capabilities.b");
});

test.each([
  [401, "The server wants a key or a token."],
  [404, "Check the address"],
])("a %i from a bundled capability does not blame its manifest", async (status, advice) => {
  const { url } = await loopback((_, response) => response.writeHead(status).end());
  const { job } = await (await sandbox().open()).run("http.get", { url });
  expect(job.error.suggestion).toContain(advice);
  expect(job.error.suggestion).not.toContain("repair");
});

test.each([
  [200, "ends in /v1"],
  [401, "set OPENAI_API_KEY"],
])("a model's address that answers %i says to check what can be wrong", async (status, advice) => {
  const { url } = await loopback((_, response) => response.writeHead(status).end("hello"));
  expect(said(await sandbox({ ...WITH_MODEL, OPENAI_BASE_URL: url }).cli("ask", "write a poem"))).toContain(advice);
});
