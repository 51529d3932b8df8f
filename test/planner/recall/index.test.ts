import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { orders, SHOP, shop } from "../shop.ts";

const above = (total) =>
  orders({}, { id: "large", value: `\${{ steps.orders.output.filter(o => o.total > ${total}) }}` });
const path = (name) => ({ steps: [{ id: "orders", use: "fs.list", with: { path: name } }] });
const say = (value, customer = "Ann") => orders({ customer }, { id: "said", value });
const since = (distance, more = {}) => orders({ since: `\${{ addTime(now(), "${distance}") }}`, ...more });
const append = (path, content) => ({ steps: [{ id: "a", use: "fs.append", with: { path, content } }] });
const forB = (plan) => JSON.parse(JSON.stringify(plan).replaceAll("C-7", "C-8"));
const alsoForAnotherId = (words, plan) => [`${words} by C-7`, plan, `${words} by C-8`, forB(plan)];
const remove = (path) => ({ steps: [{ id: "a", use: "fs.delete", with: { path, recursive: true } }] });
const search = (pattern) => ({ steps: [{ id: "a", use: "text.occurrences", with: { pattern } }] });

async function afterRunning(request, plan) {
  const box = await shop(plan);
  for (const file of ["src/a", "docs/a"]) box.write(file, "");
  const first = await box.behest.ask(request, { yes: true });
  expect(first.job.status).toBe("succeeded");
  return { ...box, first };
}

