import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chores, served } from "../../server/support.ts";
import { loopback } from "../../support/sandbox.ts";
import { appending, failing, makeDue, notified, RARELY, runNow } from "../../support/schedules.ts";

const approved = { cron: RARELY, yes: true };
const SOON = { timeout: 30_000 };

test("a scheduled job that fails is told of once, and one that succeeds or is watched is not", async () => {
  const { behest, heard } = await notified();
  await behest.execute(failing);
  await behest.schedules.add("good", appending, approved);
  await behest.schedules.add("bad", failing, approved);
  await runNow(behest);
  await behest.schedules.runDue();
  const { id } = (await behest.schedules.show("bad")).runs[0];
  const title = `Job ${id} of the schedule bad failed`;
  expect(heard()).toEqual([
    { event: "failed", title, text: expect.stringContaining("gone.txt"), job: id, schedule: "bad" },
  ]);
});

test("a detached job tells of its own failure", async () => {
  const { behest, heard } = await notified();
  const { job } = await behest.execute(failing, { detach: true });
  await expect.poll(heard, SOON).toMatchObject([{ event: "failed", job: job.id }]);
  await expect.poll(() => behest.jobs.list({ status: "running" }), SOON).toEqual([]);
});

test("a webhook's job that fails is told of", async () => {
  const hook = await loopback(() => ({}));
  const { box, url, tokenFor } = await served({ variables: { NOTIFY_WEBHOOK_URL: hook.url } });
  box.writeHome("config.yaml", { notify: "notify.webhook" });
  box.writeHome("plans/deploy.yaml", failing);
  await fetch(`${url}/api/hooks/ci?token=${await tokenFor("ci", { plan: "deploy" })}`, { method: "POST" });
  await expect.poll(() => hook.requests.map(({ body }) => JSON.parse(body).event), SOON).toEqual(["failed"]);
});

test("a notification that fails is logged, causes no other, and can be sent again", async () => {
  let status = 400;
  const { behest, heard } = await notified((_, response) => response.writeHead(status).end());
  await behest.schedules.add("n", failing, approved);
  const [, notification] = await runNow(behest);
  expect(notification).toMatchObject({ action: "notified", status: "failed", reason: expect.stringContaining("400") });
  expect(await behest.schedules.runDue()).toEqual([]);
  expect(await behest.jobs.list()).toMatchObject([{ actor: { surface: "notification" } }, { actor: { name: "n" } }]);
  expect(JSON.stringify([...(await behest.jobs.export())])).not.toContain("a-private-path");

  status = 200;
  expect((await behest.jobs.resume(notification.job)).job.status).toBe("succeeded");
  expect(heard()[1]).toEqual(heard()[0]);
});

test.each([
  ["is unknown", { notify: ["notify.slak", "notify.webhook"] }, "notify.slak"],
  ["lacks an argument", { notify: ["fs.append", "notify.webhook"] }, "is required"],
  [
    "is denied",
    { notify: ["notify.slack", "notify.webhook"], policy: { rules: [{ match: "notify.slack", action: "deny" }] } },
    "denies",
  ],
])(
  "a capability that %s is a failed job with the message, and the others are still called",
  async (_, config, words) => {
    const { box, behest, heard } = await notified();
    box.writeHome("config.yaml", config);
    await behest.schedules.add("n", failing, approved);
    const failed = (await runNow(behest)).find(({ action, status }) => action === "notified" && status === "failed");
    const { job } = await behest.jobs.show(failed.job);
    expect(job).toMatchObject({
      error: { message: expect.stringContaining(words) },
      inputs: { text: heard()[0].text },
    });
    expect((await behest.jobs.verify()).verified).toBe(3);
  },
);

test("any capability can be called, with arguments of its own and for some events, and no text is evaluated", async () => {
  const { box, behest, heard } = await notified();
  const path = join(box.root, "alerts.log");
  const toFile = { use: "fs.append", with: { path, content: "${{ inputs.schedule }}: ${{ inputs.text }}" } };
  box.writeHome("config.yaml", { notify: [toFile, { use: "notify.webhook", on: ["paused"] }] });
  await behest.schedules.add("n", { ...failing, description: "Costs ${{ 1 + 1 }}" }, approved);
  await runNow(behest);
  expect(readFileSync(path, "utf8")).toMatch(/^n: Job \w+ of the schedule n failed\nCosts \$\{\{ 1 \+ 1 \}\}\n/);
  expect(heard()).toEqual([]);
});

test("a message holds no secret", async () => {
  const { box, behest, heard } = await notified();
  box.writeHome(".env", `${readFileSync(join(box.home, ".env"))}SHOP_TOKEN=a-private-value\n`);
  await behest.schedules.add("n", "fs.read", { ...approved, inputs: { path: "a-private-value.txt" } });
  await runNow(behest);
  expect(heard()[0].text).toContain("‹secret SHOP_TOKEN");
  expect(heard()[0].text).not.toContain("a-private-value");
});

test.each([
  ["before it is sent is sent by the next runner", { use: "chores.wait" }, "succeeded"],
  ["while it is being sent is not sent twice", { use: "notify.webhook", with: { text: "hold" } }, "interrupted"],
])("a notification whose runner is killed %s", async (_, first, status) => {
  const { box, behest, heard } = await notified(({ body }) => (body.includes("hold") ? undefined : {}));
  box.writeHome("capabilities/chores.yaml", chores);
  const tell = { id: "tell", use: "notify.webhook", with: { text: "told" }, needs: ["first"] };
  box.writeHome("plans/tell.yaml", { steps: [{ id: "first", ...first }, tell] });
  box.writeHome("config.yaml", { notify: "workflow.tell" });
  await behest.schedules.add("n", failing, approved);
  makeDue(behest);
  const runner = box.start(["schedules", "run-due"]);
  onTestFinished(() => void runner.kill("SIGKILL"));
  const notifying = () => behest.jobs.list({ capability: "workflow.tell" });
  await expect.poll(status === "succeeded" ? notifying : heard, SOON).toHaveLength(1);
  runner.kill("SIGKILL");
  await runner;

  // A notification runs in the user's folder.
  box.write("../go", "");
  await box.cli("schedules", "run-due");
  expect((await behest.jobs.list())[0]).toMatchObject({ status, actor: { surface: "notification" } });
  expect(heard()).toEqual([{ text: status === "succeeded" ? "told" : "hold" }]);
});

test("`doctor` finds a notification that could not be sent", async () => {
  const { box, behest, heard } = await notified();
  box.writeHome("config.yaml", { notify: ["notify.webhook", "notify.slack", "notify.slak"] });
  expect((await behest.settings.doctor()).filter(({ check }) => check === "notify")).toMatchObject([
    { status: "ok" },
    { status: "failed", detail: expect.stringContaining("SLACK_WEBHOOK_URL is not set") },
    { status: "failed", detail: expect.stringContaining("no capability") },
  ]);
  expect([heard(), await behest.jobs.list()]).toEqual([[], []]);
});
