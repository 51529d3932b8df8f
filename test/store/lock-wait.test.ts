import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { lab, step, until } from "../support/lab.ts";
import { CLI } from "../support/sandbox.ts";

const isStopped = (pid) => execFileSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).includes("T");

/** Starts a process that takes the write lock and is then stopped. */
async function stoppedWriter(box) {
  const script = `const db = new (require(process.argv[1]))(process.argv[2]); db.exec("BEGIN IMMEDIATE");
                  console.log("locked"); process.kill(process.pid, "SIGSTOP"); db.close()`;
  const sqlite = createRequire(import.meta.url).resolve("better-sqlite3");
  const writer = execa(process.execPath, ["-e", script, sqlite, join(box.home, "behest.db")], { reject: false });
  onTestFinished(() => void writer.kill("SIGKILL"));
  await once(writer.stdout, "data");
  await until(() => isStopped(writer.pid));
  return { pid: writer.pid, kill: (signal) => writer.kill(signal) };
}

test("while a stopped process holds the write lock, reading works, and a new job is refused with its name", async () => {
  const box = lab();
  box.write("plan.yaml", { steps: [step("a", "look")] });
  await box.cli("plan", "plan.yaml");
  await box.cli("execute", "last");
  const writer = await stoppedWriter(box);
  const reads = ["jobs list", "jobs show last", "jobs logs last", "jobs stats", "plans show last", "search mark"];
  for (const command of reads) expect((await box.cli(...command.split(" "))).exitCode, command).toBe(0);
  expect((await box.cli("execute", "last")).error).toMatchObject({
    message: expect.stringMatching(new RegExp(`is locked by process ${writer.pid} \\(.*which is stopped`)),
    suggestion: expect.stringContaining(`kill -CONT ${writer.pid}`),
    retryable: true,
  });
});

test.each([
  ["has steps to go", [step("a", "hold_write"), step("b", "mark", { needs: ["a"] })], ["a", "b"]],
  ["is in its last step", [step("a", "hold_write")], ["a"]],
])("a job that %s waits for the lock, says so, and then ends well", async (_, steps, marks) => {
  const box = lab();
  box.write("plan.yaml", { steps });
  const runner = box.start(["execute", "plan.yaml", "--yes"]);
  let said = "";
  runner.stderr.on("data", (text) => (said += text));
  await box.holding("a");
  const writer = await stoppedWriter(box);
  box.go();
  await until(() => said.includes(`is locked by process ${writer.pid} `));
  expect(box.marks()).toEqual(["a"]);
  writer.kill("SIGCONT");
  const { exitCode, stdout } = await runner;
  expect([exitCode, JSON.parse(stdout).data.job.status, box.marks()]).toEqual([0, "succeeded", marks]);
  expect((await box.cli("jobs", "verify")).data).toMatchObject({ verified: 1 });
});

test("Ctrl-Z never stops a runner inside a transaction", async () => {
  const box = lab();
  const items = Array.from({ length: 30_000 }, (_, index) => index);
  const count = { id: "count", use: "text.count", for_each: items, with: { text: "item ${{ item }}" } };
  box.write("plan.json", JSON.stringify({ steps: [count] }));
  await box.cli("plan", "plan.json");
  // The system ignores Ctrl-Z in a process group that no shell could continue, so a shell with job control starts it.
  // Node makes a stdin that it shares non-blocking, which would end the shell's wait.
  const script = 'set -m; "$@" </dev/null >/dev/null & echo $!; read -r _';
  const shell = execa("bash", ["-c", script, "bash", process.execPath, CLI, "execute", "last"], {
    cwd: box.cwd,
    env: box.env,
    reject: false,
  });
  const pid = Number(await once(shell.stdout, "data"));
  const sqlite = new Sqlite(join(box.home, "behest.db"), { timeout: 0 });
  onTestFinished(() => {
    sqlite.close();
    process.kill(pid, "SIGKILL");
    shell.kill();
  });
  const eventCount = () => sqlite.prepare("SELECT total(events) FROM jobs").pluck().get();
  sqlite.pragma("busy_timeout = 5000");
  await until(() => eventCount() > 1);
  sqlite.pragma("busy_timeout = 0");
  for (let round = 0; round < 8; round++) {
    process.kill(pid, "SIGTSTP");
    await until(() => isStopped(pid));
    expect(() => sqlite.exec("BEGIN IMMEDIATE; ROLLBACK")).not.toThrow();
    if (round < 7) process.kill(pid, "SIGCONT");
  }
});
