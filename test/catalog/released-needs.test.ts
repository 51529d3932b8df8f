import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { lab, step } from "../support/lab.ts";

const steps = [step("fetch_1", "look", { if: false }), step("map_2", "mark", { needs: ["fetch_1"] })];

test.each([
  ["the first release saved", stringify({ steps }), 0o600, ["map_2"]],
  ["a person wrote", stringify({ steps }), 0o644, []],
  ["has a comment", `# Mine\n${stringify({ steps })}`, 0o600, []],
])("the needs of a named plan that %s", async (_, text, mode, marks) => {
  const box = lab();
  chmodSync(box.writeHome("plans/old.yaml", text), mode);
  await (await box.open()).run("workflow.old", {}, { yes: true });
  expect(box.marks()).toEqual(marks);
});

test("a plan that is saved today keeps its needs", async () => {
  const box = lab();
  const behest = await box.open();
  await behest.plans.save((await behest.plan({ steps })).plan.id, "new");
  await behest.run("workflow.new", {}, { yes: true });
  expect(box.marks()).toEqual([]);
});

test("a pipeline that the first release imported goes on past a skipped step", async () => {
  const box = lab();
  const manifests = [{ namespace: "site", capabilities: { top: { description: "Top", steps } } }];
  const source = { name: "site", kind: "plugin", location: box.cwd, options: {}, enabled: true, imported_at: "" };
  box.writeHome("sources/plugin-site.json", JSON.stringify({ ...source, manifests }));
  await (await box.open()).run("site.top", {}, { yes: true });
  expect(box.marks()).toEqual(["map_2"]);
});
