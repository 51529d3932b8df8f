import { expect, test } from "vitest";
import { project } from "../builtins/undo/support.ts";

const shell = (script) => ({ program: "sh", args: ["-c", script] });
const edit = (content) => ["fs.write", { path: "a.txt", content, overwrite: true }];

test("a written undo runs once, with the variables of its job", async () => {
  const { run, open, env, read } = await project({ variables: { TARGET: "staging" } });
  const down = { use: "sys.run", with: shell("echo down $TARGET >> deploy.log") };
  const job = await run(["sys.run", shell("echo up $TARGET >> deploy.log"), { undo: down }]);
  const later = await open({ env: { ...env, TARGET: "production" } });
  const [first, second] = [await later.jobs.rollback(job.id), await later.undo.plan()];
  await later.execute(first.plan.id, { yes: true });
  const copy = await later.plan(first.plan.id);
  // Version 0.1 named the job only in the description.
  later.context.home.db.run("UPDATE plans SET plan = json_remove(plan, '$.undoes_job') WHERE id = ?", second.plan.id);
  for (const { plan } of [first, second, copy]) {
    expect(plan.undoes_job).toBe(job.id);
    await expect(later.execute(plan.id, { yes: true })).rejects.toThrow("has already undone");
  }
  await expect(later.jobs.rollback(job.id)).rejects.toThrow("already undone");
  expect(read("deploy.log")).toBe("up staging\ndown staging\n");
});

test("Temporal refuses a reverse plan of recorded changes", async () => {
  const { run, behest } = await project();
  await run(edit("first"));
  const { plan } = await behest.undo.plan();
  await expect(behest.execute(plan.id, { yes: true, engine: "temporal" })).rejects.toThrow("for the local engine");
});
