import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { outputOf, projects, says } from "../support/project.ts";

const uses = (path, args) => ({ steps: [{ id: "inner", use: path, with: args }] });
const doubles = { inputs: { n: { type: "integer" } }, ...says("${{ inputs.n * 2 }}") };

test("a path starts at the file that has it, and its inputs are checked", async () => {
  const box = projects();
  box.write("ci/parts/double.yaml", doubles);
  box.write("ci/parts/four.yaml", uses("./double.yaml", { n: 2 }));
  const behest = await box.open();
  expect((await behest.execute(box.write("ci/main.yaml", uses("parts/four.yaml")))).job.output).toBe(4);
  await expect(behest.plan(box.write("ci/wrong.yaml", uses("./parts/double.yaml", { n: "x" })))).rejects.toThrow(
    /wrong.yaml:5/,
  );
});

test.each([
  ["a missing file", {}, /main.yaml:3: .*no file .*other.yaml/],
  ["a cycle", { "other.yaml": uses("./main.yaml") }, /cycle.*other.yaml → .*main.yaml/],
  ["a fault inside", { "other.yaml": says("${{ nope }}") }, /other.yaml:3: steps.say.value: unknown name/],
  ["a wrong shape inside", { "other.yaml": { stepz: [] } }, /other.yaml:1: .*`steps`/],
  ["a missing file further in", { "other.yaml": uses("./third.yaml") }, /other.yaml:3: .*third.yaml/],
])("%s is a fault with its file and line", async (_, files, message) => {
  const box = projects();
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  const planned = (await box.open()).plan(box.write("main.yaml", uses("./other.yaml")));
  await expect(planned).rejects.toMatchObject({ code: 82, message: expect.stringMatching(message) });
});

test("a stored plan replays by its id from anywhere, until a file that it uses changes", async () => {
  const box = projects();
  box.write("other.yaml", says("old"));
  const { plan } = await (await box.open()).plan(box.write("main.yaml", uses("./other.yaml")));
  const elsewhere = await box.open({ cwd: box.root });
  expect((await elsewhere.execute(plan.id)).job.output).toBe("old");

  box.write("other.yaml", says("new"));
  await expect(elsewhere.execute(plan.id)).rejects.toThrow(/stale: .*other.yaml/);
  const checkedAgain = await elsewhere.plan(plan.id);
  expect((await elsewhere.execute(checkedAgain.plan.id)).job.output).toBe("new");
  rmSync(join(box.cwd, "other.yaml"));
  await expect(elsewhere.execute(checkedAgain.plan.id)).rejects.toThrow(/stale/);
});

test("the policy judges the steps inside, and bounds the files outside the plan's folder", async () => {
  const box = projects();
  box.writeHome("config.yaml", { policy: { paths: ["data"] } });
  box.write("far.yaml", says(1));
  box.write("plans/deletes.yaml", uses("fs.delete", { path: "data/x" }));
  const behest = await box.open();
  await expect(behest.plan(box.write("plans/a.yaml", uses("../far.yaml")))).rejects.toMatchObject({ type: "denied" });
  expect((await behest.plan(box.write("plans/b.yaml", uses("./deletes.yaml")))).verdict.action).toBe("ask");
});

test("an agent's plan uses no file", async () => {
  const box = projects();
  const file = box.write("other.yaml", says(1));
  const person = await box.open();
  const agent = person.as({ actor: { name: "bot", surface: "mcp", agent: true } });
  for (const path of ["./other.yaml", file])
    await expect(agent.plan(uses(path))).rejects.toMatchObject({ type: "denied" });
  expect((await person.execute(uses("./other.yaml"))).job.output).toBe(1);
});

test("a named plan uses its neighbours, as they are edited, and nothing outside their folder", async () => {
  const box = projects();
  box.writeHome("plans/part.yaml", says("the user's"));
  box.write("outside.yaml", says(1));
  const behest = await box.project(".", {
    "plans/main.yaml": uses("./part.yaml"),
    "plans/part.yaml": says("the project's"),
    "plans/strays.yaml": uses("../../outside.yaml"),
  });
  expect(await outputOf(behest, "workflow.main")).toBe("the project's");
  box.write(".behest/plans/part.yaml", uses("fs.delete", { path: "x" }));
  expect(await behest.inspect("workflow.main")).toMatchObject({ effect: "destructive" });
  await expect(behest.run("workflow.strays")).rejects.toMatchObject({
    suggestion: expect.stringContaining("is outside"),
  });
});

test("a saved plan keeps its paths relative", async () => {
  const box = projects();
  const behest = await box.project(".", { "plans/part.yaml": says(1) });
  const { plan } = await behest.plan(box.write("draft.yaml", uses("./.behest/plans/part.yaml")));
  await behest.plans.save(plan.id, "whole", { project: true });
  expect(box.read(".behest/plans/whole.yaml")).toContain("use: ./part.yaml");
  await expect(behest.plans.save(plan.id, "mine")).rejects.toThrow("outside");
});
