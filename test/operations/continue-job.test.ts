import { expect, onTestFinished, test, vi } from "vitest";
import { continueDueJob } from "../../src/operations/continue-job.ts";
import { dueJobs, nextWakeAt } from "../../src/store/jobs.ts";
import { lab, statusesOf, step } from "../support/lab.ts";

const HOUR = 3_600_000;
const handlers = {
  on_failure: [{ id: "tell", use: "lab.mark", with: { name: "told: ${{ job.error.message }}" } }],
  finally: [step("clean", "mark")],
};
const gated = (gate) => ({ steps: [{ id: "go", ...gate }, step("act", "mark", { needs: ["go"] })], ...handlers });

async function waitingAt(gate, options = { yes: true }) {
  const box = lab();
  const behest = await box.open();
  const { job } = await behest.execute(gated(gate), options);
  expect(job.status).toBe("waiting");
  return { ...box, behest, job };
}

function letPass(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

async function runDue({ context }) {
  const started = await Promise.all(dueJobs(context.home.db, Date.now()).map((row) => continueDueJob(context, row)));
  return (await Promise.all(started.flatMap((job) => job?.done ?? []))).map(({ job }) => job);
}

test("an approval shows what comes next, is never an agent's, counts once and says who gave it", async () => {
  const { behest, job, marks, open } = await waitingAt({ approve: "Go ${{ 1 + 1 }}?" });
  expect([job.questions, job.pending.map(({ step }) => step)]).toEqual([
    [{ step: "go", text: "Go 2?" }],
    ["act", "clean"],
  ]);
  const agent = await open({ actor: { name: "bot", agent: true } });
  for (const answer of ["approve", "reject"])
    await expect(agent.jobs[answer](job.id)).rejects.toMatchObject({ type: "denied" });

  const bo = await open({ actor: { name: "bo" } });
  const answers = await Promise.allSettled([bo.jobs.approve(job.id), bo.jobs.approve(job.id)]);
  expect(answers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(marks()).toEqual(["act", "clean"]);
  expect((await behest.jobs.show(job.id)).job.steps[0]).toMatchObject({ question: "Go 2?", output: { by: "bo" } });
  await behest.jobs.verify();
});

test("a rejection fails the job with its reason, and a resume asks again", async () => {
  const { behest, job, marks } = await waitingAt({ approve: "Go?" });
  const rejected = await behest.jobs.reject(job.id, { reason: "not on Friday" });
  expect([rejected.job.status, marks()]).toEqual([
    "failed",
    ["told: Step go: tester rejected it: not on Friday", "clean"],
  ]);
  await expect(behest.jobs.resume(job.id, { skip: ["go"] })).rejects.toThrow("cannot be skipped");
  expect((await behest.jobs.resume(job.id)).job.questions).toHaveLength(1);
  expect(statusesOf((await behest.jobs.approve(job.id)).job)).toMatchObject({ act: "succeeded", tell: "skipped" });
  expect(marks().slice(2)).toEqual(["act", "clean"]);
});

test.for(["the clock", "a late answer"])("an approval that has expired is ended by %s", async (finder) => {
  const { behest, job, marks } = await waitingAt({ approve: "Go?", timeout: "1h" });
  letPass(2 * HOUR);
  const [ended] = finder === "the clock" ? await runDue(behest) : [(await behest.jobs.approve(job.id)).job];
  expect([ended.status, marks()]).toEqual(["failed", [expect.stringContaining("the approval expired"), "clean"]]);
});

test.for([{ approve: "Go?" }, { wait: "1d" }])("a cancel at %j runs the handlers", async (gate) => {
  const { behest, job, marks } = await waitingAt(gate);
  expect((await behest.jobs.cancel(job.id)).job.status).toBe("cancelled");
  expect([marks(), nextWakeAt(behest.context.home.db)]).toEqual([["told: The job was cancelled.", "clean"], undefined]);
});

test.for(["cancel", "reject"])("a %s of a preview that nobody approved changes nothing", async (end) => {
  const { behest, job, marks } = await waitingAt({ approve: "Go?" }, { preview: true });
  expect([(await behest.jobs[end](job.id)).job.error.code > 0, marks()]).toEqual([true, []]);
});

test("a long wait goes on once when it is due, and is no question", async () => {
  const { behest, job, marks } = await waitingAt({ wait: "1h" });
  expect([job.pending, nextWakeAt(behest.context.home.db)]).toEqual([undefined, Date.parse(job.wakes_at)]);
  await expect(behest.jobs.approve(job.id)).rejects.toThrow("not for a person");
  expect(await runDue(behest)).toEqual([]);
  letPass(HOUR);
  const ended = (await Promise.all([runDue(behest), runDue(behest)])).flat();
  expect([ended.map(({ status }) => status), marks()]).toEqual([["succeeded"], ["act", "clean"]]);
  expect(ended[0].duration_ms).toBeLessThan(HOUR / 2);
});

test("a job that the policy has come to deny is ended when it is due, and can be resumed", async () => {
  const { job, open, writeHome, marks } = await waitingAt({ wait: "1h" });
  writeHome("config.yaml", { policy: { rules: [{ match: "lab.*", action: "deny" }] } });
  letPass(HOUR);
  expect(await runDue(await open())).toMatchObject([{ status: "failed", error: { type: "denied" } }]);
  writeHome("config.yaml", {});
  expect([(await (await open()).jobs.resume(job.id)).job.status, marks()]).toEqual(["succeeded", ["act", "clean"]]);
});

test("the gate judges handlers, also in a plan that another calls", async () => {
  const box = lab();
  box.writeHome("plans/inner.yaml", { steps: [step("look", "look")], finally: [step("clean", "mark")] });
  const behest = await box.open();
  const plan = { steps: [{ id: "inner", use: "workflow.inner" }] };
  await expect(behest.execute(plan)).rejects.toThrow("lab.mark writes");
  expect([(await behest.execute(plan, { yes: true })).job.output, box.marks()]).toEqual(["look", ["look", "clean"]]);
});

test("the questions of items in a nested plan are answered one by one", async () => {
  const box = lab();
  const steps = [
    { id: "go", approve: "${{ inputs.name }}?" },
    step("act", "mark", { needs: ["go"], with: { name: "${{ inputs.name }}" } }),
  ];
  box.writeHome("plans/inner.yaml", { inputs: { name: { type: "string" } }, steps, finally: handlers.finally });
  const behest = await box.open();
  const each = {
    id: "each",
    use: "workflow.inner",
    for_each: ["a", "b"],
    with: { name: "${{ item }}" },
    on_error: "continue",
  };
  const { job } = await behest.execute({ steps: [each] }, { yes: true });
  expect((await behest.jobs.reject(job.id, { step: ["each[0]"] })).job.questions).toEqual([
    { step: "each[1]/go", text: "b?" },
  ]);
  await expect(behest.jobs.approve(job.id, { step: ["each[0]"] })).rejects.toThrow("not waiting for an answer");
  expect((await behest.jobs.approve(job.id)).job).toMatchObject({ status: "succeeded", output: [null, "b"] });
  expect(box.marks()).toEqual(["clean", "b", "clean"]);
});

test("a file that changes under a question stops its approval, until it has been shown again", async () => {
  const box = lab();
  const behest = await box.open();
  box.write("a.txt", "one");
  const steps = [
    { id: "go", approve: "Go?" },
    { id: "drop", use: "fs.delete", with: { path: "a.txt" }, needs: ["go"] },
  ];
  const { job } = await behest.execute({ steps }, { yes: true });
  box.write("a.txt", "other");
  await expect(behest.jobs.approve(job.id)).rejects.toMatchObject({ code: 82 });
  await behest.jobs.resume(job.id);
  expect([(await behest.jobs.approve(job.id)).job.status, box.exists("a.txt")]).toEqual(["succeeded", false]);
});

test("an agent's job keeps waiting, whatever the agent does", async () => {
  const agent = await lab().open({ actor: { name: "bot", agent: true } });
  const { job } = await agent.execute({ steps: [{ id: "go", approve: "Go?" }] }, { yes: true });
  await expect(agent.jobs.approve(job.id)).rejects.toMatchObject({ type: "denied" });
  await expect(agent.jobs.resume(job.id)).rejects.toMatchObject({ type: "approval_required" });
  expect((await agent.jobs.show(job.id)).job).toMatchObject({ status: "waiting", wait: 1 });
});

test("a question and a reason keep no secret", async () => {
  const secret = "sk-live-0123456789abcdefghij";
  const behest = await lab({}, { API_TOKEN: secret }).open();
  const plan = {
    inputs: { text: {} },
    steps: [{ id: "go", approve: "Use ${{ inputs.text }}?" }],
    finally: [{ id: "end", value: 1 }],
  };
  const { job } = await behest.execute(plan, { inputs: { text: secret } });
  await behest.jobs.reject(job.id, { reason: `not ${secret}` });
  expect(JSON.stringify([await behest.jobs.logs(job.id), await behest.plans.show(job.plan_id)])).not.toContain(secret);
});

test("after a kill, a wait ends when it would have", async () => {
  const box = lab();
  const behest = await box.open();
  const { plan } = await behest.plan(gated({ wait: "4m" }));
  const runner = box.start(["execute", plan.id, "--yes", "--events"]);
  runner.stdout.on("data", (text) => text.includes("step.waiting") && runner.kill("SIGKILL"));
  await runner;
  const [{ id }] = await behest.jobs.list({ status: "interrupted" });
  letPass(4 * 60_000);
  expect([(await behest.jobs.resume(id)).job.status, box.marks()]).toEqual(["succeeded", ["act", "clean"]]);
});
