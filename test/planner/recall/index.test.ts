import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { orders, SHOP, shop } from "../shop.ts";

const above = (total) =>
  orders({}, { id: "large", value: `\${{ steps.orders.output.filter(o => o.total > ${total}) }}` });
const path = (name) => ({ steps: [{ id: "orders", use: "fs.list", with: { path: name } }] });
const say = (value) => orders({ customer: "Ann" }, { id: "said", value });
const since = (distance, more = {}) => orders({ since: `\${{ addTime(now(), "${distance}") }}`, ...more });
const append = (path, content) => ({ steps: [{ id: "a", use: "fs.append", with: { path, content } }] });
const named = (customer, id) => ({
  steps: [
    { id, use: "shop.orders", with: { customer } },
    { id: "n", value: `\${{ steps.${id}.output.length }}`, needs: [id] },
  ],
  output: { [id]: `\${{ steps.${id}.output }}` },
});
const byBob = (plan) => JSON.parse(JSON.stringify(plan).replaceAll("Ann", "Bob"));
const alsoByBob = (words, plan) => [`${words} by Ann`, plan, `${words} by Bob`, byBob(plan)];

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
    ["orders by Ann", orders({ customer: "Ann", limit: 50 }), "orders by Bob", orders({ customer: "Bob", limit: 50 })],
    [
      "5 orders by Ann Lee",
      orders({ customer: "Ann Lee", limit: 5 }),
      "12 orders by Lee Ann",
      orders({ customer: "Lee Ann", limit: 12 }),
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
    ["list src", path("src"), "list docs", path("docs")],
    ["orders of the past 7 days", since("-7d"), "orders of the past 30 days", since("-30d")],
    [
      "orders of a shop called acme",
      orders({ customer: "acme" }),
      "orders of a shop called big-co",
      orders({ customer: "big-co" }),
    ],
    [
      'add "one" to a.txt',
      append("a.txt", "one"),
      `add "it's done: yes!" to b.txt`,
      append("b.txt", "it's done: yes!"),
    ],
    ["add a.txt to a.txt", append("a.txt", "a.txt"), "add b.txt to b.txt", append("b.txt", "b.txt")],
    ["orders for Ann", named("Ann", "ann_orders"), "orders for Bob", named("Bob", "bob_orders")],
    alsoByBob("yesterday's orders", since("-1d", { customer: "Ann" })),
    alsoByBob("the smallest orders", say("${{ steps.orders.output.sortBy('total').slice(0, 3) }}")),
    alsoByBob("count orders", say("Found ${{ steps.orders.output.length }} made by Ann")),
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
      ["orders by me", "orders by Everyone", "orders not Ann", "orders by Ann today", "orders by Monday"],
    ],
    ["a word that is no choice", "list open orders", orders({ status: "open" }), ["list late orders"]],
    ["a word that is no folder", "list src", path("src"), ["list branches"]],
    ["a value given twice", "5 orders of 5 days", orders({ limit: 5, days: 5 }), ["6 orders of 5 days"]],
    ["a number used twice", "the last 5 orders", orders({ limit: 5, days: 5 }), ["the last 6 orders"]],
    ["a value that the plan lacks", "orders by Ann", orders(), ["orders by Bob"]],
    ["a derived text", "orders by Dupont", orders({ customer: "Dupont", country: "FR" }), ["orders by Tanaka"]],
    ["a derived number", "3 orders a week", orders({ limit: 3, days: 21 }), ["4 orders a week"]],
    ["a value that needs escaping", "orders by Ann", orders({ customer: '${{ "Ann" }}' }), ["orders by O'Neil"]],
    ["a value that does not fit", "list 5 orders", orders({ limit: 5 }), ["list 5.5 orders"]],
    [
      "a value that changes in one of its places",
      "add a.txt to a.txt",
      append("a.txt", "a.txt"),
      ["add b.txt to a.txt", "add b.txt to c.txt"],
    ],
    ["a derived file", "note a.csv in a txt file", append("a.txt", "a.csv"), ["note b.csv in a txt file"]],
    ["a derived label", "orders by Ann", say("${{ steps.orders.output.length }} by Ann of Leeds"), ["orders by Bob"]],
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
    ["a frozen date", "orders since yesterday", orders({ since: "2027-01-01" }), ["orders since yesterday"]],
    [
      "a frozen date in any language",
      "Bestellungen seit gestern",
      above('Date.parse("2027-01-01")'),
      ["Bestellungen seit gestern"],
    ],
    ["a frozen distance", "orders since Monday", orders({ since: "5 days ago" }), ["orders since Monday"]],
    ["a frozen month", "orders of last month", orders({ since: "December" }), ["orders of last month"]],
  ])("not with %s", async (_, request, plan, others) => {
    const { behest } = await afterRunning(request, plan);
    for (const other of others) expect((await behest.ask(other)).planner, other).toBe("model");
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
    const { behest } = await shop(orders({ customer: "Ann" }));
    const agent = behest.as({ actor: { surface: "mcp", name: "bot", agent: true } });
    await agent.execute((await agent.ask("orders by Ann")).plan.id);
    expect((await agent.ask("orders by Bob")).planner).toBe("recall");
    expect((await behest.ask("orders by Ann")).planner).toBe("recall");
    expect((await behest.ask("orders by Bob")).planner).toBe("model");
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

test("saving a plan lifts its literals into inputs", async () => {
  const plan = above(100);
  plan.steps[0].with = { customer: "Ann", status: "open" };
  const { behest, first } = await afterRunning("orders by Ann above 100", plan);
  expect((await behest.plans.save(first.plan.id, "large")).inputs.sort()).toEqual(["above", "customer", "status"]);
  expect(await behest.inspect("workflow.large")).toMatchObject({
    examples: ["orders by {customer} above {above}"],
    inputs: { status: { enum: ["open", "paid"], default: "open" } },
  });
  expect((await behest.run("workflow.large", { above: 200 })).job.output).toEqual([{ id: "c", total: 250 }]);
});
