import { expect, test } from "vitest";
import { lab, statusesOf, step } from "../support/lab.ts";

const append = (id, path, more) => ({ id, use: "fs.append", with: { path, content: id }, ...more });
const undo = { use: "lab.mark", with: { name: "undeploy ${{ output }}" } };
const rollback = { id: "back", use: "undo.job" };
const plan = {
  steps: [
    append("note", "notes.txt"),
    step("deploy", "mark", { undo, needs: ["note"] }),
    step("mail", "mark", { needs: ["deploy"] }),
    step("check", "flaky", { needs: ["mail"] }),
  ],
  on_failure: [
    append("before", "log.txt"),
    { ...rollback, after: ["before"] },
    append("after", "log.txt", { after: ["back"] }),
  ],
};

test("a handler takes back its job's steps, and a resume does again what was taken back", async () => {
  const box = lab();
  const behest = await box.open();
  const { job } = await behest.execute(plan, { yes: true });
  expect([job.status, box.exists("notes.txt"), box.marks()]).toEqual([
    "failed",
    false,
    ["deploy", "mail", "undeploy deploy"],
  ]);
  expect(box.read("log.txt")).toMatch(/before\s*after/);
  expect(job.notices).toEqual(["The rollback leaves step mail: it names no undo."]);

  expect((await behest.jobs.resume(job.id)).job.status).toBe("failed");
  expect([box.exists("notes.txt"), box.marks().slice(3)]).toEqual([false, ["deploy", "undeploy deploy"]]);

  box.go();
  const resumed = await behest.jobs.resume(job.id);
  expect(statusesOf(resumed.job)).toMatchObject({ check: "succeeded", back: "skipped" });
  expect([box.read("notes.txt").trim(), box.marks().slice(5)]).toEqual(["note", ["deploy"]]);

  await behest.execute((await behest.jobs.rollback(job.id)).plan.id, { yes: true });
  expect([box.exists("notes.txt"), box.marks().slice(6)]).toEqual([false, ["undeploy deploy"]]);
  await behest.jobs.verify();
});

test("the calls of a rollback are shown and judged with the plan", async () => {
  const box = lab();
  const written = { steps: [step("a", "look", { undo })], on_failure: [rollback] };
  box.writeHome("config.yaml", { policy: { rules: [{ match: "lab.mark", action: "deny" }] } });
  const behest = await box.open();
  const { plan, verdict } = await behest.plan(written);
  expect([verdict.action, plan.steps[1].nested.steps[0].action]).toEqual([
    "deny",
    expect.stringContaining("undeploy ‹output›"),
  ]);
  expect((await behest.plan({ steps: written.steps })).verdict.action).toBe("allow");
  await expect(behest.plan({ steps: [rollback] })).rejects.toThrow("only for handlers");
});

test("a nested plan takes back only its own steps", async () => {
  const box = lab();
  const steps = [append("inner", "inner.txt"), step("check", "flaky", { needs: ["inner"] })];
  box.writeHome("plans/inner.yaml", { steps, on_failure: [rollback] });
  const outer = [append("outer", "outer.txt"), { id: "call", use: "workflow.inner", needs: ["outer"] }];
  const behest = await box.open();
  const { job } = await behest.execute({ steps: outer }, { yes: true });
  expect([box.exists("outer.txt"), box.exists("inner.txt")]).toEqual([true, false]);
  box.go();
  await behest.jobs.resume(job.id);
  expect([box.read("outer.txt").trim(), box.read("inner.txt").trim()]).toEqual(["outer", "inner"]);
});

test("where later work is in the way, the rest is taken back, the handler fails and the job is not resumed", async () => {
  const box = lab();
  const behest = await box.open();
  const steps = [
    append("one", "one.txt"),
    append("two", "two.txt"),
    { id: "go", approve: "Go?", needs: ["one", "two"] },
  ];
  const { job } = await behest.execute({ steps, on_failure: [rollback] }, { yes: true });
  box.write("two.txt", "someone else's");
  expect((await behest.jobs.reject(job.id)).job.error.message).toContain("The rollback is not complete");
  expect([box.exists("one.txt"), box.read("two.txt")]).toEqual([false, "someone else's"]);
  await expect(behest.jobs.resume(job.id)).rejects.toThrow("only part of the way");
});

test("a rollback that waits for a person's answer is previewed, and runs once it is approved", async () => {
  const box = lab();
  const behest = await box.open();
  const on_failure = [
    { id: "ask", approve: "Roll back?" },
    { ...rollback, needs: ["ask"] },
  ];
  const { job } = await behest.execute({ ...plan, on_failure }, { yes: true });
  expect(job.pending.map(({ step, problem }) => [step, problem])).toEqual([["back", undefined]]);
  expect(statusesOf((await behest.jobs.approve(job.id)).job).back).toBe("succeeded");
  expect(box.exists("notes.txt")).toBe(false);
});

test("a resume says so if a handler may have removed what a program made", async () => {
  const box = lab();
  const behest = await box.open();
  const steps = [
    append("note", "notes.txt"),
    step("build", "mark"),
    step("check", "flaky", { needs: ["note", "build"] }),
  ];
  const clean = { id: "clean", use: "fs.delete", with: { path: "notes.txt" }, on_error: "continue" };
  const { job } = await behest.execute({ steps, finally: [clean] }, { yes: true });
  box.go();
  expect((await behest.jobs.resume(job.id)).job.notices).toEqual([expect.stringContaining("clean had already")]);
});

test("the command line does not advise a resume after a rollback that failed", async () => {
  const box = lab();
  const steps = [step("deploy", "mark", { undo: { use: "lab.flaky" } }), step("check", "flaky", { needs: ["deploy"] })];
  const { error } = await box.cli("execute", box.write("plan.yaml", { steps, on_failure: [rollback] }), "--yes");
  expect(error.message).toContain("The handler back failed too");
  expect(error.suggestion).not.toContain("jobs resume");
});

test("a previewed job that fails says so, and shows its rollback before it runs", async () => {
  const box = lab();
  const steps = [append("note", "notes.txt"), step("check", "flaky", { needs: ["note"] })];
  box.write("plan.yaml", { steps, on_failure: [rollback] });
  await box.cli("execute", "plan.yaml", "--preview");
  const { exitCode, error } = await box.cli("jobs", "approve", "last");
  expect([exitCode, box.exists("notes.txt")]).toEqual([77, true]);
  expect(error.message).toMatch(/^Step check has failed\. Job \w+ is waiting for approval\.$/);
  await box.cli("jobs", "approve", "last");
  expect(box.exists("notes.txt")).toBe(false);
});
