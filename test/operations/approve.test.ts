import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { lab, statusesOf, step } from "../support/lab.ts";
import { loopback } from "../support/sandbox.ts";

const AGENT = { name: "bot", surface: "library", agent: true };

const wipe = {
  description: "wipe",
  effect: "destructive",
  inputs: { name: { type: "string" } },
  exec: { argv: ["sh", "-c", 'echo "wipe $1" >> marks', "sh", "${{ inputs.name }}"] },
};

const CLEAN = {
  steps: [
    { id: "old", use: "fs.find", with: { path: "logs", glob: "*.log" } },
    { id: "remove", use: "fs.delete", for_each: "${{ steps.old.output }}", with: { path: "${{ item.path }}" } },
    { id: "report", value: "${{ steps.remove.output.length }}" },
  ],
};

const TWO_WAITS = {
  steps: [
    step("first", "mark"),
    step("second", "mark", { with: { name: "${{ steps.first.output }} again" } }),
    step("last", "wipe", { with: { name: "${{ steps.second.output }}" } }),
  ],
};

async function setUp(policy = undefined) {
  const box = lab({ wipe });
  if (policy) box.writeHome("config.yaml", { policy });
  box.write("logs/a.log", "a\n");
  box.write("logs/b.log", "b\n");
  const behest = await box.open();
  const preview = async (plan, options = {}, by = behest) =>
    (await by.execute(plan, { preview: true, ...options })).job;
  return { ...box, behest, agent: behest.as({ actor: AGENT }), preview };
}

const pathsOf = ({ pending }) => pending.map(({ step }) => step);

