import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";
import { appending, failing, makeDue, notified, RARELY, runNow } from "../../support/schedules.ts";

const approved = { cron: RARELY, yes: true };

describe("add", () => {
  const needsInput = { inputs: { path: { type: "string" } }, steps: [{ id: "a", value: "${{ inputs.path }}" }] };
  const givesList = { inputs: { last: { type: "number", default: 0 } }, steps: [{ id: "a", value: ["x"] }] };
  test.each([
    ["no cron line", { cron: undefined }, 85, "Say when"],
    ["too few fields", { cron: "0 9 * *" }, 85, "has 4 fields"],
    ["a wrong minute", { cron: "61 * * * *" }, 85, "minute: 61"],
    ["a time with a colon", { cron: "0 9:30 * * *" }, 85, "colon"],
    ["a date", { cron: "2090-01-01T00:00:00" }, 85, "has 1 field"],
    ["@reboot", { cron: "@reboot" }, 85, "not valid"],
    ["a line that never fires", { cron: "0 0 30 2 *" }, 85, "never fires"],
    ["days with two readings", { cron: "0 9 */2 * 1" }, 85, "both its day and its weekday, or either"],
    ["an unknown zone", { tz: "Mars/Olympus" }, 85, "no time zone"],
    ["an empty zone", { tz: "" }, 85, "no time zone"],
    ["a zone's abbreviation", { tz: "BST" }, 85, "several time zones"],
    ["a name with a slash", { name: "a/b" }, 85, "cannot be the name"],
    ["a missing plan", { plan: "0123abc" }, 92, "no plan 0123abc"],
    ["a misspelt name", { plan: "standpu" }, 92, "workflow.standpu"],
    ["a missing file", { plan: "./nightly.yaml" }, 92, "nightly.yaml"],
    ["a missing input", { plan: needsInput }, 82, "path: is required"],
    ["an unknown input", { inputs: { colour: "red" } }, 82, "no input `colour`"],
    ["a missing folder", { cwd: "nowhere" }, 85, "no folder"],
    ["no input for the previous output", { previous: "last" }, 82, "no input `last`"],
    ["no value for the first run", { plan: needsInput, previous: "path" }, 82, "first run"],
    ["an output of another type", { plan: givesList, previous: "last" }, 82, "does not fit"],
  ])("refuses %s, and changes nothing", async (_, { name = "n", plan = appending, ...options }, code, words) => {
    const behest = await sandbox().open();
    const adding = behest.schedules.add(name, plan, { ...approved, ...options });
    await expect(adding).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
    expect([await behest.schedules.list(), await behest.plans.list()]).toEqual([[], []]);
  });

  test("needs the approval that one run would, and cannot lift a denial", async () => {
    const box = sandbox();
    const behest = await box.open();
    await behest.schedules.add("reads", failing, { cron: RARELY });
    await expect(behest.schedules.add("w", appending, { cron: RARELY })).rejects.toMatchObject({
      type: "approval_required",
    });
    box.writeHome("config.yaml", { policy: { rules: [{ match: "fs.append", action: "deny" }] } });
    await expect(behest.schedules.add("w", appending, approved)).rejects.toMatchObject({ type: "denied" });
    expect(await behest.schedules.list()).toMatchObject([{ name: "reads" }]);
  });

  test("takes an id, a name or a file, and keeps the inputs, the folder and the zone", async () => {
    const box = sandbox({ TZ: "Asia/Tokyo" });
    const definition = {
      inputs: { word: { type: "string" } },
      steps: [{ id: "a", use: "fs.append", with: { path: "words.txt", content: "${{ inputs.word }}\n" } }],
    };
    box.writeHome("plans/say.yaml", definition);
    const behest = await box.open();
    const { plan } = await behest.plan(definition, { inputs: { word: "id" } });
    expect((await behest.schedules.add("id", plan.id, approved)).schedule).toMatchObject({
      plan_id: plan.id,
      tz: "Asia/Tokyo",
    });
    await behest.schedules.add("other", plan.id, { ...approved, inputs: { word: "other" } });
    await behest.schedules.add("name", "say", { ...approved, inputs: { word: "name" }, tz: "Europe/Paris" });
    await behest.schedules.add("file", box.write("p.yaml", definition), { ...approved, inputs: { word: "file" } });
    box.write("p.yaml", failing);

    await runNow(await box.open({ cwd: box.root }));
    expect(box.read("words.txt").split("\n").sort()).toEqual(["", "file", "id", "name", "other"]);
    const { job } = await behest.jobs.show((await behest.schedules.show("name")).runs[0].id);
    expect(job).toMatchObject({
      zone: "Europe/Paris",
      approved_by: "tester",
      actor: { name: "name", surface: "schedule" },
    });
  });

  test("replaces a schedule only when told to, and keeps its history", async () => {
    const behest = await sandbox().open();
    await behest.schedules.add("n", appending, approved);
    await runNow(behest);
    await expect(behest.schedules.add("n", failing, approved)).rejects.toThrow("already");
    await behest.schedules.add("n", failing, { ...approved, replace: true });
    await runNow(behest);
    expect((await behest.schedules.show("n")).runs).toMatchObject([{ status: "failed" }, { status: "succeeded" }]);
  });
});

