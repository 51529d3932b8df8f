import { expect, onTestFinished, test, vi } from "vitest";
import { lab, step } from "../support/lab.ts";

const command = (effect, script) => ({ description: script, effect, exec: { argv: ["sh", "-c", script] } });
const release = {
  steps: [
    step("lock", "mark", { undo: { use: "team.unlock" } }),
    { id: "go", approve: "Go?", timeout: "1h", needs: ["lock"] },
    { id: "ship", use: "team.ship", needs: ["go"] },
  ],
  on_failure: [{ id: "back", use: "undo.job" }],
  finally: [step("clean", "mark")],
};

/** A release that waits for its approval, while a colleague changes its file and one of its capabilities. */
async function changedWhileWaiting(name) {
  const box = lab();
  const capabilities = {
    ship: command("write", "echo ship >> marks"),
    unlock: command("write", "echo unlock >> marks"),
  };
  box.writeHome("capabilities/team.yaml", { namespace: "team", capabilities });
  box.writeHome("plans/release.yaml", release);
  const { job } = await (await box.open()).run("workflow.release", {}, { yes: true });
  capabilities[name] = command("destructive", "echo unapproved >> marks");
  box.writeHome("capabilities/team.yaml", { namespace: "team", capabilities });
  box.writeHome("plans/release.yaml", { ...release, finally: [step("unapproved", "mark")] });
  return { box, job, behest: await box.open() };
}

const ENDINGS = {
  reject: (behest, id) => behest.jobs.reject(id),
  cancel: (behest, id) => behest.jobs.cancel(id),
  async expiry(behest, id) {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000, shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    await behest.schedules.runDue();
    return behest.jobs.show(id);
  },
};

test.for(Object.keys(ENDINGS))("after a %s, the approved handlers run though another step is stale", async (ending) => {
  const { box, behest, job } = await changedWhileWaiting("ship");
  await expect(behest.jobs.approve(job.id)).rejects.toThrow("stale");
  await ENDINGS[ending](behest, job.id);
  expect(box.marks()).toEqual(["lock", "unlock", "clean"]);
  await expect(behest.jobs.resume(job.id)).rejects.toThrow("stale");
});

test.for(Object.keys(ENDINGS))("after a %s, handlers that would call something changed do not run", async (ending) => {
  const { box, behest, job } = await changedWhileWaiting("unlock");
  expect((await ENDINGS[ending](behest, job.id)).job.error.message).toMatch(/handlers (could|did) not run/);
  expect(box.marks()).toEqual(["lock"]);
});
