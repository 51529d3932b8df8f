import { describe, expect, test } from "vitest";
import { compileManifest } from "../../src/catalog/compile.ts";
import { describeFault } from "../../src/core/errors.ts";
import { matchesWildcard } from "../../src/core/wildcard.ts";
import { checkPlan } from "../../src/plan/check.ts";
import { stagesOf } from "../../src/plan/graph.ts";
import { judge } from "../../src/policy/rules.ts";
import { refundLarge, shop } from "../support/shop.ts";

const text = { type: "string" };
const tools = {
  namespace: "t",
  capabilities: {
    get: { effect: "read", inputs: { url: text }, http: { url: "${{ inputs.url }}" } },
    find: {
      effect: "read",
      inputs: { q: text },
      http: { url: "https://fixed.example/", query: { q: "${{ inputs.q }}" } },
    },
    save: {
      effect: "write",
      inputs: { overwrite: { type: "boolean", default: false, raises: "destructive" } },
      exec: { argv: ["true"] },
    },
    odd: { exec: { argv: ["true"] } },
    fetch: { inputs: { url: text }, steps: [{ id: "get", use: "t.get", with: { url: "${{ inputs.url }}" } }] },
    refund: { steps: [{ id: "one", use: "shop.order.refund", with: { id: "a" } }] },
    loop: { steps: [{ id: "again", use: "t.loop" }] },
  },
};
const capabilities = [shop, tools].flatMap(
  (manifest) => compileManifest(manifest, { layer: "user", file: "" }).capabilities,
);
const options = { lookup: (id) => capabilities.find((c) => c.id === id), ids: () => capabilities.map(({ id }) => id) };
const check = (steps, rest = {}) => checkPlan({ steps, ...rest }, { ...options, ...rest });
const faultsOf = (...args) => check(...args).faults.map(describeFault);
const orders = { id: "orders", use: "shop.order.list" };

describe("the checker", () => {
  test("derives edges, effects and commands", () => {
    const { program, faults, hashes } = checkPlan(refundLarge, options);
    expect(faults).toEqual([]);
    expect(program.steps.map(({ needs, effect }) => [needs, effect])).toEqual([
      [[], "read"],
      [["orders"], "read"],
      [["large"], "write"],
    ]);
    expect(program.steps[0].action).toMatch(/ 20 --status open$/);
    expect(program.steps[2].action).toContain("‹item.id›");
    expect(Object.keys(hashes)).toEqual(["shop.order.list", "shop.order.refund"]);
  });

  test("reports every fault at once, with its place and a suggestion", () => {
    const faults = faultsOf([
      { ...orders, with: { status: "opne", limt: 3 } },
      { id: "a", use: "shop.order.lst" },
      { id: "b", use: "shop.order.refund", retry: { attempts: 2 } },
      { id: "c", value: "${{ steps.orders.output[0].totl }}", needs: ["order"] },
      { id: "d", use: "shop.order.refund", with: { id: "${{ steps.orders.output }}" } },
    ]).join("\n");
    expect(faults).toMatch(/steps.orders.with.status: .*did you mean `open`/);
    expect(faults).toMatch(/steps.orders.with.limt: .*did you mean `limit`/);
    expect(faults).toMatch(/steps.a.use: .*did you mean `shop.order.list`/);
    expect(faults).toMatch(/steps.b.with.id: is required/);
    expect(faults).toMatch(/steps.b.retry: .*not idempotent/);
    expect(faults).toMatch(/steps.c.value: .*did you mean `total`/);
    expect(faults).toMatch(/steps.c.needs: .*did you mean `orders`/);
    expect(faults).toMatch(/steps.d.with.id: .*string/);
  });

  test.each([
    ["a duplicate", [orders, orders], /duplicate/],
    [
      "a cycle",
      [
        { id: "a", value: "${{ steps.b.output }}" },
        { id: "b", value: 1, needs: ["a"] },
      ],
      /cycle: . → . → ./,
    ],
    ["a step that reads itself", [{ id: "a", value: "${{ steps.a.output }}" }], /cycle/],
    ["a named plan that uses itself", [{ id: "a", use: "t.loop" }], /cycle of named plans/],
    ["a secret", [{ id: "a", value: "${{ secrets.KEY }}" }], /secrets/],
    ["a condition that is text", [{ id: "a", value: 1, if: "1 > 2" }], /always true/],
    ["a condition in two parts", [{ id: "a", value: 1, if: "${{ 1 }} > ${{ 2 }}" }], /always true/],
    ["for_each over a number", [{ id: "a", value: 1, for_each: 3 }], /takes a list/],
    ["`item` outside for_each", [{ id: "a", value: "${{ item }}" }], /item/],
    ["both use and value", [{ ...orders, value: 1 }], /either/],
    ["a broken expression", [{ ...orders, with: { limit: "${{ 1 + }}" } }], /steps.orders.with.limit/],
    ["a step chosen at run time", [orders, { id: "a", value: "${{ steps['ord' + 'ers'] }}" }], /as a whole/],
  ])("refuses %s", (_, steps, fault) => expect(faultsOf(steps).join("\n")).toMatch(fault));

  test("sorts a long chain that is written backwards", () => {
    const steps = Array.from({ length: 10_000 }, (_, at) => ({
      id: `s${at}`,
      value: at ? `\${{ steps.s${at - 1}.output }}` : 0,
    }));
    const { program, faults } = check(steps.reverse());
    expect(faults).toEqual([]);
    expect(stagesOf(program.steps)).toHaveLength(10_000);
  });

  test("takes a switch that is not known yet to be on", () => {
    const effect = (overwrite, rest) =>
      check([orders, { id: "a", use: "t.save", with: { overwrite } }], rest).program.steps[1].effect;
    expect([effect(false), effect(true), effect("${{ steps.orders.output.length > 0 }}")]).toEqual([
      "write",
      "destructive",
      "destructive",
    ]);
    const inputs = { force: { type: "boolean", default: false } };
    expect(effect("${{ inputs.force }}", { inputs })).toBe("write");
    expect(effect("${{ inputs.force }}", { inputs, values: { force: true } })).toBe("destructive");
  });
});