test("missed runs become one, and the next is ahead", async () => {
  const box = sandbox();
  const behest = await box.open();
  await behest.schedules.add("n", appending, approved);
  expect(await behest.schedules.runDue()).toEqual([]);
  makeDue(behest, "2001-01-01T00:00:00.000Z");
  expect(await behest.schedules.runDue()).toMatchObject([{ action: "started", schedule: "n", status: "succeeded" }]);
  expect(await behest.schedules.runDue()).toEqual([]);
  expect(box.read("runs.txt")).toBe("ran\n");
  const [{ next_run, last_run }] = await behest.schedules.list();
  expect(Date.parse(next_run)).toBeGreaterThan(Date.now());
  expect(last_run).toMatchObject({ status: "succeeded", due_at: "2001-01-01T00:00:00.000Z" });
});

test("a paused schedule does not run, and a removed one leaves its jobs", async () => {
  const behest = await sandbox().open();
  await behest.schedules.add("nightly", appending, approved);
  makeDue(behest);
  expect((await behest.schedules.pause("nightly")).schedule).toMatchObject({ status: "paused", next_run: null });
  expect(await behest.schedules.runDue()).toEqual([]);
  await behest.schedules.resume("nightly");
  expect(await behest.schedules.runDue()).toEqual([]);
  await runNow(behest);
  await expect(behest.schedules.remove("nigthly")).rejects.toThrow("did you mean `nightly`");
  await behest.schedules.remove("nightly");
  expect([await behest.schedules.list(), await behest.jobs.list()]).toMatchObject([[], [{ status: "succeeded" }]]);
});

describe("a schedule pauses, says why, and cannot be resumed", () => {
  const config = (policy) => (box) => box.writeHome("config.yaml", { notify: "notify.webhook", policy });
  test.each([
    ["when its named plan is edited", (box) => box.writeHome("plans/chore.yaml", failing), "stale: workflow.chore"],
    ["when its named plan is removed", (box) => rmSync(join(box.home, "plans/chore.yaml")), "stale: workflow.chore"],
    ["when a rule denies it", config({ rules: [{ match: "fs.*", action: "deny" }] }), "denies fs.append"],
    ["when its path is forbidden", config({ paths: ["/nowhere"] }), "runs.txt"],
    ["when its folder is gone", (box) => rmSync(box.cwd, { recursive: true }), "no folder"],
    ["when it is rejected", (_, behest, id) => behest.plans.reject(id), "rejected"],
  ])("%s", async (_, change, words) => {
    const { box, behest, heard } = await notified();
    box.writeHome("plans/chore.yaml", appending);
    const { schedule } = await behest.schedules.add("n", "chore", approved);
    await change(box, behest, schedule.plan_id);
    expect(await runNow(behest)).toMatchObject([{ action: "paused" }, { action: "notified", status: "succeeded" }]);
    const reason = expect.stringContaining(words);
    expect(await behest.schedules.list()).toMatchObject([{ status: "paused", paused_reason: reason, last_run: null }]);
    expect(heard()).toMatchObject([{ event: "paused", schedule: "n", text: reason }]);
    await expect(behest.schedules.resume("n")).rejects.toThrow(words);
  });

  test("when an agent's plan comes to read a credential file", async () => {
    const box = sandbox();
    box.write("gone.txt", "plain");
    box.write(".env", "TOKEN=a-private-value\n");
    const behest = await box.open();
    const { plan } = await behest.as({ actor: { name: "bot", surface: "mcp", agent: true } }).plan(failing);
    await behest.schedules.add("n", plan.id, approved);
    rmSync(join(box.cwd, "gone.txt"));
    symlinkSync(".env", join(box.cwd, "gone.txt"));
    expect(await runNow(behest)).toMatchObject([{ action: "paused", reason: expect.stringContaining(".env") }]);
  });
});

test("a schedule goes on once the cause of its pause is put right", async () => {
  const box = sandbox();
  const behest = await box.open();
  await behest.schedules.add("n", appending, approved);
  rmSync(box.cwd, { recursive: true });
  await runNow(behest);
  mkdirSync(box.cwd);
  await behest.schedules.resume("n");
  expect(await runNow(behest)).toMatchObject([{ status: "succeeded" }]);
});

