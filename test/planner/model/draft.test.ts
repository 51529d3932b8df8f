import { Validator } from "@cfworker/json-schema";
import { describe, expect, test } from "vitest";
import { completion, failure } from "../../support/model.ts";
import { orders, shop } from "../shop.ts";

const wire = (...steps) => ({ answer: { uses: [], steps } });
const call = (id, use, args = {}) => ({ use, with: args, id });
const pairs = (args) => Object.entries(args).map(([name, value]) => ({ name, value }));
const wrapped = (controls, step) => ({ controls: pairs(controls), do: step });

describe("drafting", () => {
  test("takes one call, and stores who drafted the plan", async () => {
    const { behest, model } = await shop(orders({ status: "open" }));
    const { plan, planner, job } = await behest.ask("list open orders");
    expect({ planner, job }).toEqual({ planner: "model" });
    expect(plan).toMatchObject({ request: "list open orders", model: "scripted", usage: { calls: 1 } });
    expect(model.prompt()).toMatch(
      /shop\.orders\(.*status\?: "open" \| "paid".*\) -> \{ id: string, total: number \}\[\]/,
    );
  });

  test("reads the wire's shape: pairs, controls, loose types, inputs and several results", async () => {
    const { behest } = await shop(
      wire(
        call("shop.orders", "shop.orders", {
          limit: "3",
          status: "OPEN",
          tags: "gift",
          customer: 7,
          where: '{"a":1}',
          days: null,
        }),
        wrapped(
          { for_each: "${{ steps.shop.orders.output }}" },
          call("shop.refund", "shop.refund", { id: "${{ item.id }}" }),
        ),
        call("shop.refund", "shop.refund", pairs({ id: "${{ inputs.extra }}" })),
      ),
    );
    const { plan } = await behest.ask("refund the orders, and one more");
    expect(plan.steps[0].with).toEqual({ limit: 3, status: "open", tags: ["gift"], customer: "7", where: { a: 1 } });
    expect(plan.steps[1]).toMatchObject({ id: "shop_refund", needs: ["shop_orders"] });
    expect(plan.inputs).toEqual({ extra: { type: "string" } });
    expect(Object.keys(plan.output)).toEqual(["shop_refund", "shop_refund_2"]);
  });

  test.each([
    ['{"t": "a.csv"}', { t: "a.csv" }],
    ['{"t": "${{ inputs.file }}"}', { t: "${{ inputs.file }}" }],
    ["t.csv", "t.csv"],
  ])("reads %s for an input that takes a text or an object", async (tables, read) => {
    const { behest } = await shop(wire({ ...call("a", "data.query", { sql: "FROM t" }), options: pairs({ tables }) }));
    expect((await behest.ask("query it")).plan.steps[0].with.tables).toEqual(read);
  });

  test("supplies a forgotten `.output`, in expressions alone", async () => {
    const value = "steps.a has ${{ steps.a.length }}, ${{ steps.a[0].id }} and ${{ steps.a.status }}";
    const { behest } = await shop(wire(call("a", "shop.orders"), { value, id: "b" }));
    expect((await behest.ask("list orders", { yes: true })).job.output).toBe("steps.a has 3, a and succeeded");
  });

  test("a change waits for the calls before it, and holds up those after it", async () => {
    const read = (id) => call(id, "shop.orders");
    const refund = (id) => call(id, "shop.refund", { id });
    const { behest } = await shop(wire(read("a"), read("b"), refund("c"), refund("d"), read("e"), read("f")));
    const { plan } = await behest.ask("look, refund c and d, and look again");
    expect(plan.steps.map(({ needs }) => needs.join(""))).toEqual(["", "", "ab", "c", "d", "d"]);
    expect(Object.keys(plan.output).join("")).toBe("abcdef");
  });

  test("the order of changes follows what reads what, before what is written first", async () => {
    const first = call("a", "shop.refund", { id: "${{ steps.c.output[0].id }}" });
    const { behest } = await shop(wire(first, call("b", "shop.refund", { id: "b" }), call("c", "shop.orders")));
    const { plan } = await behest.ask("refund the first order, then b");
    expect(plan.steps.map(({ needs }) => needs)).toEqual([["c"], ["a"], []]);
  });

  test("a skipped step takes with it only the steps that were said to need it", async () => {
    const refund = (id) => call(id, "shop.refund", { id });
    const { behest } = await shop(
      wire(wrapped({ if: "${{ false }}" }, refund("a")), refund("b"), wrapped({ needs: "a", after: "b" }, refund("c"))),
    );
    const { job } = await behest.ask("refund a if so, then b, and c with a", { yes: true });
    expect(job.steps.map(({ status }) => status)).toEqual(["skipped", "succeeded", "skipped"]);
  });

  test("a wrapper's condition holds, though its step repeats it as null", async () => {
    const step = { ...call("a", "shop.refund", { id: "b" }), if: null };
    const { behest } = await shop({ steps: [{ if: "${{ false }}", do: step }] });
    expect((await behest.ask("refund b", { yes: true })).job.steps).toMatchObject([{ status: "skipped" }]);
  });

  test.each([
    ["an invented capability", { steps: [{ id: "a", use: "shop.weather" }] }, "no capability `shop.weather`"],
    ["a missing field", orders({}, { id: "n", value: "${{ steps.orders.output[0].totl }}" }), "did you mean `total`"],
    ["arguments as one text", wire(call("a", "shop.orders", '{"customer":"Ann"}')), "with"],
    ["a bad option", orders({ days: "all" }), "leave it out if the request does not call for it"],
    ["a call in an expression", orders({ customer: "${{ shop.orders() }}" }), "add a step that uses `shop.orders`"],
    ["a placeholder", orders({ customer: "<customer name>" }), "placeholder"],
    ["a placeholder path", { steps: [{ id: "a", use: "fs.read", with: { path: "/path/to/file" } }] }, "placeholder"],
    ["a secret", orders({ customer: "${{ secrets.KEY }}" }), "secrets"],
    ["a garbled secret", orders({ customer: "‹secret KEY #123456›" }), "cannot be read"],
    ["endless nesting", `{"steps":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, "cannot be read"],
    ["no steps", { steps: [] }, "at least one step"],
    ["blank content", "   ", "not a JSON object"],
  ])("hands %s back for repair", async (_, bad, fault) => {
    const { behest, model } = await shop(bad, orders());
    const { plan, explain } = await behest.ask("list orders", { explain: true });
    expect(plan.usage.calls).toBe(2);
    expect(model.bodies[1].messages.at(-1).content).toContain(fault);
    expect(explain.attempts.map(({ faults }) => faults.length)).toEqual([1, 0]);
  });

  test("bounds repairs, and stops at a draft that it has seen", async () => {
    const varied = await shop(orders({ a: 1 }), orders({ b: 1 }), orders({ c: 1 }), orders());
    await expect(varied.behest.ask("list the odd orders")).rejects.toMatchObject({
      code: 82,
      data: { usage: { calls: 3 } },
    });
    expect(await varied.behest.plans.list()).toEqual([]);
    const stubborn = await shop(orders({ a: 1 }));
    await expect(stubborn.behest.ask("list the odd orders")).rejects.toMatchObject({
      code: 82,
      data: { usage: { calls: 2 } },
    });
  });

  test("a question and a refusal are answers", async () => {
    const { behest } = await shop({ question: "Which order?", steps: [] }, { answer: { refusal: "no weather" } });
    await expect(behest.ask("refund it")).rejects.toMatchObject({ code: 82, data: { question: "Which order?" } });
    await expect(behest.ask("weather?")).rejects.toMatchObject({ code: 92, data: { refusal: "no weather" } });
  });

  test("each search and inspection adds to what the model was shown, for three rounds", async () => {
    const wishes = [{ search: "stock levels" }, { search: "commits" }, { inspect: ["sys.ports", "no.such"] }];
    const { behest, model } = await shop(...wishes, { search: "inventory" });
    await expect(behest.ask("Lagerbestand")).rejects.toMatchObject({ code: 92 });
    const shownIn = (at) =>
      ["shop.stock(", "git.log(", "sys.ports("].map((id) => Number(model.prompt(at).includes(id)));
    expect(model.bodies.map((_, at) => shownIn(at).join(""))).toEqual(["000", "100", "110", "111"]);
    expect(JSON.stringify(model.bodies[3].response_format)).not.toContain("inspect");
  });

  test("a model that asks for the same thing twice has not found it", async () => {
    const { behest, model } = await shop({ search: "weather" });
    await expect(behest.ask("Wetter")).rejects.toMatchObject({ code: 92 });
    expect(model.bodies).toHaveLength(2);
  });

  test("reads options, waits, approvals, polling and handlers", async () => {
    const where = '{"id": "${{ inputs.id }}"}';
    const poll = { ...call("poll", "shop.orders"), options: pairs({ limit: "2", where }) };
    const { behest } = await shop(
      wire(
        { approve: "Refund?", id: "go" },
        call("refund", "shop.refund", { id: "b" }),
        { wait: "1s", id: "settle" },
        wrapped({ until: "${{ output.length > 0 }}", within: "1m" }, poll),
        wrapped({ handler: "on_failure" }, call("tell", "shop.refund", { id: "${{ job.error.message }}" })),
      ),
    );
    const { plan } = await behest.ask("ask me, refund b, and wait until it shows");
    expect(plan.steps).toMatchObject([
      { kind: "approve" },
      { needs: ["go"] },
      { kind: "wait", needs: ["refund"] },
      { needs: ["settle"], with: { limit: 2, where: { id: "${{ inputs.id }}" } }, until: { within: "1m" } },
      { handler: "on_failure", needs: [] },
    ]);
    expect(Object.keys(plan.output)).toEqual(["refund", "poll"]);
  });

  test("a plan that nobody has seen runs only if it can do no lasting harm", async () => {
    const { behest } = await shop(wire(call("a", "shop.refund", { id: "b" })), wire(call("a", "shop.wipe")));
    expect((await behest.ask("refund order b", { yes: true })).job.output).toEqual({ id: "b" });
    const error = await behest.ask("tidy up", { yes: true }).catch((error) => error);
    expect(error).toMatchObject({
      code: 77,
      suggestion: expect.stringContaining(`behest execute ${error.data.plan.id}`),
    });
    expect(await behest.jobs.list()).toHaveLength(1);
  });
});

describe("the prompt", () => {
  test("has a schema that knows only what exists", async () => {
    const { behest, model } = await shop(orders());
    await behest.ask("list and refund orders");
    const { schema, strict } = model.bodies[0].response_format.json_schema;
    expect(strict).toBe(true);
    const fits = (step) => new Validator(schema).validate(wire(step)).valid;
    const withOptions = (options) => ({ ...call("a", "shop.orders"), options: pairs(options) });
    expect(fits(withOptions({ status: "open" }))).toBe(true);
    expect(fits(wrapped({ if: "${{ true }}" }, call("a", "shop.refund", { id: "x" })))).toBe(true);
    expect(fits({ ...withOptions({}), use: "shop.order" })).toBe(false);
    expect(fits(withOptions({ id: "x" }))).toBe(false);
    expect(fits(call("a", "shop.refund"))).toBe(false);
    expect(fits(call("a", "shop.refund", { id: null }))).toBe(false);
  });

  test("stays under 32 KB in a large and wordy catalogue, and shrinks for a small context", async () => {
    const tooLong = failure(400, { error: { message: "exceeds the available context size", n_ctx: 4096 } });
    const { behest, model, writeHome } = await shop(tooLong, tooLong, orders());
    const wordy = { type: "string", optional: true, description: "語 ".repeat(300) };
    const inputs = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`a_long_option_name_${at}`, wordy]));
    for (let at = 0; at < 70; at++) {
      const list = { description: `List orders ${"語 ".repeat(900)}`, inputs, exec: { argv: ["true"] } };
      writeHome(
        `capabilities/${at}.json`,
        JSON.stringify({ namespace: `vendor-number-${at}`, capabilities: { list } }),
      );
    }
    await behest.ask("list orders");
    await behest.ask("list all orders");
    expect(Buffer.byteLength(model.requests[0].body)).toBeLessThan(32_000);
    expect(Buffer.byteLength(model.prompt())).toBeLessThan(4096 * 2.25);
    expect(model.bodies[3].messages[0]).toEqual(model.bodies[2].messages[0]);
  });

  test("stays under 32 KB with long option names, and in a repair", async () => {
    const bad = { steps: [{ id: "a", use: "v0.list", with: { nope: "語".repeat(1200) } }] };
    const { behest, model, writeHome } = await shop(bad, orders());
    for (let at = 0; at < 24; at++) {
      const names = Array.from({ length: 8 }, (_, n) => `option_${at}_${n}_${"x".repeat(50)}`);
      const inputs = Object.fromEntries(names.map((name) => [name, { optional: true }]));
      const list = { description: "List parcels", inputs, exec: { argv: ["true"] } };
      writeHome(`capabilities/${at}.yaml`, { namespace: `v${at}`, capabilities: { list } });
    }
    await behest.ask("list parcels");
    expect(model.requests.map(({ body }) => Buffer.byteLength(body) < 32_000)).toEqual([true, true]);
  });

  test("gives an exact step, in a repair, to what the draft uses", async () => {
    const lastOffered = (body) =>
      body.response_format.json_schema.schema.$defs.step.anyOf.at(-4).properties.use.enum[0];
    const { behest, model, writeHome } = await shop((body) => completion(wire(call("a", lastOffered(body), []))));
    const inputs = Object.fromEntries([..."abcdefgh"].map((name) => [name, { type: "string" }]));
    for (let at = 0; at < 24; at++) {
      const list = { description: "List parcels", inputs, exec: { argv: ["true"] } };
      writeHome(`capabilities/${at}.yaml`, { namespace: `v${at}`, capabilities: { list } });
    }
    await expect(behest.ask("list parcels")).rejects.toMatchObject({ code: 82 });
    const [first] = model.bodies[1].response_format.json_schema.schema.$defs.step.anyOf;
    expect(first.properties.use.enum).toEqual([lastOffered(model.bodies[0])]);
    expect(first.properties.with.required).toEqual(Object.keys(inputs));
  });

  test("has the general capabilities in the part that never changes", async () => {
    const { behest } = await shop();
    const [first, second] = [await behest.planner.prompt("list orders"), await behest.planner.prompt("zip the logs")];
    expect(first.messages[0]).toEqual(second.messages[0]);
    for (const id of ["fs.read", "data.write", "sys.run"]) expect(first.messages[0].content).toContain(`\n${id}(`);
  });

  test("names all of a large namespace, and gives a repair the signature of one that the draft guessed at", async () => {
    const guess = wire(call("a", "depot.operationNumber399", { wrong: "x" }));
    const { behest, model, writeHome } = await shop(guess, wire(call("a", "depot.operationNumber399")));
    const names = Array.from({ length: 400 }, (_, at) => `operationNumber${at}`);
    const capabilities = Object.fromEntries(
      names.map((name, at) => [name, { description: at < 30 ? "Parcels" : "Other", exec: { argv: ["true"] } }]),
    );
    writeHome("capabilities/depot.json", JSON.stringify({ namespace: "depot", capabilities }));
    await behest.ask("parcels");
    expect(names.filter((name) => !new RegExp(`${name}\\b`).test(model.prompt(0)))).toEqual([]);
    expect([0, 1].map((at) => model.prompt(at).includes("depot.operationNumber399("))).toEqual([false, true]);
  });

  test("holds no part of a secret where a text is cut short", async () => {
    const { behest, model, writeHome } = await shop(orders());
    const secret = `hunter2-${"abcdefgh".repeat(10)}`;
    writeHome(".env", `SHOP_TOKEN=${secret}\n`);
    const { plan } = await behest.ask(`${"list orders ".repeat(38)}${secret}`);
    await behest.ask("only the open ones", { revise: plan.id });
    expect(model.prompt()).not.toContain("hunter2");
  });

  test("holds no secret, though the plan can use one that the request gave", async () => {
    const echoMark = (body) => {
      const [customer] = /‹secret [^›]+›/.exec(body.messages[1].content);
      return { choices: [{ message: { content: JSON.stringify({ steps: [{ id: "a", value: customer }] }) } }] };
    };
    const { behest, model, writeHome } = await shop(echoMark);
    writeHome(".env", "SHOP_TOKEN=hunter2-hunter2\n");
    const { plan } = await behest.ask("say hunter2-hunter2");
    expect(model.requests[0].body + JSON.stringify(plan)).not.toContain("hunter2");
    expect(plan.request).toBe(`say ${plan.steps[0].value}`);
  });

  test("offers no capability whose program is missing, and takes none", async () => {
    const { behest, model, writeHome } = await shop({ steps: [{ id: "a", use: "gone.list" }] });
    const capabilities = { list: { description: "List orders", exec: { argv: ["no-such-program"] } } };
    writeHome("capabilities/gone.yaml", { namespace: "gone", requires: { program: "no-such-program" }, capabilities });
    await expect(behest.ask("list the odd orders")).rejects.toThrow("not installed");
    expect(model.prompt(0)).not.toContain("gone.list");
  });

  test("shows the shape of past results, and none of their values", async () => {
    const { behest } = await shop();
    await behest.run("shop.stock");
    const { content } = (await behest.planner.prompt("stock levels")).messages[1];
    expect(content).toContain("shop.stock() -> { depot: string, keepers: Record<string, number> }");
    expect(content).not.toMatch(/Harbour|ann@/);
  });

  test("shows only the shape of piped data, even in a repair", async () => {
    const refund = (id) => ({ steps: [{ id: "a", use: "shop.refund", with: { id } }] });
    const { behest, model } = await shop(refund("${{ inputs.stdin }}"), refund("${{ inputs.stdin[0].ref }}"));
    const { job, plan } = await behest.ask("refund the first", { stdin: [{ ref: "private-1" }], yes: true });
    expect([job.output, plan.piped]).toEqual([{ id: "private-1" }, ["stdin"]]);
    expect(model.prompt()).toContain("inputs.stdin: { ref: string }[]");
    expect(model.prompt()).not.toContain("private-1");
  });
});

describe("follow-ups", () => {
  test("a revision names its parent, shows the diff, and keeps what the model was not asked about", async () => {
    const { behest, model } = await shop(
      wire(call("orders", "shop.orders", { status: "open", limit: "${{ inputs.n }}" })),
    );
    const steps = [{ id: "orders", use: "shop.orders", with: { limit: "${{ inputs.n }}" }, runs_on: "depot" }];
    const first = await behest.plan({ inputs: { n: { type: "integer" } }, steps }, { inputs: { n: 4 } });
    const { plan, diff } = await behest.ask("only the open ones", { revise: first.plan.id });
    expect(plan).toMatchObject({ parent: first.plan.id, values: { n: 4 }, steps: [{ runs_on: "depot" }] });
    expect(diff).toMatch(/^\+.*status: open/m);
    expect(model.prompt()).toContain("shop.orders(");
  });

  test("a revision that makes a handler a plain step goes back", async () => {
    const tell = call("tell", "shop.refund", { id: "b" });
    const two = call("a", "shop.orders", { limit: 2 });
    const { behest, model } = await shop(wire(two, tell), wire(two, wrapped({ handler: "on_failure" }, tell)));
    const first = await behest.plan({ steps: [call("a", "shop.orders")], on_failure: [tell] });
    const { plan } = await behest.ask("only two", { revise: first.plan.id });
    expect(model.prompt(1)).toContain("it was a step of `on_failure`");
    expect(plan.steps.map(({ handler }) => handler)).toEqual([undefined, "on_failure"]);
  });

  test("a revision leaves changes that ran side by side as they were", async () => {
    const refunds = (...ids) => ids.map((id) => call(id, "shop.refund", { id }));
    const { behest } = await shop(wire(...refunds("a", "b", "c")));
    const first = await behest.plan({ steps: refunds("a", "b") });
    const { plan } = await behest.ask("and c", { revise: first.plan.id });
    expect(plan.steps.map(({ needs }) => needs)).toEqual([[], [], ["a", "b"]]);
  });

  test("a revision keeps the order of changes, and shows a step that is only waited for", async () => {
    const { behest } = await shop(
      wire(
        call("a", "shop.orders"),
        wrapped({ needs: ["a"] }, call("b", "shop.refund", { id: "b" })),
        call("c", "shop.refund", { id: "d" }),
      ),
    );
    const first = await behest.plan({
      steps: [
        call("a", "shop.orders"),
        { ...call("b", "shop.refund", { id: "b" }), needs: ["a"] },
        { ...call("c", "shop.refund", { id: "c" }), needs: ["b"] },
      ],
    });
    const { plan } = await behest.ask("d in place of c", { revise: first.plan.id });
    expect(plan.steps.map(({ needs }) => needs)).toEqual([[], ["a"], ["b"]]);
    expect(Object.keys(plan.output)).toEqual(["a", "b", "c"]);
  });

  test("a fix of a fix repeats nothing that the first job did", async () => {
    const note = { id: "note", use: "fs.append", with: { path: "log", content: "begun" } };
    const read = (path) => ({ id: "read", use: "fs.read", with: { path } });
    const { behest, model } = await shop(
      { steps: [read("b")] },
      { steps: [note, read("log")] },
      { steps: [read("log")] },
    );
    const first = await behest.execute({ steps: [note, { ...read("a"), needs: ["note"] }] }, { yes: true });
    const second = await behest.execute((await behest.ask("", { fix: first.job.id })).plan.id);
    const { plan } = await behest.ask("", { fix: second.job.id });
    expect(model.prompt(1)).toContain("Done by an earlier job: fs.append");
    expect(plan.steps.map(({ id }) => id)).toEqual(["read"]);
  });

  test("a fix gets the error and the items left, repeats no effect, and never runs unread", async () => {
    const write = (for_each, more) => ({
      id: "write",
      use: "fs.write",
      for_each,
      with: { path: "${{ item }}", content: "x", ...more },
    });
    const note = { id: "note", use: "fs.append", with: { path: "log", content: "begun" } };
    const rest = write("${{ inputs.rest_of_write }}", { overwrite: true });
    const box = await shop(
      { steps: [note, rest] },
      { steps: [write(["a", "b"], { overwrite: true })] },
      { steps: [rest] },
    );
    box.write("b", "taken");
    const steps = [note, { ...write(["a", "b"]), needs: ["note"] }];
    const { job } = await box.behest.execute({ steps }, { yes: true, concurrency: 1 });
    const { code, data } = await box.behest.ask("", { fix: job.id, yes: true }).catch((error) => error);
    expect(box.model.prompt(0)).toMatch(/note: succeeded \(done.*\nwrite: failed, with the error: .*exists/);
    expect([box.model.prompt(1), box.model.prompt(2)]).toEqual(Array(2).fill(expect.stringContaining("repeats what")));
    expect([code, data.plan.values]).toEqual([77, { rest_of_write: ["b"] }]);
    await box.behest.execute(data.plan.id, { yes: true });
    expect([box.read("b"), box.read("log").match(/begun/g).length]).toEqual(["x", 1]);
  });
});
