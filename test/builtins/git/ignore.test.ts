import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";

test.each([
  ["#notes.txt", "\\#notes.txt"],
  ["!imp.txt", "\\!imp.txt"],
  ["./a[1].txt", "/a\\[1].txt"],
  ["[Bb]in/", "[Bb]in/"],
  ["*.log", "*.log"],
])("ignoring %s adds the line %s", async (path, line) => {
  const box = sandbox();
  for (const name of ["#notes.txt", "!imp.txt", "a[1].txt"]) box.write(name, "");
  const plan = { steps: [{ id: "a", use: "git.ignore", with: { path } }] };
  const { job } = await (await box.open()).execute(plan, { yes: true });
  expect([job.status, box.read(".gitignore")]).toEqual(["succeeded", `${line}\n`]);
});