test("malformed settings leave a run due", async () => {
  const box = sandbox();
  const behest = await box.open();
  await behest.schedules.add("n", appending, approved);
  box.writeHome("config.yaml", "policy: [");
  await expect(runNow(behest)).rejects.toMatchObject({ type: "config_error" });
  box.writeHome("config.yaml", "");
  expect(await behest.schedules.runDue()).toMatchObject([{ status: "succeeded" }]);
});

describe("the previous output", () => {
  const compare = {
    inputs: { last: { type: "string", optional: true } },
    steps: [
      { id: "now", use: "fs.read", with: { path: "now.txt" } },
      { id: "same", value: "${{ inputs.last === steps.now.output }}" },
    ],
    output: "${{ steps.now.output }}",
  };
  async function isSame(behest) {
    const [{ job }] = await runNow(behest);
    return (await behest.jobs.output(job, { step: "compare/same" })).output;
  }

  test.each([
    ["short", "one"],
    ["long", "a line\n".repeat(100_000)],
    ["with a secret", "the token is a-private-value, at https://ann:another-password@example.com"],
  ])("is that of the last success, also after a failure and a prune: %s", async (_, text) => {
    const box = sandbox({ SHOP_TOKEN: "a-private-value" });
    box.writeHome("plans/compare.yaml", compare);
    const behest = await box.open();
    await behest.schedules.add("n", "compare", { ...approved, previous: "last" });
    box.write("now.txt", text);
    expect([await isSame(behest), await isSame(behest)]).toEqual([false, true]);
    rmSync(join(box.cwd, "now.txt"));
    await runNow(behest);
    expect((await behest.jobs.prune({ keep: 0, plans: true })).pruned).toBe(1);
    expect(await behest.schedules.list()).toMatchObject([{ last_run: { status: "failed" } }]);
    box.write("now.txt", text);
    expect(await isSame(behest)).toBe(true);
    expect(JSON.stringify([...(await behest.jobs.export())])).not.toContain("a-private-value");
    box.write("now.txt", `${text}!`);
    expect(await isSame(behest)).toBe(false);
  });

  test("pauses the schedule if it does not fit, and a replacement starts afresh", async () => {
    const behest = await sandbox().open();
    const counting = {
      inputs: { n: { type: "integer", maximum: 5 } },
      steps: [{ id: "a", value: "${{ inputs.n + 1 }}" }],
    };
    const options = { ...approved, previous: "n", inputs: { n: 4 } };
    await behest.schedules.add("n", counting, options);
    const reports = [await runNow(behest), await runNow(behest), await runNow(behest)].flat();
    expect(reports.map(({ action }) => action)).toEqual(["started", "started", "paused"]);
    expect(reports[2].reason).toContain("cannot be the input `n`");
    await behest.schedules.add("n", counting, { ...options, replace: true });
    expect((await behest.jobs.output((await runNow(behest))[0].job)).output).toBe(5);
  });
});

test("a prune leaves the plan of a schedule that has never run", async () => {
  const behest = await sandbox().open();
  await behest.schedules.add("n", appending, approved);
  await behest.jobs.prune({ keep: 0, plans: true });
  expect(await runNow(behest)).toMatchObject([{ status: "succeeded" }]);
});

test("the commands that a stale schedule advises keep its inputs, its folder and its previous output", async () => {
  const box = sandbox();
  const inputs = { team: { type: "string" }, seen: { type: "string", optional: true } };
  const report = (value) => ({ inputs, steps: [{ id: "text", value }] });
  box.writeHome("plans/report.yaml", report("old ${{ inputs.team }}"));
  const options = { cron: RARELY, tz: "Asia/Tokyo", inputs: { team: "ops" }, previous: "seen" };
  const { schedule } = await (await box.open()).schedules.add("n", "report", options);
  box.writeHome("plans/report.yaml", report("new ${{ inputs.team }}"));
  const behest = await box.open();
  const { suggestion } = await behest.schedules.resume("n").catch((error) => error);

  box.write("elsewhere/a.txt", "");
  for (const [, command] of suggestion.matchAll(/`behest ([^`]+)`/g)) {
    const words = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ""));
    await box.cli(...words, { cwd: join(box.cwd, "elsewhere") });
  }
  const { plan_id, approved_at, ...terms } = schedule;
  expect((await behest.schedules.show("n")).schedule).toMatchObject(terms);
  const [{ job }] = await runNow(behest);
  expect((await behest.jobs.show(job)).job.output).toBe("new ops");
});