describe("recall", () => {
  test.each([
    ["list orders", orders(), "  List  orders. ", orders()],
    [
      "5 orders by Ann",
      orders({ customer: "Ann", limit: 5 }),
      "12 orders by Ann",
      orders({ customer: "Ann", limit: 12 }),
    ],
    ['orders by "a b"', orders({ customer: "a b" }), "orders by 'c d e'", orders({ customer: "c d e" })],
    ["list open orders", orders({ status: "open" }), "list paid orders", orders({ status: "paid" })],
    ["orders above 100", above(100), "orders above 200", above(200)],
    [
      "orders since 2024-01-02",
      orders({ since: "2024-01-02" }),
      "orders since 2025-03-04",
      orders({ since: "2025-03-04" }),
    ],
    ["orders since yesterday", orders({ since: '${{ addTime(now(), "-1d") }}' }), "orders since yesterday"],
    ["orders of the last 7 days", orders({ days: 7 }), "orders of the last 30 days", orders({ days: 30 })],
    ["orders of the past 7 days", since("-7d"), "orders of the past 30 days", since("-30d")],
    [
      'add "one" to a.txt',
      append("a.txt", "one"),
      `add "it's done: yes!" to b.txt`,
      append("b.txt", "it's done: yes!"),
    ],
    ["add a.txt to a.txt", append("a.txt", "a.txt"), "add b.txt to b.txt", append("b.txt", "b.txt")],
    alsoForAnotherId("yesterday's orders", since("-1d", { customer: "C-7" })),
    alsoForAnotherId("the smallest orders", say("${{ steps.orders.output.sortBy('total').slice(0, 3) }}", "C-7")),
    alsoForAnotherId("count orders", say("Found ${{ steps.orders.output.length }} made by C-7", "C-7")),
  ])("after %j", async (request, plan, again, expected = plan) => {
    const { behest, model } = await afterRunning(request, plan);
    expect(await behest.ask(again)).toMatchObject({ planner: "recall", plan: expected });
    expect(model.bodies).toHaveLength(1);
  });

  test.each([
    [
      "a word that is no value",
      "orders by Ann",
      orders({ customer: "Ann" }),
      [
        "orders by me",
        "orders by Everyone",
        "orders not Ann",
        "orders by Ann today",
        "orders by Monday",
        "orders by Date",
      ],
    ],
    ["a word that is no choice", "list open orders", orders({ status: "open" }), ["list late orders"]],
    ["a word that may be no folder", "list src", path("src"), ["list branches", "list docs"]],
    [
      "a word that describes",
      "count the ERROR lines",
      search("ERROR"),
      ["count the Blank lines", "count the EMPTY lines"],
    ],
    ["a name after called", "orders of one called acme", orders({ customer: "acme" }), ["orders of one called twice"]],
    ...["15:50", "Sat", "2 Jan", "2.1.", "1798905000", "15h50"].map((stamp) => [
      `the time stamp ${stamp}`,
      "log that the backup ran",
      append("log.txt", `${stamp} backup ran`),
      ["log that the backup ran"],
    ]),
    ["a value given twice", "5 orders of 5 days", orders({ limit: 5, days: 5 }), ["6 orders of 5 days"]],
    ["a number used twice", "the last 5 orders", orders({ limit: 5, days: 5 }), ["the last 6 orders"]],
    ["a value that the plan lacks", "orders by C-7", orders(), ["orders by C-8"]],
    ["a derived text", 'orders by "Dupont"', orders({ customer: "Dupont", country: "FR" }), ['orders by "Tanaka"']],
    ["a derived number", "3 orders a week", orders({ limit: 3, days: 21 }), ["4 orders a week"]],
    ["a value that needs escaping", 'orders by "Ann"', orders({ customer: '${{ "Ann" }}' }), [`orders by "O'Neil"`]],
    ["a value that does not fit", "list 5 orders", orders({ limit: 5 }), ["list 5.5 orders"]],
    [
      "a value that changes in one of its places",
      "add a.txt to a.txt",
      append("a.txt", "a.txt"),
      ["add b.txt to a.txt", "add b.txt to c.txt"],
    ],
    ["a derived file", "note a.csv in a txt file", append("a.txt", "a.csv"), ["note b.csv in a txt file"]],
    [
      "a derived label",
      'orders by "Ann"',
      say("${{ steps.orders.output.length }} by Ann of Leeds"),
      ['orders by "Bob"'],
    ],
    ["a count of none", "the last 2 orders", say("${{ steps.orders.output.slice(-2) }}"), ["the last 0 orders"]],
    [
      "other marks in copied text",
      "to a.txt add go  on?",
      append("a.txt", "go  on?"),
      ["to a.txt add go on?", "to a.txt add go  on", "to a.txt add go  on!"],
    ],
    ["a frozen weekday", "note the weekday", append("a.txt", "Saturday"), ["note the weekday"]],
    [
      "a frozen distance that the request seems to give",
      "5 orders since Monday",
      since("-5d", { limit: 5 }),
      ["5 orders since Monday"],
    ],
    [
      "a frozen month in an expression",
      "orders of last month",
      say("${{ [{ month: 3 }].filter(o => o.month === 12) }}"),
      ["orders of last month"],
    ],
    ["a frozen date", "orders since yesterday", orders({ since: "2021-01-01" }), ["orders since yesterday"]],
    [
      "a frozen date in any language",
      "Bestellungen seit gestern",
      above('Date.parse("2021-01-01")'),
      ["Bestellungen seit gestern"],
    ],
    ["a frozen distance", "orders since Monday", orders({ since: "5 days ago" }), ["orders since Monday"]],
    ["a frozen month", "orders of last month", orders({ since: "December" }), ["orders of last month"]],
  ])("not with %s", async (_, request, plan, others) => {
    const { behest } = await afterRunning(request, plan);
    for (const other of others) expect((await behest.ask(other)).planner, other).toBe("model");
  });

  test.each([
    ["clean up cache", "cache", "clean up src"],
    ["clean up cache/", "cache/", "clean up src/"],
    ['clean up "cache"', "cache", 'clean up "src"'],
    ["clean up old.log", "old.log", "clean up new.log"],
    ["clean up 2024", "2024", "clean up 2025"],
  ])("after %j, no new value goes into the delete", async (request, target, other) => {
    const { behest, write } = await shop(remove(target));
    for (const file of [`${target}/a`, "src/a"]) write(file, "");
    await behest.execute((await behest.ask(request)).plan.id, { yes: true });
    expect((await behest.ask(request)).planner).toBe("recall");
    expect((await behest.ask(other)).planner).toBe("model");
  });

  test("no new choice makes a write destructive", async () => {
    const send = { steps: [{ id: "a", use: "api.send", with: { method: "POST" } }] };
    const { behest, writeHome } = await shop(send);
    const method = { type: "string", enum: ["POST", "PUT", "DELETE"], raises: { DELETE: "destructive" } };
    const capabilities = { send: { effect: "write", inputs: { method }, exec: { argv: ["true"] } } };
    writeHome("capabilities/api.yaml", { namespace: "api", capabilities });
    await behest.ask("send a POST", { yes: true });
    expect((await behest.ask("send a PUT")).planner).toBe("recall");
    expect((await behest.ask("send a DELETE")).planner).toBe("model");
  });

  test("takes a name only if the repository has such an author", async () => {
    const { behest, git } = await shop({ steps: [{ id: "log", use: "git.log", with: { author: "Ann" } }] });
    git("init", "-q");
    for (const author of ["Bob Ray <bob@date.example>", "Updater <update@example.com>"]) {
      git("commit", "-q", "--allow-empty", "-m", "start", "--author", author);
    }
    await behest.ask("commits by Ann", { yes: true });
    expect(await behest.ask("commits by Bob")).toMatchObject({
      planner: "recall",
      plan: { steps: [{ with: { author: "Bob" } }] },
    });
    for (const word of ["Date", "Size", "Everyone", "Carol"]) {
      expect((await behest.ask(`commits by ${word}`)).planner, word).toBe("model");
    }
  });

  test("not before it has run, nor with --fresh, nor once it is stale", async () => {
    const { behest, writeHome } = await shop(orders());
    await behest.ask("list orders");
    expect((await behest.ask("list orders", { yes: true })).planner).toBe("model");
    expect((await behest.ask("list orders", { fresh: true })).planner).toBe("model");
    expect((await behest.ask("list orders")).planner).toBe("recall");
    const changed = { ...SHOP.capabilities.orders, effect: "write" };
    writeHome("capabilities/shop.yaml", { ...SHOP, capabilities: { orders: changed } });
    expect((await behest.ask("list orders")).planner).toBe("model");
  });

  test("not once it or a copy of it is rejected, until a new plan has run", async () => {
    const { behest } = await afterRunning("list orders", orders());
    await behest.plans.reject((await behest.ask("list orders")).plan.id);
    expect((await behest.ask("list orders", { yes: true })).planner).toBe("model");
    expect((await behest.ask("list orders")).planner).toBe("recall");
  });

  test("makes a new plan for this folder, with no approval", async () => {
    const refund = { steps: [{ id: "a", use: "shop.refund", with: { id: "A-1" } }] };
    const { behest, first, root } = await afterRunning("refund order A-1", refund);
    await behest.plans.approve(first.plan.id);
    const cwd = join(root, "elsewhere");
    mkdirSync(cwd);
    const { plan } = await behest.as({ cwd }).ask("refund order B-22");
    expect(plan).toMatchObject({ planner: "recall", cwd, steps: [{ with: { id: "B-22" } }] });
    await expect(behest.execute(plan.id)).rejects.toMatchObject({ code: 77 });
  });

  test("does not carry one folder's path to another", async () => {
    const box = await shop(() => ({ choices: [{ message: { content: JSON.stringify(path(box.cwd)) } }] }));
    await box.behest.ask("list this folder", { yes: true });
    expect((await box.behest.ask("list this folder")).planner).toBe("recall");
    expect((await box.behest.as({ cwd: box.root }).ask("list this folder")).planner).toBe("model");
  });

  test("does not carry a path that was worked out from the folder", async () => {
    const box = await shop(() => ({ choices: [{ message: { content: JSON.stringify(path(box.root)) } }] }));
    await box.behest.ask("list the folder above", { yes: true });
    expect((await box.behest.as({ cwd: box.root }).ask("list the folder above")).planner).toBe("model");
  });

  test("gives others an agent's plan only for the same words", async () => {
    const { behest } = await shop(orders({ customer: "C-7" }));
    const agent = behest.as({ actor: { surface: "mcp", name: "bot", agent: true } });
    await agent.execute((await agent.ask("orders by C-7")).plan.id);
    expect((await agent.ask("orders by C-8")).planner).toBe("recall");
    expect((await behest.ask("orders by C-7")).planner).toBe("recall");
    expect((await behest.ask("orders by C-8")).planner).toBe("model");
  });

  test("takes new piped data, if it fits", async () => {
    const { behest } = await shop({ steps: [{ id: "n", value: "${{ inputs.stdin.sum(r => r.n) }}" }] }, orders());
    await behest.ask("add them up", { stdin: [{ n: 1 }], yes: true });
    const again = await behest.ask("add them up", { stdin: [{ n: 2 }, { n: 3 }], yes: true });
    expect([again.planner, again.job.output]).toEqual(["recall", 5]);
    expect((await behest.ask("add them up", { stdin: [{ m: 2 }] })).planner).toBe("model");
    expect((await behest.ask("add them up")).planner).toBe("model");
  });
});
