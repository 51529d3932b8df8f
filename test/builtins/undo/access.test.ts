import { expect, test } from "vitest";
import { inOrder, project } from "./support.ts";

const agentOf = (behest, name) => behest.as({ actor: { name, surface: "library", agent: true } });
const deleting = (path) => ({ steps: inOrder(["fs.delete", { path }]) });

test("an agent undoes only its own jobs, and through the gate", async () => {
  const policy = { rules: [{ match: "fs.*", action: "allow" }] };
  const { behest, run, exists } = await project({ config: { policy } });
  const agent = agentOf(behest, "bot");
  const own = (await agent.execute(deleting("a.txt"))).job;
  const persons = await run(["fs.delete", { path: "b.txt" }]);
  await expect(agent.undo.plan(persons.id)).rejects.toMatchObject({ type: "denied" });

  const { plan, undoes } = await agent.undo.plan();
  expect(undoes.id).toBe(own.id);
  await expect(agent.execute(plan.id, { yes: true })).rejects.toMatchObject({ type: "approval_required" });
  await behest.plans.approve(plan.id);
  await agent.execute(plan.id);
  expect(["a.txt", "b.txt"].map(exists)).toEqual([true, false]);
});

test("the restoring step refuses an agent another's job, and paths that are no longer allowed", async () => {
  const rules = [{ action: "allow" }];
  const { behest, run, tree, writeHome } = await project({ config: { policy: { rules } } });
  const agent = agentOf(behest, "bot");
  const restore = async ({ id }) =>
    (await agent.execute({ steps: inOrder(["undo.files", { job: id, changes: "1" }]) })).job.error;
  const others = [
    await run(["fs.delete", { path: "b.txt" }]),
    (await agentOf(behest, "other").execute(deleting("run.sh"))).job,
  ];
  const own = (await agent.execute(deleting("a.txt"))).job;
  const before = tree();
  for (const job of others) expect(await restore(job)).toMatchObject({ type: "denied" });

  writeHome("config.yaml", { policy: { rules, paths: ["logs"] } });
  expect(await restore(own)).toMatchObject({ type: "denied" });
  await expect(agent.undo.plan(own.id)).rejects.toMatchObject({ type: "denied" });
  expect(tree()).toEqual(before);
});
