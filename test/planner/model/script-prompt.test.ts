import { describe, expect, test } from "vitest";
import { hasBubblewrap } from "../../support/scripts.ts";
import { shop } from "../shop.ts";

const step = (use, args) => ({ steps: [{ id: "a", use, with: args }] });
const MISTYPED = step("text.count", { path: "logs", unit: "files" });
const SCRIPT = step("script.read", { script: "ls logs | wc -l" });

describe.runIf(hasBubblewrap)("when a repair has not mended a draft", () => {
  test("the last try at a chore on files is a script, which nothing else is offered beside", async () => {
    const { behest, model, write } = await shop(MISTYPED, MISTYPED, SCRIPT);
    write("logs/a.log", "x");
    const { job } = await behest.ask("count the files in logs", { yes: true });
    expect([job.output.trim(), model.bodies.length]).toEqual(["1", 3]);
    expect(model.prompt()).toContain("logs has: a.log");
    const lastRequest = JSON.stringify(model.bodies[2]);
    expect([...new Set(lastRequest.match(/\b(fs|text|data|script|sys|shop)\.[a-z]+/g))]).toEqual([
      "script.read",
      "script.change",
    ]);
  });

  test("a script with faults ends the tries", async () => {
    const { behest, model } = await shop(MISTYPED, MISTYPED, step("script.read", {}));
    await expect(behest.ask("count the files")).rejects.toMatchObject({ type: "validation_error" });
    expect(model.bodies.length).toBe(3);
  });

  test.each([
    ["it needs more than files", step("shop.orders", { nope: 1 }), {}],
    ["it names a column that the file lacks", step("data.query", { sql: "SELECT nope FROM t", tables: "t.csv" }), {}],
    ["data is piped in", MISTYPED, { stdin: "x" }],
    ["it is for a schedule", { schedule: "0 9 * * *", ...MISTYPED }, {}],
    ["scripts are disabled", MISTYPED, {}, ["script.*"]],
  ])("no script is asked for if %s", async (_, draft, options, disabled = []) => {
    const { behest, model, write } = await shop(draft, draft, SCRIPT);
    write("t.csv", "name,total\na,1\n");
    await behest.settings.set("disabled", disabled);
    await expect(behest.ask("count t.csv", options)).rejects.toMatchObject({ type: "validation_error" });
    expect(model.bodies.length).toBe(2);
  });
});
