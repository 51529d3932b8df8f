import { describe, expect, test } from "vitest";
import { completion, failure } from "../../support/model.ts";
import { hasBubblewrap } from "../../support/scripts.ts";
import { orders, shop } from "../shop.ts";

const step = (use, args) => ({ steps: [{ id: "a", use, with: args }] });
const MISTYPED = step("text.count", { path: "logs", unit: "files" });
const SCRIPT = { answer: { script: "ls logs | wc -l", use: "script.read" } };
const cutOff = (text) => () => completion(text, { finish_reason: "length" });

describe.runIf(hasBubblewrap)("when a repair has not mended a draft", () => {
  test("the last try at a chore on files is a script, which nothing else is offered beside", async () => {
    const { behest, model, write } = await shop(MISTYPED, MISTYPED, SCRIPT);
    write("logs/a.log", "x");
    const { job } = await behest.ask("count the odd files in logs", { yes: true });
    expect([job.output.trim(), model.bodies.length]).toEqual(["1", 3]);
    expect(model.prompt()).toContain("logs has: a.log");
    const lastRequest = JSON.stringify(model.bodies[2]);
    expect([...new Set(lastRequest.match(/\b(fs|text|data|script|sys|shop)\.[a-z]+/g))]).toEqual([
      "script.read",
      "script.change",
    ]);
  });

  test("a reply about files that runs on without end is followed by a script, once", async () => {
    const endless = cutOff('{"answer": {"uses": ["fs.find", "fs.find", "fs.fi');
    const { behest, write } = await shop((body) =>
      body.messages[0].content.includes("one bash script") ? completion(SCRIPT) : endless(),
    );
    write("logs/a.log", "x");
    expect((await behest.ask("count the odd files in logs", { yes: true })).job.output.trim()).toBe("1");
    const hopeless = await shop(endless);
    await expect(hopeless.behest.ask("count the odd files")).rejects.toThrow("cut off");
  });

  test("a script with faults ends the tries", async () => {
    const { behest, model } = await shop(MISTYPED, MISTYPED, { answer: { script: "ls" } });
    await expect(behest.ask("count the odd files")).rejects.toMatchObject({ type: "validation_error" });
    expect(model.bodies.length).toBe(3);
  });

  test.each([
    ["it needs more than files", step("shop.orders", { nope: 1 }), {}],
    ["it names a column that the file lacks", step("data.query", { sql: "SELECT nope FROM t", tables: "t.csv" }), {}],
    ["data is piped in", MISTYPED, { stdin: "x" }],
    ["it is for a schedule", { schedule: "0 9 * * *", ...MISTYPED }, {}],
    ["it asks a person", { steps: [{ id: "ok", approve: "Go?" }, ...MISTYPED.steps] }, {}],
    ["scripts are disabled", MISTYPED, {}, ["script.*"]],
  ])("no script is asked for if %s", async (_, draft, options, disabled = []) => {
    const { behest, model, write } = await shop(draft, draft, SCRIPT);
    write("t.csv", "name,total\na,1\n");
    await behest.settings.set("disabled", disabled);
    await expect(behest.ask("count the odd rows of t.csv", options)).rejects.toMatchObject({
      type: "validation_error",
    });
    expect(model.bodies.length).toBe(2);
  });
});

describe("a request that the example phrasings cover", () => {
  test.each([
    ["cannot mend its draft", MISTYPED],
    ["runs on without end", cutOff('{"answer": {"uses": ["fs.find", "fs.fi')],
  ])("is planned by them if the model %s", async (_, reply) => {
    const { behest, write } = await shop(reply);
    for (const name of ["a.log", "b.txt"]) write(`logs/${name}`, "x");
    const { planner, plan, job } = await behest.ask("count the .log files under logs", { yes: true });
    expect([planner, job.output, plan.usage.calls > 0]).toEqual(["phrase", 1, true]);
  });

  test("is not, if the model's endpoint fails or an earlier plan is being revised", async () => {
    const down = await shop(failure(401, { error: { message: "no" } }));
    await expect(down.behest.ask("list the files")).rejects.toThrow("did not accept the key");
    const { behest } = await shop(orders(), orders({ nope: 1 }));
    const { plan } = await behest.ask("list orders");
    await expect(behest.ask("list the files", { revise: plan.id })).rejects.toMatchObject({ code: 82 });
  });
});
