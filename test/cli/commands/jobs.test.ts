import { describe, expect, test } from "vitest";
import { isAlive, lab, statusesOf, step, until } from "../../support/lab.ts";

async function underWay(steps, ...flags) {
  const box = lab();
  box.write("plan.yaml", { steps });
  const runner = box.start(["execute", "plan.yaml", "--yes", ...flags]);
  const pids = await Promise.all(steps.filter(({ use }) => use.includes("hold")).map(({ id }) => box.holding(id)));
  return { box, runner, pids, behest: await box.open({ actor: { surface: "cli" } }) };
}

const HELD = [
  step("a", "mark"),
  step("r", "hold_read", { needs: ["a"] }),
  step("w", "hold_write", { needs: ["a"] }),
  step("z", "mark", { needs: ["r", "w"] }),
];

describe("stopping", () => {
  test("after kill -9 the job is interrupted at once, and a resume repeats only the read", async () => {
    const { box, runner, pids, behest } = await underWay(HELD);
    runner.kill("SIGKILL");
    await runner;
    const { job } = await behest.jobs.show("last");
    expect([job.status, statusesOf(job)]).toEqual([
      "interrupted",
      { a: "succeeded", r: "cancelled", w: "unknown", z: "pending" },
    ]);
    await until(() => !pids.some(isAlive));
    box.go();
    expect(await box.cli("jobs", "resume", "last", "--yes")).toMatchObject({
      exitCode: 77,
      data: { job: { id: job.id } },
    });
    expect(await box.cli("jobs", "resume", "last", "--skip", "w")).toMatchObject({
      exitCode: 0,
      data: { job: { output: "z" } },
    });
    expect(box.marks().sort()).toEqual(["a", "r", "r", "w", "z"]);
    expect(await behest.jobs.verify()).toMatchObject({ verified: 1 });
  });

  test.each(["SIGINT", "SIGTERM", "SIGHUP", "jobs cancel"])("%s cancels cleanly", async (how) => {
    const { runner, pids, behest } = await underWay(HELD);
    if (how === "jobs cancel") await behest.jobs.cancel("last");
    else runner.kill(how);
    const { exitCode, stdout } = await runner;
    expect([exitCode, pids.some(isAlive)]).toEqual([130, false]);
    expect(statusesOf(JSON.parse(stdout).data.job)).toEqual({
      a: "succeeded",
      r: "cancelled",
      w: "unknown",
      z: "cancelled",
    });
  });

  test("a second Ctrl-C forces a step that ignores the first", async () => {
    const argv = ["sh", "-c", "trap '' TERM INT; echo $$ > s.pid; while :; do sleep 0.05; done"];
    const box = lab({ stubborn: { description: "Stubborn", effect: "write", exec: { argv } } });
    const runner = box.start(["run", "lab.stubborn", "--yes"]);
    const pid = await box.holding("s");
    const pressing = setInterval(() => runner.kill("SIGINT"), 100);
    expect((await runner.finally(() => clearInterval(pressing))).exitCode).toBe(130);
    await until(() => !isAlive(pid));
    expect(await (await box.open()).jobs.list()).toMatchObject([{ status: "cancelled" }]);
  });

  test("a job outlives the reader of its events", async () => {
    const { box, runner, behest } = await underWay(HELD, "--events");
    runner.stdout.destroy();
    box.go();
    expect((await runner).stderr).not.toContain("EPIPE");
    expect((await behest.jobs.show("last")).job.status).toBe("succeeded");
  });
});

test("a detached job is followed from another process, with what its steps print", async () => {
  const { box, runner } = await underWay([step("w", "hold_write")], "--detach");
  const { job } = JSON.parse((await runner).stdout).data;
  expect(job.status).toBe("running");
  const watcher = box.start(["jobs", "watch", job.id, "--human"]);
  watcher.stderr.on("data", (text) => String(text).includes("w | holding w") && box.go());
  expect(await watcher).toMatchObject({ exitCode: 0, stdout: "holding w" });
});

test("a failed job gives its events, its record and its rows", async () => {
  const box = lab();
  box.write("plan.yaml", {
    steps: [step("a", "mark", { with: { name: "\u001b[2Jx" } }), step("b", "flaky", { needs: ["a"] })],
  });
  const { exitCode, stdout } = await box.start(["execute", "plan.yaml", "--yes", "--events"]);
  const lines = stdout.split("\n").map((line) => JSON.parse(line));
  expect([exitCode, lines[0].type, lines.at(-1).data.job.status]).toEqual([105, "job.started", "failed"]);
  const [shown, logs, csv, output] = await Promise.all([
    box.cli("jobs", "show", "last", "--human"),
    box.cli("jobs", "logs", "last", "--human"),
    box.cli("jobs", "export", "--format", "csv"),
    box.cli("jobs", "output", "last", "--step", "a"),
  ]);
  expect(shown.stdout).toMatch(/✓ a .*█.*✗ b .*not yet/s);
  expect(logs.stdout).toContain("b ! not yet");
  expect(shown.stdout + logs.stdout).not.toContain("\u001b");
  expect(csv.stdout).toMatch(/^job_id,.*\n.*,a,lab.mark,succeeded,1,/);
  expect(output.stdout).toBe("\u001b[2Jx");
});