describe("the policy", () => {
  const verdict = (steps, { rules, agent = false, request, ...rest } = {}) => {
    const { program, faults } = check(steps, rest);
    expect(faults).toEqual([]);
    return judge({ ...program, request }, { rules }, { name: "ann", surface: "cli", agent });
  };
  const leak = (use) => [
    orders,
    { id: "send", use, with: { url: "https://open.example/?q=${{ steps.orders.output }}" } },
  ];

  test("allows reads and asks about the rest", () => {
    expect(verdict([orders]).action).toBe("allow");
    expect(verdict([{ id: "a", use: "t.save" }])).toEqual({ action: "ask", reasons: ["t.save writes"], unseen: [] });
    expect(verdict([{ id: "a", use: "t.odd" }]).unseen).toEqual(["t.odd has an unknown effect"]);
  });

  test("takes the first rule that matches", () => {
    const rules = [
      { match: "t.*", effect: "write", action: "allow" },
      { match: "t.save", action: "deny" },
    ];
    expect(verdict([{ id: "a", use: "t.save" }], { rules }).action).toBe("allow");
    expect(verdict([{ id: "a", use: "t.save", with: { overwrite: true } }], { rules }).action).toBe("deny");
  });

  test("looks inside named plans", () => {
    const steps = [{ id: "a", use: "t.refund" }];
    expect(verdict(steps, { rules: [{ match: "t.*", action: "allow" }] }).action).toBe("ask");
    expect(verdict(steps, { rules: [{ match: "shop.order.refund", action: "deny" }] }).action).toBe("deny");
    expect(verdict(steps, { rules: [{ match: "shop.*", action: "allow" }] }).action).toBe("allow");
  });

  test.each(["t.get", "t.fetch"])("asks before %s sends a step's output to an open address", (use) => {
    expect(verdict(leak(use))).toMatchObject({ action: "ask", unseen: [expect.stringContaining("open.example")] });
    expect(verdict(leak(use), { request: "send them to https://open.example/." }).unseen).toEqual([]);
    expect(verdict(leak(use), { request: "send them to not-open.example" }).unseen).toHaveLength(1);
  });

  test("counts items and piped input as data, and a fixed host as safe", () => {
    const each = { id: "a", use: "t.get", for_each: "${{ steps.orders.output }}", with: { url: "${{ item.id }}" } };
    expect(verdict([orders, each]).action).toBe("ask");
    const piped = { inputs: { stdin: text }, values: { stdin: "https://open.example" }, piped: ["stdin"] };
    expect(verdict([{ id: "a", use: "t.get", with: { url: "${{ inputs.stdin }}" } }], piped).action).toBe("ask");
    expect(verdict([orders, { id: "a", use: "t.find", with: { q: "${{ steps.orders.output[0].id }}" } }]).action).toBe(
      "allow",
    );
  });

  test("asks about any open address for an agent", () => {
    const steps = [{ id: "a", use: "t.get", with: { url: "https://open.example/" } }];
    expect([verdict(steps).action, verdict(steps, { agent: true }).action]).toEqual(["allow", "ask"]);
  });

  test.each([
    ["git.*", "git.log", true],
    ["git.*", "gitea.log", false],
    ["*.delete", "fs.delete", true],
    ["a*b*c", "a.b.c", true],
    ["ab*ba", "aba", false],
    ["git.log", "git.logs", false],
  ])("%s against %s is %s", (pattern, id, fits) => expect(matchesWildcard(pattern, id)).toBe(fits));
});

test("a denial covers the ids under its match, in any letter case, and an allowance does not", () => {
  const { program } = check([{ id: "a", use: "shop.order.refund", with: { id: "a" } }]);
  const verdict = (match, action) => judge(program, { rules: [{ match, action }] }, { agent: false }).action;
  expect(["shop", "Shop.*", "shop.order", "sho"].map((match) => verdict(match, "deny"))).toEqual([
    "deny",
    "deny",
    "deny",
    "ask",
  ]);
  expect(verdict("shop", "allow")).toBe("ask");
});
