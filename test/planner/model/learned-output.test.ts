import { expect, test } from "vitest";
import { shop } from "../shop.ts";

const promptFor = async (behest, request) => (await behest.planner.prompt(request)).messages[1].content;

async function withTool(inputs, argv) {
  const box = await shop();
  const get = { description: "Get a ledger", effect: "read", inputs, exec: { argv, parse: "json" } };
  box.writeHome("capabilities/ledger.yaml", { namespace: "ledger", capabilities: { get } });
  box.write("a.json", '{"merger": 1}');
  box.write("b.json", '{"merger": 2}');
  box.write("c.json", '{"other": 2}');
  return box;
}

test("one file's keys are never shown as the output of reading a file", async () => {
  const { behest } = await withTool({}, ["true"]);
  for (const path of ["a.json", "b.json"]) await behest.run("data.read", { path });
  await behest.run("data.get", { value: { deal: { merger: 1 } }, field: "deal" });
  const prompt = await promptFor(behest, "read b.csv and show one field");
  expect(prompt).toMatch(/data\.get\(/);
  expect(prompt).not.toContain("merger");
});

test.each([
  ["free text", "key", ["a", "b"], false],
  ["one id", "id", ["a", "a"], false],
  ["ids that give different shapes", "id", ["a", "c"], false],
  ["ids that give one shape", "id", ["a", "b"], true],
])("a shape from calls with %s", async (_, name, values, isLearned) => {
  const { behest } = await withTool({ [name]: { type: "string" } }, ["cat", `./\${{ inputs.${name} }}.json`]);
  for (const value of values) await behest.run("ledger.get", { [name]: value });
  expect((await promptFor(behest, "get a ledger")).includes("merger")).toBe(isLearned);
});

test("what a program gave in one folder is not shown in another", async () => {
  const { behest, root } = await withTool({}, ["cat", "a.json"]);
  await behest.run("ledger.get");
  expect(await promptFor(behest, "get a ledger")).toContain("merger");
  expect(await promptFor(behest.as({ cwd: root }), "get a ledger")).not.toContain("merger");
});
