import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const APPEND = { steps: [{ id: "note", use: "fs.append", with: { path: "runs.txt", content: "ran" } }] };

const DECISIONS = {
  approve: (behest, id, seen) => behest.plans.approve(id, { seen }),
  reject: (behest, id, seen) => behest.plans.reject(id, { seen }),
  run: (behest, id, seen) => behest.execute(id, { seen, yes: true }),
  preview: (behest, id, seen) => behest.execute(id, { seen, preview: true }),
};

test.each(Object.keys(DECISIONS))("of %s and any other decision on one revision, only one is made", async (name) => {
  const behest = await sandbox().open();
  for (const other of Object.values(DECISIONS)) {
    const { id } = (await behest.plan(APPEND)).plan;
    const { revision } = await behest.plans.show(id);
    const outcomes = await Promise.allSettled([DECISIONS[name](behest, id, revision), other(behest, id, revision)]);
    const refusals = outcomes.flatMap(({ reason }) => reason?.message ?? []);
    expect(refusals).toEqual([expect.stringContaining("since you saw this plan")]);
  }
});

test("a decision that the gate refuses leaves the revision as it was, and any run changes it", async () => {
  const box = sandbox();
  const behest = await box.open();
  const { id } = (await behest.plan(APPEND)).plan;
  const { revision: seen } = await behest.plans.show(id);
  await expect(behest.execute(id, { seen })).rejects.toMatchObject({ type: "approval_required" });
  expect((await behest.plans.show(id)).revision).toBe(seen);

  const { job } = await behest.execute(id, { yes: true });
  await expect(behest.execute(id, { seen, yes: true })).rejects.toMatchObject({ data: { started_job: job.id } });
  expect(box.read("runs.txt")).toBe("ran\n");
});