describe("a preview", () => {
  test("runs the reads, waits, and is continued by another process", async () => {
    const { behest, preview, exists, write, cli, home } = await setUp();
    const job = await preview(CLEAN);
    expect(job).toMatchObject({ status: "waiting", later: ["report"], wait: 1 });
    expect(job.pending).toMatchObject([
      { step: "remove[0]", use: "fs.delete", effect: "destructive", action: "fs.delete path=logs/a.log" },
      { step: "remove[1]", action: "fs.delete path=logs/b.log" },
    ]);
    expect(statusesOf(job)).toEqual({ old: "succeeded", remove: "waiting", report: "pending" });
    expect(readdirSync(join(home, "locks"))).toEqual([]);
    expect((await behest.jobs.show(job.id)).job).toEqual(job);
    expect(await behest.jobs.list({ status: "waiting" })).toMatchObject([{ id: job.id }]);
    expect((await cli("jobs", "verify")).exitCode).toBe(0);
    await cli("jobs", "prune", "--keep", "0", "--yes");

    write("logs/c.log", "came later\n");
    const { data } = await cli("jobs", "approve", job.id);
    expect(data.job).toMatchObject({ id: job.id, status: "succeeded", output: 2, approved_by: "tester" });
    expect(data.job.pending).toBeUndefined();
    expect(data.job.steps[0].attempts).toHaveLength(1);
    expect(["a", "b", "c"].map((name) => exists(`logs/${name}.log`))).toEqual([false, false, true]);
    expect((await cli("jobs", "verify")).exitCode).toBe(0);
  });

  test("simply ends with nothing to stop for", async () => {
    const { preview } = await setUp();
    const steps = [step("a", "look"), step("b", "mark", { if: "${{ steps.a.output === 'no' }}" })];
    expect(statusesOf(await preview({ steps }))).toEqual({ a: "succeeded", b: "skipped" });
  });

  test("does not run a read that follows a change", async () => {
    const { behest, preview, marks } = await setUp();
    const job = await preview({ steps: [step("a", "mark"), step("b", "look", { after: ["a"] }), step("c", "look")] });
    expect([pathsOf(job), marks()]).toEqual([["a", "b"], ["c"]]);
    await behest.jobs.approve(job.id);
    expect(marks()).toEqual(["c", "a", "b"]);
  });

  test("does not run a read that a rule asks about, or that is in a plan which a rule asks about", async () => {
    const { behest, preview, marks, writeHome } = await setUp({
      rules: [
        { match: "lab.look", action: "ask" },
        { match: "workflow.list", action: "ask" },
      ],
    });
    writeHome("plans/list.yaml", { steps: [{ id: "inner", use: "fs.list" }] });
    const job = await preview({ steps: [step("a", "look"), { id: "b", use: "workflow.list" }] }, { yes: true });
    expect([pathsOf(job), marks()]).toEqual([["a", "b/inner"], []]);
    expect((await behest.jobs.approve(job.id)).job.status).toBe("succeeded");
  });

  test("does not send a step's output to an open address", async () => {
    const { preview } = await setUp();
    const { url, requests } = await loopback(() => ({}));
    const send = { id: "send", use: "http.get", with: { url: `${url}/?q=\${{ steps.a.output }}` } };
    const job = await preview({ steps: [step("a", "look"), send] });
    expect(job.pending).toMatchObject([{ step: "send", effect: "read", action: `GET ${url}/?q=a` }]);
    expect(requests).toEqual([]);
  });

  test("with localReads, waits before a program and before a path outside the folder", async () => {
    const { behest, preview, write, marks } = await setUp();
    write("../outside.txt", "x");
    write("name.txt", "../outside.txt");
    const steps = [
      { id: "name", use: "fs.read", with: { path: "name.txt" } },
      { id: "far", use: "fs.read", with: { path: "${{ steps.name.output }}" } },
    ];
    const job = await preview({ steps: [...steps, step("a", "look")] }, { localReads: true });
    expect([pathsOf(job), marks()]).toEqual([["a", "far"], []]);

    const offered = async (...reads) => (await behest.plan({ steps: [...reads, step("z", "mark")] })).preview;
    expect(await offered(...steps)).toBe("automatic");
    expect(await offered(step("a", "look"))).toBe("on_request");
    expect(await offered({ id: "far", use: "fs.read", with: { path: "../outside.txt" } })).toBe("on_request");
    expect((await behest.plan({ steps })).preview).toBeUndefined();
  });

  test("names a call that is sure to fail", async () => {
    const { preview } = await setUp();
    const steps = [
      step("a", "mark"),
      step("c", "look"),
      step("b", "mark", { with: { name: "${{ fail(steps.c.output + ' has no name') }}" } }),
    ];
    expect((await preview({ steps })).pending[1].problem).toContain("c has no name");
  });

  test("takes a file with nothing to replace for a problem only if no other has anything", async () => {
    const { preview } = await setUp();
    const problems = async (pattern) => {
      const edit = { path: "logs/${{ item }}.log", pattern, replacement: "x" };
      const { pending } = await preview({
        steps: [{ id: "edit", use: "text.replace", for_each: ["a", "b"], with: edit }],
      });
      return pending.map(({ problem }) => problem !== undefined);
    };
    expect(await problems("a")).toEqual([false, false]);
    expect(await problems("z")).toEqual([true, true]);
  });

  test("masks secrets, and still passes them on", async () => {
    const { behest, preview, write, read } = await setUp();
    const token = `ghp_${"a1B2".repeat(9)}`;
    write(".env", `TOKEN=${token}\n`);
    const job = await preview({
      steps: [
        { id: "get", use: "fs.read", with: { path: ".env" } },
        { id: "put", use: "fs.write", with: { path: "copy.txt", content: "${{ steps.get.output }}" } },
      ],
    });
    expect(JSON.stringify([job, await behest.jobs.logs(job.id)])).not.toContain(token);
    await behest.jobs.approve(job.id);
    expect(read("copy.txt")).toContain(token);
  });

  test("is refused for a denied plan, and on Temporal", async () => {
    const { behest, preview, marks } = await setUp({ rules: [{ match: "lab.wipe", action: "deny" }] });
    await expect(preview({ steps: [step("a", "look"), step("b", "wipe")] })).rejects.toMatchObject({ type: "denied" });
    await expect(preview(CLEAN, { engine: "temporal" })).rejects.toThrow("Previews are for the local engine");
    expect([await behest.jobs.list(), marks()]).toEqual([[], []]);
  });
});

