import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { orders, shop } from "../planner/shop.ts";
import { sandbox } from "../support/sandbox.ts";

const DAY = 86_400_000;

/** A repository with a commit at noon on each of the ten days that end with 19 March 2026. */
async function repository(variables = {}) {
  const box = sandbox(variables);
  box.git("init", "-q");
  for (let day = 10; day <= 19; day++) {
    box.env.GIT_COMMITTER_DATE = new Date(2026, 2, day, 12).toISOString();
    box.git("commit", "-q", "--allow-empty", "-m", `day ${day}`, "--date", box.env.GIT_COMMITTER_DATE);
  }
  return { ...box, behest: await box.open() };
}

function setClock(moment) {
  vi.useFakeTimers({ toFake: ["Date"], now: moment, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

const subjects = ({ job }) => job.output.map(({ subject }) => subject);

test("saving a plan turns its literals into inputs", async () => {
  const large = { id: "large", value: "${{ steps.orders.output.filter(o => o.total > 100) }}" };
  const { behest } = await shop(orders({ customer: "Ann", status: "open" }, large));
  const { plan } = await behest.ask("orders by Ann above 100");
  expect((await behest.plans.save(plan.id, "large")).inputs.sort()).toEqual(["above", "customer", "status"]);
  expect(await behest.inspect("workflow.large")).toMatchObject({
    examples: ["orders by {customer} above {above}"],
    inputs: { status: { enum: ["open", "paid"], default: "open" } },
  });
  expect((await behest.run("workflow.large", { above: 200 })).job.output).toEqual([{ id: "c", total: 250 }]);
});

test("a value that another was made from is no slot", async () => {
  const { behest } = await shop({ steps: [{ id: "a", use: "fs.copy", with: { from: "a.txt", to: "a.bak" } }] });
  await behest.plans.save((await behest.ask("keep a.txt safe")).plan.id, "keep");
  expect((await behest.inspect("workflow.keep")).examples).toEqual(["keep a.txt safe"]);
});

test.each([
  ["show yesterday's commits", ["day 11"], ["day 18"]],
  ["show the commits of last week", [], ["day 15", "day 14", "day 13", "day 12", "day 11", "day 10"]],
  ["show the commits on Tuesday", ["day 10"], ["day 17"]],
])("%j is as relative a week later", async (request, first, later) => {
  const { behest } = await repository();
  const asked = new Date(2026, 2, 12, 15);
  setClock(asked);
  const { plan, job } = await behest.ask(request, { yes: true });
  expect(subjects({ job })).toEqual(first);
  expect((await behest.plans.save(plan.id, "recent")).inputs).toEqual([]);
  vi.setSystemTime(+asked + 7 * DAY);
  expect(subjects(await behest.run("workflow.recent"))).toEqual(later);
  expect(subjects(await behest.ask(request, { yes: true }))).toEqual(later);
  expect(subjects(await behest.execute(plan.id))).toEqual(later);
});

test("a model's date for yesterday becomes an expression, and one for last week is doubted", async () => {
  const log = (since, until) => ({ steps: [{ id: "log", use: "git.log", with: { since, until } }] });
  const { behest, model } = await shop(log("2026-03-11", "2026-03-12"), log("2026-03-02", "2026-03-09"));
  setClock(new Date(2026, 2, 12, 15));
  const yesterday = await behest.ask("show yesterday's commits");
  expect(yesterday.plan.steps[0].with).toEqual({
    since: '${{ formatDate(addTime(today(), "-1d")) }}',
    until: "${{ today() }}",
  });
  const { plan } = await behest.ask("show last week's commits");
  expect(model.prompt()).toContain("`2026-03-02` is a fixed time");
  await behest.plans.save(plan.id, "week");
  const saved = await behest.inspect("workflow.week");
  expect(saved.description).toBe("show last week's commits (as of 2026-03-12)");
  expect(saved.examples ?? []).toEqual([]);
});

test("an edited plan no longer claims its parent's request", async () => {
  const { behest } = await repository();
  const { plan } = await behest.ask("show the last 5 commits");
  const text = await behest.plans.serialize(plan.id);
  expect((await behest.plans.edit(plan.id, text)).plan.request).toBe("show the last 5 commits");
  const edited = (await behest.plans.edit(plan.id, text.replace("limit: 5", "limit: 2"))).plan;
  expect(edited.request).toBeUndefined();
  await behest.plans.save(edited.id, "few");
  expect(subjects(await behest.ask("show the last 5 commits", { yes: true }))).toHaveLength(5);
  expect(subjects(await behest.run("workflow.few"))).toHaveLength(2);
});

test("saving a call of a named plan under its own name changes its defaults", async () => {
  const { behest } = await repository();
  const { file } = await behest.plans.save((await behest.ask("show the last 5 commits")).plan.id, "x");
  const { plan } = await behest.plan("workflow.x", { inputs: { limit: 2 } });
  expect(plan.description).toBeUndefined();
  await expect(behest.plans.save(plan.id, "x")).rejects.toMatchObject({ code: 85 });
  await behest.plans.save(plan.id, "x", { overwrite: true });
  expect(subjects(await behest.run("workflow.x"))).toHaveLength(2);
  expect(readFileSync(file, "utf8")).toMatch(/^# Saved.*description: show the last 2 commits/s);

  const direct = await behest.run("workflow.x", { limit: 3 });
  await behest.plans.save(direct.job.plan_id, "x", { overwrite: true });
  expect(subjects(await behest.run("workflow.x"))).toHaveLength(3);
});

test("a plan that would call itself is not saved", async () => {
  const { behest, writeHome } = await repository();
  writeHome("plans/x.yaml", { steps: [{ id: "a", use: "git.branch" }] });
  writeHome("plans/y.yaml", { steps: [{ id: "a", use: "workflow.x" }] });
  const call = (id, use) => ({ id, use });
  for (const steps of [[call("a", "workflow.y")], [call("a", "workflow.x"), call("b", "git.tags")]]) {
    const { plan } = await behest.plan({ steps });
    await expect(behest.plans.save(plan.id, "x", { overwrite: true })).rejects.toThrow("would call itself");
  }
});

test("a bundled plan is replaced only on request, and can be given new defaults", async () => {
  const { behest, cli } = await repository();
  const asked = await behest.ask("show the last 5 commits");
  expect(await cli("plans", "save", asked.plan.id, "standup")).toMatchObject({
    exitCode: 85,
    error: { message: "There is already a bundled plan workflow.standup." },
  });
  const { plan } = await behest.plan("workflow.standup", { inputs: { since: "3 days ago" } });
  expect((await cli("plans", "save", plan.id, "standup", "--overwrite")).exitCode).toBe(0);
  expect((await behest.inspect("workflow.standup")).inputs.since.default).toBe("3 days ago");
});

test("a saved plan keeps its order, and a skip spreads only where it did before", async () => {
  const { behest } = await repository();
  const steps = [
    { id: "a", value: 1, if: "${{ false }}" },
    { id: "b", value: "${{ steps.a.output }}" },
    { id: "c", value: 3, after: ["a"] },
    { id: "d", value: 4, needs: ["a"] },
  ];
  const output = "${{ [steps.b.status, steps.c.status, steps.d.status] }}";
  await behest.plans.save((await behest.plan({ steps, output })).plan.id, "x");
  expect((await behest.run("workflow.x")).job.output).toEqual(["succeeded", "succeeded", "skipped"]);
});
