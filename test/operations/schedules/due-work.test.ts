import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { launchOfNextRun } from "../../../src/operations/schedules/standing-approval.ts";
import { startOnce } from "../../../src/operations/start-once.ts";
import { readSchedule } from "../../../src/store/schedules.ts";
import { chores } from "../../server/support.ts";
import { sandbox } from "../../support/sandbox.ts";
import { appending, failing, makeDue, notified, RARELY, runNow } from "../../support/schedules.ts";

const approved = { cron: RARELY, yes: true };
const SOON = { timeout: 30_000 };
const statuses = async (behest) => (await behest.schedules.show("n")).runs.map(({ status }) => status);

test("several runners start each run, and send each notification, exactly once", async () => {
  const { box, behest, heard } = await notified();
  const names = Array.from({ length: 12 }, (_, index) => `n${index}`);
  const plan = { steps: [...appending.steps, { ...failing.steps[0], after: ["note"] }] };
  for (const name of names) await behest.schedules.add(name, plan, approved);
  makeDue(behest);
  const runners = await Promise.all([1, 2, 3, 4].map(() => box.cli("schedules", "run-due")));

  expect(runners.map(({ stderr }) => stderr).join("")).toBe("");
  const reports = runners.flatMap(({ data }) => data);
  expect(reports.map(({ action }) => action).sort()).toEqual([
    ...names.map(() => "notified"),
    ...names.map(() => "started"),
  ]);
  expect(box.read("runs.txt")).toBe("ran\n".repeat(names.length));
  expect(
    heard()
      .map(({ schedule }) => schedule)
      .sort(),
  ).toEqual(names.toSorted());
  expect(await behest.jobs.list({ limit: 100 })).toHaveLength(2 * names.length);
});

test("a run does not overlap the one before, and a killed runner's job is told of and not repeated", async () => {
  const { box, behest, heard } = await notified();
  box.writeHome("capabilities/chores.yaml", chores);
  await behest.schedules.add("n", "chores.wait", approved);
  makeDue(behest);
  const runner = box.start(["schedules", "run-due"]);
  onTestFinished(() => void runner.kill("SIGKILL"));
  await expect.poll(() => statuses(behest), SOON).toEqual(["running"]);
  expect(await runNow(behest)).toMatchObject([{ action: "skipped" }]);
  expect((await behest.schedules.show("n")).runs).toMatchObject([{ skipped: 1 }]);

  runner.kill("SIGKILL");
  await runner;
  expect(await behest.schedules.runDue()).toMatchObject([{ action: "notified" }]);
  expect(heard()).toMatchObject([{ event: "failed", text: expect.stringContaining("died") }]);
  box.write("go", "");
  await runNow(behest);
  expect(await statuses(behest)).toEqual(["succeeded", "interrupted"]);
});

test("a run whose runner died before it could record it is recorded by the next, even after a prune", async () => {
  const box = sandbox();
  const behest = await box.open();
  const { home } = behest.context;
  await behest.schedules.add("n", appending, approved);
  makeDue(behest);
  const launch = await launchOfNextRun(behest.context, readSchedule(home.db, "n"));
  await (await startOnce(home, launch, {})).done;
  expect(await startOnce(home, launch, {})).toBeUndefined();
  await behest.jobs.prune({ keep: 0 });

  expect(await behest.schedules.runDue()).toEqual([]);
  expect(await statuses(behest)).toEqual(["succeeded"]);
  expect(box.read("runs.txt")).toBe("ran\n");
});

