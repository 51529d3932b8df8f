import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { refundLarge, shop } from "../support/shop.ts";

async function setUp(variables) {
  const box = sandbox(variables);
  box.writeHome("capabilities/shop.yaml", shop);
  const behest = await box.open();
  const agent = behest.as({ actor: { name: "bot", surface: "mcp", agent: true } });
  return { box, behest, agent, plan: (await behest.plan(refundLarge)).plan };
}

const WAITS = { code: 77, type: "approval_required" };

test("nothing runs before a plan that writes is approved", async () => {
  const { box, behest, plan } = await setUp();
  await expect(behest.execute(plan.id)).rejects.toMatchObject({ ...WAITS, data: { plan: { id: plan.id } } });
  expect(await behest.jobs.list()).toEqual([]);
  expect((await behest.execute(plan.id.slice(0, 6), { yes: true })).job).toMatchObject({ approved_by: "tester" });
  expect(box.read("refunds.log")).toBe("b\n");
});

test("an approval covers one job, with those inputs, in that folder", async () => {
  const { box, behest, plan } = await setUp();
  await behest.plans.approve(plan.id, { inputs: { above: 10 } });
  await expect(behest.execute(plan.id)).rejects.toMatchObject(WAITS);
  await expect(behest.execute(plan.id, { inputs: { above: 10 }, cwd: box.root })).rejects.toMatchObject(WAITS);
  const both = await Promise.allSettled([1, 2].map(() => behest.execute(plan.id, { inputs: { above: 10 } })));
  expect(both.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(box.read("refunds.log").split("\n").sort()).toEqual(["", "a", "b"]);
});

test("a denial, a rejection and a malformed policy each beat --yes", async () => {
  const { box, behest, plan } = await setUp();
  await behest.plans.reject(plan.id, { reason: "too many" });
  await expect(behest.execute(plan.id, { yes: true })).rejects.toMatchObject({
    type: "denied",
    message: expect.stringMatching(/too many/),
  });
  await behest.plans.approve(plan.id);
  box.writeHome("config.yaml", { policy: { rules: [{ match: "shop.order.refund", action: "deny" }] } });
  await expect(behest.execute(plan.id, { yes: true })).rejects.toMatchObject({ type: "denied" });
  box.writeHome("config.yaml", { policy: { rules: [{ match: "shop.*", action: "dney" }] } });
  await expect(behest.run("shop.order.list", {}, { yes: true })).rejects.toMatchObject({ code: 78 });
  expect(box.exists("refunds.log")).toBe(false);
});

test("an agent cannot approve, and what it asks for waits as a plan that cannot change", async () => {
  const { box, behest, agent, plan } = await setUp();
  const { data } = await agent.execute(plan.id, { yes: true, inputs: { above: 100.5 } }).catch((error) => error);
  expect(data.plan).toMatchObject({ parent: plan.id, values: { above: 100.5 }, review: { status: "waiting" } });
  await expect(agent.plans.approve(data.plan.id)).rejects.toMatchObject({ type: "denied" });
  expect(await behest.plans.list({ status: "waiting" })).toMatchObject([{ id: data.plan.id }]);
  await behest.plans.approve(data.plan.id);
  await expect(agent.execute(data.plan.id, { inputs: { above: 0 } })).rejects.toMatchObject(WAITS);
  expect((await agent.execute(data.plan.id)).job).toMatchObject({ status: "succeeded", approved_by: "tester" });
  expect(box.read("refunds.log")).toBe("b\n");
});

test("an agent's direct call runs once it is approved, and stays out of the list of plans", async () => {
  const { behest, agent, plan } = await setUp();
  const { data } = await agent.run("shop.order.refund", { id: "a" }).catch((error) => error);
  await behest.plans.approve(data.plan.id);
  expect((await agent.run("shop.order.refund", { id: "a" })).job.status).toBe("succeeded");
  await expect(agent.run("shop.order.refund", { id: "a" })).rejects.toMatchObject(WAITS);
  expect(await behest.plans.list()).toMatchObject([{ id: plan.id }]);
});

test("a stale plan is refused, and can be checked again as a new one", async () => {
  const { box, behest, plan } = await setUp();
  const refund = { ...shop.capabilities["order.refund"], exec: { argv: ["true"] } };
  box.writeHome("capabilities/shop.yaml", { ...shop, capabilities: { ...shop.capabilities, "order.refund": refund } });
  await expect(behest.execute(plan.id, { yes: true })).rejects.toMatchObject({
    code: 82,
    message: expect.stringMatching(/stale/),
  });
  const { plan: again } = await behest.plan(plan.id);
  expect(again.parent).toBe(plan.id);
  expect((await behest.execute(again.id, { yes: true })).job.status).toBe("succeeded");
});

test("new inputs are checked and judged afresh", async () => {
  const { box, behest } = await setUp();
  box.writeHome("config.yaml", { policy: { rules: [{ effect: "write", action: "allow" }] } });
  const { plan } = await behest.plan({
    inputs: { force: { type: "boolean", default: false } },
    steps: [{ id: "save", use: "fs.write", with: { path: "a.txt", content: "a", overwrite: "${{ inputs.force }}" } }],
  });
  await expect(behest.execute(plan.id, { inputs: { force: true } })).rejects.toMatchObject(WAITS);
  await expect(behest.execute(plan.id, { inputs: { force: "yes" } })).rejects.toMatchObject({ code: 82 });
  await expect(behest.execute(plan.id, { inputs: { froce: true } })).rejects.toThrow(/did you mean `force`/);
  expect((await behest.execute(plan.id)).job.status).toBe("succeeded");
});

test("a secret that a person typed is not stored, and every later version of the plan still uses it", async () => {
  const secret = "it's-4f9a8b7c6d5e";
  const { box, behest } = await setUp({ SHOP_TOKEN: secret });
  const definition = {
    inputs: { suffix: { type: "string", default: "" } },
    steps: [{ id: "call", use: "shop.order.refund", with: { id: `${secret}\${{ inputs.suffix }}` } }],
  };
  const { plan } = await behest.plan(definition);
  await behest.execute((await behest.plan(plan.id)).plan.id, { yes: true, inputs: { suffix: `/${secret}` } });
  expect(box.read("refunds.log")).toBe(`${secret}/${secret}\n`);
  for (const file of ["behest.db", "behest.db-wal"])
    expect(readFileSync(`${box.home}/${file}`, "latin1")).not.toContain("4f9a8b7c6d5e");
});

test("the dry run says that a plan is stale, and its diff says what changed", async () => {
  const { box, behest, plan } = await setUp();
  const refund = { ...shop.capabilities["order.refund"], effect: "destructive" };
  box.writeHome("capabilities/shop.yaml", { ...shop, capabilities: { ...shop.capabilities, "order.refund": refund } });
  expect((await behest.plans.show(plan.id)).stale).toEqual(["shop.order.refund"]);
  const { diff } = await behest.plans.diff((await behest.plan(plan.id)).plan.id);
  expect(diff).toMatch(/^- +effect: write$[\s\S]*^\+ +effect: destructive$/m);
});

test("a path that is not allowed shows in the dry run, and cannot be approved", async () => {
  const { box, behest } = await setUp();
  box.writeHome("config.yaml", { policy: { paths: [`${box.root}/elsewhere`] } });
  const { plan, verdict } = await behest.plan("fs.write", { inputs: { path: "a.txt", content: "a" } });
  expect(verdict).toMatchObject({ action: "deny", reasons: [expect.stringMatching(/^a.txt is outside/)] });
  await expect(behest.plans.approve(plan.id)).rejects.toMatchObject({ type: "denied" });
});

test("a missing capability points to the manifest that did not load", async () => {
  const { box, behest } = await setUp();
  box.writeHome("capabilities/mine.yaml", "namespace: mine\ncapabilities:\n\ta: {}\n");
  await expect(behest.run("mine.a")).rejects.toMatchObject({ suggestion: expect.stringMatching(/mine\.yaml:3/) });
  await expect(behest.inspect("shop")).rejects.toThrow(/a group/);
});

test("a secret's mark is never saved or run as a value, and a rejection's reason is masked", async () => {
  const secret = "tok-4f9a8b7c6d5e";
  const { box, behest } = await setUp({ SHOP_TOKEN: secret });
  const { plan } = await behest.plan({ steps: [{ id: "call", use: "shop.order.refund", with: { id: secret } }] });
  await behest.plans.save(plan.id, "again");
  await expect(behest.run("workflow.again", {}, { yes: true })).rejects.toThrow(/id: is required/);
  await expect(behest.plan(box.write("copy.yaml", await behest.plans.serialize(plan.id)))).rejects.toThrow(/a mask/);
  expect((await behest.plans.reject(plan.id, { reason: secret })).plan.review.reason).toMatch(/^‹secret SHOP_TOKEN/);
});

test("a library's caller approves only with true, and gives only JSON", async () => {
  const { behest, plan } = await setUp();
  await expect(behest.execute(plan.id, { yes: "false" })).rejects.toMatchObject(WAITS);
  for (const above of [Number.NaN, new Date(), [new Map()]])
    await expect(behest.execute(plan.id, { inputs: { above }, yes: true })).rejects.toThrow(/not JSON/);
});

test("a plan file can have any ending, and a path that the system refuses is no bug", async () => {
  const { box, behest } = await setUp();
  box.write("plan.txt", "steps: [{ id: a, value: 1 }]");
  expect((await behest.execute("plan.txt")).job.output).toBe(1);
  await expect(behest.plan("plan.txt/a.yaml")).rejects.not.toMatchObject({ code: 110 });
});

test("the dry run names a program that is not installed", async () => {
  const { box, behest } = await setUp();
  const requires = { program: "no-such-shopctl", install: "brew install shopctl" };
  box.writeHome("capabilities/shop.yaml", { ...shop, requires });
  expect((await behest.plan(refundLarge)).missing).toEqual([requires]);
});

test("what an agent may not reach is denied at once, and waits for nobody", async () => {
  const { behest, agent, box } = await setUp();
  const inputs = { path: `${box.root}/elsewhere` };
  expect((await agent.plan("fs.read", { inputs })).verdict.action).toBe("deny");
  await expect(agent.run("fs.delete", inputs)).rejects.toMatchObject({ type: "denied" });
  expect(await behest.plans.list({ status: "waiting" })).toEqual([]);
});

test("an unknown key or a malformed setting hides none of the checker's faults", async () => {
  const { box, behest } = await setUp();
  const steps = [
    { id: "log", use: "git.lgo", depends_on: ["count"] },
    { id: "count", value: "${{ steps.lgo.output.length }}", timeout: 30 },
  ];
  const { data } = await behest.plan(box.write("plan.yaml", { steps, name: "x" })).catch((error) => error);
  expect(data.faults.map(({ place }) => place.replace(/.*yaml:\d+: /, "")).sort()).toEqual([
    "name",
    "steps.0.depends_on",
    "steps.1.timeout",
    "steps.count.value",
    "steps.log.use",
  ]);
  expect(data.faults[0].message).toContain("did you mean `needs`?");
});

test("an input that is only a type's name is shown how to be a schema", async () => {
  const { behest } = await setUp();
  const plan = { inputs: { name: "string" }, steps: [{ id: "a", value: 1 }] };
  await expect(behest.plan(plan)).rejects.toThrow("such as { type: string }");
});

test("a named plan's bare name leads to its id", async () => {
  const { behest } = await setUp();
  await expect(behest.execute("todos")).rejects.toMatchObject({
    suggestion: expect.stringContaining("workflow.todos"),
  });
});

test("a missing capability does not point to the faults of others", async () => {
  const box = sandbox();
  box.writeHome("capabilities/my.yaml", { namespace: "my", capabilities: { broken: { effect: "reed" } } });
  const behest = await box.open();
  const suggestionFor = (id) => behest.run(id, {}).catch(({ suggestion }) => suggestion);
  expect(await suggestionFor("my.broken")).toContain("did not load");
  expect(await suggestionFor("git.lgo")).not.toContain("did not load");
});
