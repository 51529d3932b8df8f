import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DISKS, inOrder, project } from "./support.ts";

const steps = inOrder(
  ["fs.write", { path: "new/c.txt", content: "three" }],
  ["fs.write", { path: "run.sh", content: "echo two", overwrite: true }],
  ["text.replace", { path: "linked.txt", pattern: "one", replacement: "another" }],
  ["fs.append", { path: "b.txt", content: "more" }],
  ["fs.move", { from: "alias", to: "new/alias" }],
  ["fs.move", { from: "a.txt", to: "b.txt", overwrite: true }],
  ["fs.copy", { from: "logs", to: "copy" }],
  ["fs.delete", { path: "logs", recursive: true }],
);

/** `KILL_STRIDE=1` tries every point. */
const STRIDE = Number(process.env.KILL_STRIDE ?? 13);

/** Runs a stored plan, killed at this point. It gives the job, or nothing if the plan ended before that point. */
async function runKilled({ start, behest }, planId, point) {
  const env = { KILL_AT: String(point), NODE_OPTIONS: `--require "${join(import.meta.dirname, "kill-at.cjs")}"` };
  const { signal } = await start(["execute", planId, "--yes"], { env });
  const jobs = await behest.jobs.list({ plan: planId });
  return signal === "SIGKILL" ? jobs[0] : undefined;
}

/** A kill can come before the first change or after the last, and there is then nothing to undo. */
const unlessNothingIsLeft = (error) => expect(error.message).toMatch(/already undone|changed nothing/);

describe.each(DISKS)("with the home on %s", { timeout: 600_000 }, (disk) => {
  test("a job that is killed at any point can be undone", async () => {
    const box = await project({ disk });
    const before = box.tree();
    let kills = 0;
    for (let point = 3; ; point += STRIDE, kills++) {
      const job = await runKilled(box, (await box.behest.plan({ steps })).plan.id, point);
      await box.undo(job?.id).catch(unlessNothingIsLeft);
      expect(box.tree(), `killed at ${point}`).toEqual(before);
      if (!job) break;
    }
    expect(kills).toBeGreaterThan(2);
  });

  test("an undo that is killed at any point is finished by a resume, or by another undo", async () => {
    const box = await project({ disk });
    const { behest, tree, undo } = box;
    const before = tree();
    let kills = 0;
    for (let point = 3; ; point += STRIDE, kills++) {
      const { job } = await behest.execute({ steps }, { yes: true });
      const killed = await runKilled(box, (await behest.undo.plan()).plan.id, point);
      if (killed?.status === "interrupted" && kills % 2 === 0) await behest.jobs.resume(killed.id);
      else await undo(job.id).catch(unlessNothingIsLeft);
      expect(tree(), `killed at ${point}`).toEqual(before);
      if (!killed) break;
    }
    expect(kills).toBeGreaterThan(2);
  });
});

describe.each([0, 1])("a kill %i writes after a file was kept by a hard link", (writes) => {
  const steps = inOrder(
    ["fs.write", { path: "c.txt", content: "three" }],
    ["fs.write", { path: "a.txt", content: "new", overwrite: true }],
  );

  test.each(["job", "undo"])("leaves no working file linked into the store, if it hit the %s", async (victim) => {
    const { behest, start, tree, undo, cwd } = await project();
    const before = tree();
    const links = () => statSync(join(cwd, "a.txt")).nlink;
    if (victim === "undo") await behest.execute({ steps }, { yes: true });
    const { plan } = await (victim === "undo" ? behest.undo.plan() : behest.plan({ steps }));
    const preload = `--require "${join(import.meta.dirname, "kill-at.cjs")}"`;
    await start(["execute", plan.id, "--yes"], { env: { KILL_AFTER_LINK: String(writes), NODE_OPTIONS: preload } });
    expect(links()).toBe(2);
    await undo();
    expect(tree()).toEqual(before);
    expect(links()).toBe(1);
  });
});
