import { expect, test } from "vitest";
import { lab, step } from "../support/lab.ts";

const AGENT = { name: "bot", surface: "library", agent: true };

const CHANGES = [
  { id: "remove", use: "fs.delete", with: { path: "victim" }, after: ["first"] },
  { id: "write", use: "fs.write", with: { path: "note", content: "new\n", overwrite: true }, after: ["first"] },
];

/** Previews and approves a job, and has it stop in its first step. */
async function stoppedJob(signal, approveFlags = []) {
  const box = lab();
  box.write("victim", "old\n");
  box.write("note", "old\n");
  const behest = await box.open();
  const first = step("first", signal ? "hold_write" : "flaky");
  const { job } = await behest.execute({ steps: [first, ...CHANGES] }, { preview: true });
  const runner = box.start(["jobs", "approve", job.id, ...approveFlags]);
  if (signal) {
    await box.holding("first");
    runner.kill(signal);
  }
  await runner;
  box.go();
  return { ...box, behest, id: job.id };
}

test.each([
  ["failed", undefined, []],
  ["failed", undefined, ["--yes"]],
  ["cancelled", "SIGTERM", []],
  ["interrupted", "SIGKILL", []],
])("an approved job that is %s (%s %j) shows what is left before it changes a file", async (status, signal, flags) => {
  const { behest, id, cli, write, read, exists } = await stoppedJob(signal, flags);
  expect((await behest.jobs.summary(id)).status).toBe(status);
  write("victim", "precious\n");
  write("note", "precious\n");

  const { exitCode, data } = await cli("jobs", "resume", id, "--yes", ...(signal ? ["--skip", "first"] : []));
  expect([exitCode, data.job.status, data.job.wait]).toEqual([77, "waiting", 2]);
  expect([read("victim"), read("note")]).toEqual(["precious\n", "precious\n"]);
  expect(data.job.pending.map(({ step }) => step)).toEqual([...(signal ? [] : ["first"]), "remove", "write"]);
  expect(data.job.pending.at(-1).changes[0].diff).toContain("-precious");

  await expect(behest.jobs.approve(id, { seen: 1 })).rejects.toMatchObject({ code: 77 });
  expect((await behest.jobs.approve(id, { seen: 2 })).job.status).toBe("succeeded");
  expect([exists("victim"), read("note")]).toEqual([false, "new\n"]);
  await behest.jobs.verify();
});

test("a file that changes after the new preview stops its approval", async () => {
  const { behest, id, write, read } = await stoppedJob();
  await behest.jobs.resume(id);
  write("victim", "precious\n");
  await expect(behest.jobs.approve(id)).rejects.toMatchObject({ code: 82, data: { changed: ["victim"] } });
  expect(read("victim")).toBe("precious\n");
});

test("a job that was cancelled at its second wait does not keep its first approval", async () => {
  const box = lab();
  box.write("victim", "old\n");
  box.write("note", "old\n");
  const behest = await box.open();
  const remove = { id: "first", use: "fs.delete", with: { path: "${{ steps.victim.output }}" } };
  const { job } = await behest.execute({ steps: [step("victim", "mark"), remove, CHANGES[1]] }, { preview: true });
  expect((await behest.jobs.approve(job.id)).job.wait).toBe(2);
  await behest.jobs.cancel(job.id);
  const { pending } = (await behest.jobs.resume(job.id)).job;
  expect(pending.map(({ step }) => step)).toEqual(["first", "write"]);
  expect([box.marks(), box.read("note")]).toEqual([["victim"], "old\n"]);
});

test("a credential file that stopped a job is asked about in its new preview", async () => {
  const box = lab();
  box.write(".env", "API_TOKEN=made-up-token-4471\n");
  const behest = await box.open();
  const copy = { id: "copy", use: "fs.copy", with: { from: ".${{ steps.name.output }}", to: "copy.txt" } };
  const steps = [step("name", "mark", { with: { name: "env" } }), copy];
  const { job } = await behest.as({ actor: AGENT }).execute({ steps }, { preview: true });
  expect((await behest.jobs.approve(job.id, { yes: true })).job).toMatchObject({ error: { code: 77 } });
  const { pending } = (await behest.jobs.resume(job.id, { retry: ["copy"] })).job;
  expect(pending).toMatchObject([{ step: "copy", asks: [expect.stringContaining(".env")] }]);
  expect((await behest.jobs.approve(job.id)).job.status).toBe("succeeded");
});
