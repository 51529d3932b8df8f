// The prompt tells a model how the product works, so its statements are tried on the product.

import { expect, test } from "vitest";
import { isFunction } from "../../../src/expression/functions/index.ts";
import { promptText } from "../../../src/planner/model/prompt.ts";
import { sandbox } from "../../support/sandbox.ts";

test("each function that the prompt names exists", () => {
  const lines = `${promptText("plan")}\n${promptText("plan-details")}`.match(/^(In any value|Expressions).*/gm);
  const named = lines.join().match(/\w+(?=\()/g);
  expect(named.length).toBeGreaterThan(30);
  expect(named.filter((name) => !isFunction(name))).toEqual([]);
});

test("globs, dotfiles, ignored folders and blocks are as the prompt says", async () => {
  const { open, write, git } = sandbox();
  const behest = await open();
  git("init", "-q");
  for (const path of ["a.csv", ".b.csv", "sub/c.csv", "built/d.csv", ".git/e.csv"]) write(path, "n\n1\n");
  write(".gitignore", "built/\n");
  const outputOf = async (step) =>
    (await behest.execute((await behest.plan({ steps: [{ id: "a", ...step }] })).plan.id)).job.output;
  const names = async (use, args) => (await outputOf({ use, with: args })).map(({ name }) => name).join(" ");
  const count = async (tables) => (await outputOf({ use: "data.query", with: { sql: "FROM t", tables } })).length;

  expect(await names("fs.find", { glob: "*.csv" })).toBe(".b.csv a.csv c.csv");
  expect(await names("fs.find", { glob: "./*.csv" })).toBe(".b.csv a.csv");
  expect(await names("fs.find", { glob: "*.csv", include_ignored: true })).toBe(".b.csv e.csv a.csv d.csv c.csv");
  expect(await names("fs.list", { type: "file" })).toBe("a.csv");
  expect([await count("*.csv"), await count("**/*.csv")]).toEqual([1, 3]);
  const block = "(() => { let n = 0; for (const x of range(3)) n += x; while (n < 5) n += 1; return n; })()";
  expect(await outputOf({ value: `\${{ ${block} }}` })).toBe(5);
});