/** Lets the waits of an hour be over, for the code in this process. */
function anHourPasses() {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_601_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test("a run that waits for a person is told of once, and holds the next back until it is answered", async () => {
  const { behest, heard } = await notified();
  const steps = [
    { id: "go", approve: "Ship <it>?" },
    { id: "rest", wait: "1h" },
  ];
  await behest.schedules.add("n", { steps }, approved);
  const [{ job }] = await runNow(behest);
  expect(await runNow(behest)).toMatchObject([{ action: "skipped" }]);
  anHourPasses();
  expect(await behest.schedules.runDue()).toMatchObject([{ action: "continued", schedule: "n", status: "waiting" }]);
  expect(heard()).toMatchObject([{ event: "waiting", job, text: expect.stringContaining("\nShip <it>?\n") }]);
  await behest.jobs.approve(job);
  await runNow(behest);
  expect(await statuses(behest)).toEqual(["waiting", "succeeded"]);
});

test("a job goes on after its long wait, an approval expires, and only the failures are told of", async () => {
  const { box, behest, heard } = await notified();
  const after = (first, { steps: [step] }) => ({
    steps: [
      { id: "first", ...first },
      { ...step, needs: ["first"] },
    ],
  });
  const start = async (plan) => (await behest.execute(plan, { yes: true })).job.id;
  await start(after({ wait: "1h" }, appending));
  const failures = [
    await start(after({ wait: "1h" }, failing)),
    await start(after({ approve: "Go?", timeout: "1h" }, appending)),
  ];
  expect(await behest.schedules.runDue()).toEqual([]);
  anHourPasses();
  await behest.schedules.runDue();
  expect(box.read("runs.txt")).toBe("ran\n");
  expect(
    heard()
      .map(({ event, job }) => `${event} ${job}`)
      .sort(),
  ).toEqual(failures.map((id) => `failed ${id}`).sort());
});

test("a notification that fails after a long wait causes no other", async () => {
  const { box, behest } = await notified();
  box.writeHome("plans/slow.yaml", {
    steps: [
      { id: "rest", wait: "1h" },
      { ...failing.steps[0], needs: ["rest"] },
    ],
  });
  box.writeHome("config.yaml", { notify: "workflow.slow" });
  await behest.schedules.add("n", failing, approved);
  await runNow(behest);
  anHourPasses();
  expect(await behest.schedules.runDue()).toMatchObject([{ action: "continued", status: "failed" }]);
});

test("each project's plan runs from its own folder, wherever the runner is, until the project is no longer trusted", async () => {
  const box = sandbox();
  for (const name of ["a", "b"]) {
    const step = { ...appending.steps[0], with: { path: "runs.txt", content: name } };
    box.write(`${name}/.behest/plans/parts/write.yaml`, { steps: [step] });
    box.write(`${name}/.behest/plans/chore.yaml`, {
      steps: [
        { id: "rest", wait: "1h" },
        { id: "w", use: "./parts/write.yaml", needs: ["rest"] },
      ],
    });
    const cwd = join(box.cwd, name);
    expect((await box.cli("schedules", "add", name, "chore", "--cron", RARELY, { cwd })).stdout).toContain(
      "behest trust",
    );
    await box.cli("trust", "--yes", { cwd });
    await (await box.open({ cwd })).schedules.add(name, "chore", approved);
  }
  const elsewhere = await box.open({ cwd: box.root });
  await runNow(elsewhere);
  anHourPasses();
  expect(await elsewhere.schedules.runDue()).toMatchObject([{ status: "succeeded" }, { status: "succeeded" }]);
  expect([box.read("a/runs.txt"), box.read("b/runs.txt")]).toEqual(["a\n", "b\n"]);
  await box.cli("trust", "--revoke", { cwd: join(box.cwd, "a") });
  await runNow(elsewhere);
  expect(await elsewhere.schedules.list()).toMatchObject([{ status: "paused" }, { status: "active" }]);
});

test("a plan file that uses another file runs, and pauses when that one changes", async () => {
  const box = sandbox();
  box.write("part.yaml", appending);
  const file = box.write("main.yaml", {
    inputs: { last: { optional: true } },
    steps: [{ id: "a", use: "./part.yaml" }],
  });
  await (await box.open()).schedules.add("n", file, { ...approved, previous: "last" });
  const elsewhere = await box.open({ cwd: box.root });
  expect(await runNow(elsewhere)).toMatchObject([{ status: "succeeded" }]);
  box.write("part.yaml", failing);
  expect(await runNow(elsewhere)).toMatchObject([{ action: "paused", reason: expect.stringContaining("part.yaml") }]);
});

test("a run that is cancelled by stopping its runner is told of, and is not resumed beside the next run", async () => {
  const { behest, heard } = await notified();
  const steps = [
    { id: "pause", wait: "1m" },
    { id: "go", approve: "Go?", needs: ["pause"] },
  ];
  await behest.schedules.add("slow", { steps }, { cron: RARELY });
  makeDue(behest);
  const control = new AbortController();
  const running = behest.schedules.runDue({ signal: control.signal });
  await expect.poll(async () => (await behest.jobs.list()).length, { timeout: 30_000 }).toBe(1);
  control.abort();
  const [{ job }] = await running;
  expect(heard()).toMatchObject([
    { event: "failed", job, schedule: "slow", title: expect.stringContaining("cut short") },
  ]);

  await behest.schedules.add("slow", { steps: [{ id: "go", approve: "Go?" }] }, { cron: RARELY, replace: true });
  await runNow(behest);
  await expect(behest.jobs.resume(job)).rejects.toThrow("is still waiting");
});