describe("an approval", () => {
  test("counts once, however many processes give it", async () => {
    const { preview, cli, marks } = await setUp();
    const job = await preview({ steps: [step("a", "mark")] });
    const results = await Promise.all([1, 2, 3].map(() => cli("jobs", "approve", job.id)));
    expect(results.map(({ exitCode }) => exitCode).sort()).toEqual([0, 85, 85]);
    expect(marks()).toEqual(["a"]);
  });

  test("waits again before a destructive later step, and covers only the wait that was seen", async () => {
    const { behest, preview, marks } = await setUp();
    const { id } = await preview(TWO_WAITS);
    const { job } = await behest.jobs.approve(id, { seen: 1 });
    expect(job).toMatchObject({ status: "waiting", wait: 2, later: [], pending: [{ step: "last" }] });
    await expect(behest.jobs.approve(id, { seen: 1 })).rejects.toMatchObject({ code: 77, data: { job: { wait: 2 } } });
    expect(marks()).toEqual(["first", "first again"]);
    expect((await behest.jobs.approve(id, { seen: 2 })).job.status).toBe("succeeded");
    expect(marks()).toEqual(["first", "first again", "wipe first again"]);
  });

  test("edits a file in the order that was shown, though the plan leaves that open", async () => {
    const { behest, preview, read } = await setUp();
    const append = (id, after) => ({ id, use: "fs.append", with: { path: "logs/a.log", content: id }, after });
    const slow = { id: "slow", use: "sys.run", with: { program: "sleep", args: ["0.3"] } };
    const quick = { id: "quick", use: "fs.mkdir", with: { path: "new" } };
    const job = await preview({ steps: [slow, quick, append("one", ["slow"]), append("two", ["quick"])] });
    expect(pathsOf(job)).toEqual(["slow", "quick", "one", "two"]);
    await behest.jobs.approve(job.id);
    expect(read("logs/a.log")).toBe("a\none\ntwo\n");
  });

  test("keeps the spelling of numbers that were read before it", async () => {
    const { behest, preview, write, marks } = await setUp();
    write("versions.csv", "id,python\n1,3.9\n2,3.10\n");
    const each = { for_each: "${{ steps.rows.output }}", with: { name: "py${{ item.python }}" } };
    const steps = [{ id: "rows", use: "data.read", with: { path: "versions.csv" } }, step("tag", "mark", each)];
    const job = await preview({ steps });
    expect(job.pending[1].action).toContain("py3.10");
    await behest.jobs.approve(job.id);
    expect(marks().sort()).toEqual(["py3.10", "py3.9"]);
  });

  test("with yes, does not wait again", async () => {
    const { behest, preview } = await setUp();
    expect((await behest.jobs.approve((await preview(TWO_WAITS)).id, { yes: true })).job.status).toBe("succeeded");
  });

  test.each([
    ["a rule", 77, (box) => box.writeHome("config.yaml", { policy: { rules: [{ match: "fs", action: "deny" }] } })],
    ["the allowed paths", 77, (box) => box.writeHome("config.yaml", { policy: { paths: ["logs/a.log"] } })],
    ["a capability", 82, (box) => rmSync(join(box.home, "capabilities/lab.yaml"))],
    ["a file", 82, (box) => box.write("logs/b.log", "new work\n")],
  ])("runs nothing once %s has changed, and the job still waits", async (_, exitCode, change) => {
    const box = await setUp();
    const list = { id: "old", value: [{ path: "logs/a.log" }, { path: "logs/b.log" }] };
    const job = await box.preview({ steps: [list, CLEAN.steps[1], step("a", "mark")] });
    change(box);
    expect((await box.cli("jobs", "approve", job.id)).exitCode).toBe(exitCode);
    expect([box.exists("logs/a.log"), box.marks()]).toEqual([true, []]);
    expect((await box.behest.jobs.summary(job.id)).status).toBe("waiting");
  });

  test("is not given by resuming, whether the job waits, was cancelled or has failed", async () => {
    const { behest, preview, marks, write, cli } = await setUp();
    const steps = [{ id: "get", use: "fs.read", with: { path: "late.txt" } }, step("a", "mark")];
    const { id, status } = await preview({ steps });
    expect(status).toBe("failed");
    write("late.txt", "here");
    expect((await behest.jobs.resume(id)).job.status).toBe("waiting");
    await expect(behest.jobs.resume(id)).rejects.toMatchObject({ code: 77, data: { job: { status: "waiting" } } });

    const { job: cancelled } = await behest.jobs.cancel(id);
    expect([cancelled.status, cancelled.pending]).toEqual(["cancelled", undefined]);
    expect(statusesOf(cancelled)).toEqual({ get: "succeeded", a: "cancelled" });
    await expect(behest.jobs.approve(id)).rejects.toMatchObject({ code: 85 });
    expect((await cli("jobs", "verify")).exitCode).toBe(0);
    expect((await behest.jobs.resume(id)).job.status).toBe("waiting");
    expect(marks()).toEqual([]);
  });

  test("ends with a failure, even if it was given with --yes", async () => {
    const { behest, preview, go } = await setUp();
    const steps = [
      step("a", "flaky"),
      step("b", "wipe", { after: ["a"] }),
      step("c", "wipe", { with: { name: "${{ steps.a.output }}" } }),
    ];
    const { id } = await preview({ steps });
    expect((await behest.jobs.approve(id, { yes: true })).job.status).toBe("failed");
    go();
    const { job } = await behest.jobs.resume(id);
    expect([pathsOf(job), job.later, job.wait]).toEqual([["a", "b"], ["c"], 2]);
    expect(statusesOf((await behest.jobs.approve(id)).job)).toEqual({ a: "succeeded", b: "succeeded", c: "waiting" });
  });

  test.each(["approve", "cancel"])("%s leaves the time of waiting out of the job's duration", async (action) => {
    const { behest, preview } = await setUp();
    const { id } = await preview({ steps: [step("a", "mark")] });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
    const { job } = await behest.jobs[action](id).finally(() => vi.useRealTimers());
    expect(job.duration_ms).toBeLessThan(600_000);
    expect((await behest.jobs.summary(id)).duration_ms).toBe(job.duration_ms);
  });
});

