import { describe, expect, onTestFinished, test } from "vitest";
import { listen } from "../../../src/server/server.ts";
import { client } from "../../server/support.ts";
import { failure } from "../../support/model.ts";
import { orders, shop } from "../shop.ts";

const refund = (id) => ({ steps: [{ id: "refund", use: "shop.refund", with: { id } }] });
const save = (path) => ({ id: "save", use: "data.write", with: { path, value: "${{ steps.orders.output }}" } });

async function asked(request, ...replies) {
  const { behest, model } = await shop(...replies);
  const { plan } = await behest.ask(request);
  const doubts = plan.doubts?.map(({ message }) => message) ?? [];
  return { behest, model, doubts, plan, uses: plan.steps.map(({ use }) => use) };
}

describe("a doubtful plan", () => {
  test.each([
    ["a file", "save the orders to out/all.json", orders(), "`out/all.json`"],
    ["a quoted text", 'save the orders as "all"', orders(), "`all`"],
    [
      "a call that it announced",
      "save the orders",
      { uses: ["shop.orders", "data.write"], ...orders() },
      "`data.write`",
    ],
  ])("that leaves out %s goes back once", async (_, request, partial, named) => {
    const { model, doubts, uses } = await asked(request, partial, orders({}, save("out/all.json")));
    expect(model.bodies[1].messages.at(-1).content).toContain(named);
    expect([uses, doubts]).toEqual([["shop.orders", "data.write"], []]);
  });

  test.each([
    ["insists", orders()],
    ["does no better", orders({ status: "open" })],
    ["breaks it", orders({ nope: 1 })],
    ["gives up", { refusal: "no" }],
    ["fails", failure(401, { error: { message: "no" } })],
  ])("stands, with its doubt, when the model %s", async (_, second) => {
    const { plan, doubts } = await asked("save the odd orders to all.json", orders(), second);
    expect(plan.steps).toMatchObject([{ use: "shop.orders", action: expect.any(String) }]);
    expect(plan.steps[0].with).toEqual({});
    expect(doubts).toEqual([expect.stringContaining("no step uses `all.json`")]);
  });

  test("waits for a person when an agent says yes to it, even under an `allow` rule", async () => {
    const { behest } = await shop(refund("o-17"));
    await behest.settings.set("policy.rules", [{ match: "shop.*", action: "allow" }]);
    const server = await listen(behest, { port: 0 });
    onTestFinished(server.stop);
    const bot = client(server.local, (await behest.tokens.create("bot")).token);
    const { status, data } = await bot("POST /api/ask", { request: "refund the order", yes: true });
    expect([status, await behest.jobs.list()]).toEqual([409, []]);
    expect(await behest.plans.list({ status: "waiting" })).toMatchObject([{ id: data.plan.id }]);
  });

  test("gives way to a question", async () => {
    await expect(asked("refund the order", refund("o-17"), { question: "Which?" })).rejects.toMatchObject({
      data: { question: "Which?" },
    });
  });

  test("does not run unseen if it would change something by an id that nobody gave", async () => {
    const { behest } = await shop(refund("o-17"));
    const stopped = { code: 77, message: expect.stringContaining("`o-17` is not in the request") };
    await expect(behest.ask("refund order o-178", { yes: true })).rejects.toMatchObject(stopped);
    const [{ id }] = await behest.plans.list();
    await expect(behest.ask("and be quick", { revise: id, yes: true })).rejects.toMatchObject(stopped);
    expect((await behest.plan(id)).verdict.unseen).toEqual(["the id `o-17` is not in the request"]);
    expect(await behest.jobs.list()).toEqual([]);
  });

  test("with an invented id gives way to a refusal, and to any plan without one", async () => {
    await expect(asked("refund it", refund("o-17"), { refusal: "no id" })).rejects.toMatchObject({ code: 92 });
    const { doubts } = await asked("refund it", refund("o-17"), { uses: ["shop.stock"], ...refund("latest") });
    expect(doubts).toEqual([expect.stringContaining("shop.stock")]);
  });

  test("does not run unseen if it makes one change twice, though it may read twice", async () => {
    const twice = ({ steps: [step] }) => ({ steps: [step, { ...step, id: "again" }] });
    const { behest } = await shop(twice(refund("b")));
    await expect(behest.ask("refund b", { yes: true })).rejects.toMatchObject({
      code: 77,
      message: expect.stringContaining("`again` makes the same change as `refund`"),
    });
    expect((await asked("list orders", twice(orders()))).doubts).toEqual([]);
  });

  test("is not recalled, even after it has run", async () => {
    const { behest, plan } = await asked("save the orders to all.json", orders());
    await behest.execute(plan.id);
    expect((await behest.ask("save the orders to all.json")).planner).toBe("model");
  });

  test("says so in the dry run", async () => {
    const { cli } = await shop(orders());
    const { stdout } = await cli("ask", "save the orders to all.json", "--human");
    expect(stdout).toContain("Doubtful: no step uses `all.json`, which the request names.");
  });

  test("quotes no part of a secret", async () => {
    const { behest, model, writeHome } = await shop(orders());
    writeHome(".env", "DB_PASSWORD='hunter2hunter2!'\n");
    const { plan } = await behest.ask('save the orders to all.json, the password is "hunter2hunter2!"');
    expect(plan.doubts).toHaveLength(1);
    expect(model.prompt() + JSON.stringify(plan)).not.toContain("hunter2");
  });

  test("is told which capability gives the id", async () => {
    const { behest, model, writeHome } = await shop({ steps: [{ id: "a", use: "film.cast", with: { film_id: 550 } }] });
    const read = (description, inputs) => ({ description, effect: "read", inputs, exec: { argv: ["true"] } });
    const capabilities = {
      cast: read("The cast of a film", { film_id: { type: "integer" } }),
      "search.film": read("Search for a film", { query: { type: "string" } }),
    };
    writeHome("capabilities/film.yaml", { namespace: "film", capabilities });
    await behest.ask("the cast of the film Heat");
    expect(model.bodies[1].messages.at(-1).content).toContain("first add a step that uses `film.search.film`");
  });
});

