import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const renamed = `\${{ item.replace('.txt', ".md") }}`;
const shown = `‹item.replace('.txt', ".md")›`;

test.each([
  ["fs.move", { from: "it's", to: renamed }, `fs.move from='it'\\''s' to=${shown}`],
  ["fs.move", { from: "a", to: `Ann's old/${renamed}` }, `fs.move from=a to='Ann'\\''s old/${shown}'`],
  ["data.write", { path: "a.json", value: { name: renamed } }, `data.write path=a.json value={"name":"${shown}"}`],
  ["git.tag", { tag: "v1", message: renamed }, `git tag --message ${shown} v1`],
  ["fs.delete", { path: "‹a; $(b)›" }, "fs.delete path='‹a; $(b)›'"],
])("a dry run of %s quotes text, and leaves expressions as they were written", async (use, args, expected) => {
  const behest = await sandbox().open();
  const { plan } = await behest.plan({ steps: [{ id: "a", use, for_each: ["a.txt"], with: args }] });
  expect(plan.steps[0].action).toContain(expected);
});
