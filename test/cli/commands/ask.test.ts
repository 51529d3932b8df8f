import { describe, expect, test } from "vitest";
import { orders, shop } from "../../planner/shop.ts";
import { scriptedModel } from "../../support/model.ts";
import { sandbox } from "../../support/sandbox.ts";

function repository(env) {
  const box = sandbox(env);
  box.git("init", "-q");
  box.git("commit", "--allow-empty", "-m", "By Ann");
  box.git("commit", "--allow-empty", "-m", "By Bob", "--author", "Bob <bob@example.com>");
  return box;
}

test("ask, review, execute, recall and audit, with one model call", async () => {
  const model = await scriptedModel({ steps: [{ id: "log", use: "git.log", with: { author: "Ann" } }] });
  const { cli } = repository(model.env);
  const shown = await cli("ask", "show commits by Ann", "--human");
  expect(shown.stdout).toMatch(/drafted by scripted.*git\.log.*behest execute \w+/s);
  expect((await cli("execute", "last")).data.job.output).toMatchObject([{ subject: "By Ann" }]);
  const again = await cli("ask", "show commits by Bob", "--yes");
  expect(again.data).toMatchObject({ planner: "recall", job: { output: [{ subject: "By Bob" }] } });
  expect((await cli("jobs", "list")).data).toHaveLength(2);
  expect(model.bodies).toHaveLength(1);
});

test("--yes stops at a destructive plan, and --print-prompt sends nothing", async () => {
  const { cli, model } = await shop({ steps: [{ id: "a", use: "shop.wipe" }] });
  expect((await cli("ask", "wipe the orders", "--print-prompt")).data.candidates).toContain("shop.wipe");
  expect(model.bodies).toEqual([]);
  const stopped = await cli("ask", "wipe the orders", "--yes");
  expect(stopped).toMatchObject({ exitCode: 77, error: { type: "approval_required" }, data: { planner: "model" } });
});

test("--stdin reads JSON lines as people save them, and --explain shows the repair", async () => {
  const { cli } = await shop(orders({ nope: 1 }), { steps: [{ id: "n", value: "${{ inputs.stdin.sum('n') }}" }] });
  const input = '\ufeff{"n":2}\r\n\r\n{"n":3}\r\n';
  const { stdout, stderr } = await cli("ask", "add up n", "--stdin", "--yes", "--explain", "--human", { input });
  expect(stdout).toBe("5");
  expect(stderr).toMatch(/no input `nope`.*2 calls · 1 repair · 200 tokens in/s);
});

test("Ctrl-C while the model thinks ends in an envelope", async () => {
  const { start } = await shop(() => void asking.kill("SIGINT"));
  const asking = start(["ask", "list orders"]);
  const { exitCode, stdout } = await asking;
  expect([exitCode, JSON.parse(stdout).error.type]).toEqual([130, "cancelled"]);
});

test("config model saves a model and tests it", async () => {
  const model = await scriptedModel({ ok: true }, orders());
  const { cli } = sandbox({ MINE: "my-own-key" });
  const saved = await cli("config", "model", "--base-url", model.url, "--name", "m", "--api-key-env", "MINE");
  expect(saved.data.detail).toContain("takes a JSON schema");
  expect(saved.stdout).not.toContain("my-own-key");
  expect(model.requests[0].headers.authorization).toBe("Bearer my-own-key");
});

const { BEHEST_TEST_MODEL_URL: url, BEHEST_TEST_MODEL: name = "default" } = process.env;

describe.skipIf(!url)("a real model", () => {
  test("accepts the schema and plans a request", { timeout: 1_800_000 }, async () => {
    const { cli, writeHome } = repository();
    const model = { base_url: url, name, mode: "json_schema", temperature: 0, context: 2400, timeout: "25m" };
    writeHome("config.yaml", { model });
    const { data, error } = await cli("ask", "list the contributors", "--yes");
    expect(error).toBeUndefined();
    expect(JSON.stringify(data.job.output)).toMatch(/Ann.*Bob|Bob.*Ann/);
  });
});