test.each([
  ["count the *.txt files", { id: "a", use: "fs.find", with: { glob: "**/*.{txt,TXT}" } }],
  ["list the .tar.gz and *.log files", { id: "a", use: "fs.list" }],
  ["run the tests of package.json", { id: "a", use: "script.read", with: { script: "npm test" } }],
  ["add up a.csv and b.csv", { id: "a", use: "data.query", with: { sql: "SELECT sum(n) FROM t", tables: "*.csv" } }],
])("%s raises no doubt, as its plan reaches those files in another way", async (request, step) => {
  const { behest, write } = await shop({ steps: [step] });
  for (const name of ["package.json", "a.csv", "b.csv"]) write(name, "n\n1\n");
  expect((await behest.ask(request)).plan).toMatchObject({ usage: { calls: 1 } });
});

test.each([
  ["refund order O-17", refund("o-17")],
  ["refund order #17", refund("17")],
  ["refund my latest order", refund("latest")],
  ["refund https://shop.test/orders/o-17?tab=1", refund("o-17")],
  ["save the orders to ./out/all.json.", orders({}, save("out/all.json"))],
  ["list Ann's and Bob's 'open' orders", orders({ status: "open" })],
  ["list the Node.js shop's orders w/ totals", orders()],
  ["list orders but don't touch all.json or old.json", orders()],
])("%s raises no doubt", async (request, reply) => {
  const { model, doubts } = await asked(request, reply);
  expect([model.bodies.length, doubts]).toEqual([1, []]);
});

describe("a plan for a place that the request names", () => {
  const find = (args = {}) => ({ id: "logs", use: "fs.find", with: args });
  const search = { id: "hits", use: "text.search", with: { pattern: "x", path: "." } };
  const each = { id: "each", for_each: "${{ steps.logs.output }}" };
  const copy = { ...each, use: "fs.copy", with: { from: "${{ item.path }}", to: "app/logs/${{ item.name }}" } };

  async function askedAmongFiles(request, steps) {
    const { behest, write } = await shop({ steps });
    for (const path of ["app/logs/a.txt", "logs/b.txt"]) write(path, "x");
    return behest.ask(request);
  }

  test.each([
    ["list the files in app/logs", [find()], "`app/logs`"],
    ["list the files in logs", [find()], "`logs`"],
    ["look for x in app/logs/a.txt", [search], "`app/logs/a.txt`"],
  ])("is doubted if it covers the whole folder: %s", async (request, steps, named) => {
    const { plan } = await askedAmongFiles(request, steps);
    expect(plan.doubts.map(({ message }) => message)).toContainEqual(expect.stringContaining(`request names ${named}`));
  });

  test("does not run unseen if it would change what it found elsewhere", async () => {
    const write = { ...each, use: "fs.append", with: { path: "${{ item.path }}", content: "y" } };
    const { verdict } = await askedAmongFiles("add y to each file in app", [find(), write]);
    expect(verdict.unseen).toEqual([expect.stringContaining("covers the whole working folder")]);
  });

  test.each([
    ["list the files in app/logs", [find({ path: "app/logs" })]],
    ["list the files in app/logs", [find({ glob: "app/logs/**" })]],
    ["copy every file to app/logs", [find(), copy]],
    ["list the files, but not those of app", [find()]],
    ["list the files", [find()]],
  ])("raises no doubt: %s", async (request, steps) => {
    expect((await askedAmongFiles(request, steps)).plan.doubts).toBeUndefined();
  });
});
