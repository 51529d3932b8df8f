import { expect, test } from "vitest";
import { served } from "../../server/support.ts";
import { appending, makeDue, RARELY } from "../../support/schedules.ts";

const SOON = { timeout: 30_000 };

test("a server runs a schedule that is added over HTTP, and cancels its run as it stops", async () => {
  const { behest, owner, stop } = await served();
  const added = await owner("POST /api/schedules", { name: "n", plan: "chores.wait", cron: "* * * * * *" });
  expect(added.data.schedule).toMatchObject({ name: "n", status: "active" });
  await expect.poll(async () => (await owner("GET /api/schedules/n")).data.runs[0]?.skipped, SOON).toBeGreaterThan(0);
  expect(await behest.schedules.runner()).toMatchObject({ serving: true });
  await stop();
  expect(await behest.jobs.list()).toMatchObject([{ status: "cancelled" }]);
  expect(await behest.schedules.runner()).toMatchObject({ serving: false });
});

test("a server ends a job whose approval has expired", async () => {
  const { behest } = await served();
  const { job } = await behest.execute({ steps: [{ id: "go", approve: "Go?", timeout: "1s" }] });
  expect(job.status).toBe("waiting");
  await expect.poll(async () => (await behest.jobs.summary(job.id)).status, SOON).toBe("failed");
});

test("a server outlasts malformed settings, and logs them once", async () => {
  const lines = [];
  const { box, behest } = await served({ log: (line) => lines.push(line) });
  await behest.schedules.add("n", appending, { cron: RARELY, yes: true });
  box.writeHome("config.yaml", "policy: [");
  makeDue(behest);
  await expect.poll(() => lines, SOON).toEqual([expect.stringContaining("stays due")]);
  box.writeHome("config.yaml", "");
  await expect.poll(async () => (await behest.schedules.list())[0].last_run?.status, SOON).toBe("succeeded");
});

test("only the owner changes schedules, a viewer sees them, and an agent does neither", async () => {
  const { owner, as } = await served();
  const [viewer, agent] = [await as("ann", "viewer"), await as("bot", "agent")];
  const body = { name: "n", plan: appending, cron: RARELY, yes: true };
  expect((await owner("POST /api/schedules", { ...body, yes: false })).status).toBe(409);
  await owner("POST /api/schedules", body);
  await owner("POST /api/schedules/n/pause");
  for (const caller of [viewer, agent]) {
    expect((await caller("POST /api/schedules", { ...body, name: "m" })).status).toBe(403);
    for (const line of ["POST /api/schedules/n/resume", "DELETE /api/schedules/n", "POST /api/schedules/run-due"]) {
      expect((await caller(line)).status, line).toBe(403);
    }
  }
  expect((await agent("GET /api/schedules")).status).toBe(403);
  expect((await agent("GET /api/schedules/n")).status).toBe(403);
  expect((await viewer("GET /api/schedules")).data).toMatchObject([{ name: "n", status: "paused" }]);
});