describe("an agent's job", () => {
  test("is approved only by a person, and keeps the agent's limits", async () => {
    const { behest, agent, preview, exists } = await setUp();
    const outside = { path: "../${{ steps.a.output }}.txt", content: "x" };
    const job = await preview({ steps: [step("a", "mark"), { id: "b", use: "fs.write", with: outside }] }, {}, agent);
    await expect(agent.jobs.approve(job.id, { yes: true })).rejects.toMatchObject({ type: "denied" });
    const { job: ended } = await behest.jobs.approve(job.id, { yes: true });
    expect(ended).toMatchObject({ status: "failed", actor: AGENT, approved_by: "tester", error: { type: "denied" } });
    expect(exists("../a.txt")).toBe(false);
  });

  test("is shown nothing of a file outside its folder", async () => {
    const { agent, preview, write } = await setUp();
    write("../private.txt", "the private words\n");
    const steps = [
      { id: "name", value: "../private.txt" },
      { id: "put", use: "fs.write", with: { path: "${{ steps.name.output }}", content: "x", overwrite: true } },
    ];
    const job = await preview({ steps }, {}, agent);
    expect(job.pending[0].problem).toContain("outside the allowed folders");
    expect(JSON.stringify(job)).not.toContain("private words");
  });

  test("gets no diff if the rules keep it from reading files", async () => {
    const { agent, preview, write } = await setUp({ rules: [{ match: "fs.read", action: "deny" }] });
    write("notes.txt", "the private words\n");
    const steps = [{ id: "put", use: "fs.write", with: { path: "notes.txt", content: "x", overwrite: true } }];
    const job = await preview({ steps }, {}, agent);
    expect(job.pending[0].changes).toMatchObject([{ path: "notes.txt", change: "modified" }]);
    expect(JSON.stringify(job)).not.toContain("private words");
  });

  test("reads a credential file only once a person has approved a preview that says so", async () => {
    const { behest, agent, preview, write } = await setUp();
    write(".env", "MODE=test\n");
    const read = (id, more = {}) => ({ id, use: "fs.read", with: { path: ".env" }, ...more });
    const early = await preview({ steps: [read("get")] }, {}, agent);
    expect(early.pending[0].asks).toEqual([expect.stringContaining("reads the credential file")]);
    expect((await behest.jobs.approve(early.id)).job.status).toBe("succeeded");

    const steps = [step("a", "mark"), read("get", { if: "${{ steps.a.output === 'a' }}" })];
    const { job } = await behest.jobs.approve((await preview({ steps }, {}, agent)).id);
    expect(job.pending).toMatchObject([{ step: "get", asks: early.pending[0].asks }]);
  });

  test("comes from a reviewer's preview of its plan, and is what it gets on asking again", async () => {
    const { behest, agent, preview, marks, write } = await setUp();
    const { plan } = await agent.plan({ steps: [step("a", "mark")] });
    await expect(agent.execute(plan.id)).rejects.toMatchObject({ code: 77 });
    const job = await preview(plan.id);
    expect(job).toMatchObject({ status: "waiting", actor: AGENT });
    await behest.jobs.approve(job.id);
    expect(await behest.plans.list({ status: "waiting" })).toEqual([]);
    expect((await agent.execute(plan.id)).job).toMatchObject({ id: job.id, status: "succeeded" });
    await expect(agent.execute(plan.id)).rejects.toMatchObject({ code: 77 });
    expect(marks()).toEqual(["a"]);

    write("../private.txt", "x");
    const far = await agent.plan({ steps: [{ id: "get", use: "fs.read", with: { path: "../private.txt" } }] });
    await expect(preview(far.plan.id)).rejects.toMatchObject({ type: "denied" });
  });
});
