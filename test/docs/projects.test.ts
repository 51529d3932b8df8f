import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { echoes, projects } from "../support/project.ts";

const page = readFileSync(new URL("../../docs/guides/projects.md", import.meta.url), "utf8");
const blockNamed = (name) => [...page.matchAll(/^```yaml\n(.*?)^```/gms)].find(([, block]) => block.includes(name))[1];

test("the recipe for CI passes in a fresh clone, and fails on a faulty plan", async () => {
  const box = projects();
  box.write(".behest/capabilities/shop.yaml", echoes("tested"));
  box.write(".behest/plans/test.yaml", { steps: [{ id: "hello", use: "shop.hello" }] });
  box.git("init", "--quiet");
  box.git("add", ".");
  box.git("commit", "--quiet", "-m", "Add plans");
  box.git("clone", "--quiet", ".", "../clone");
  const inClone = (...args) => box.cli(...args, { cwd: join(box.root, "clone") });
  const commands = parse(blockNamed(".github/workflows"))
    .jobs.plans.steps.filter(({ run }) => run?.startsWith("behest "))
    .map(({ run }) => run.split(" ").slice(1));

  expect((await inClone("check")).exitCode).toBe(77);
  const results = [];
  for (const command of commands) results.push(await inClone(...command));
  expect(results).toMatchObject([
    { exitCode: 0, stderr: expect.stringContaining("echo tested") },
    { exitCode: 0, stdout: "1 plan, no faults." },
    { exitCode: 0, stdout: "tested" },
  ]);

  box.write("../clone/.behest/plans/test.yaml", "steps:\n  - id: hello\n    use: shop.helo\n");
  expect(await inClone(...commands[1])).toMatchObject({
    exitCode: 82,
    stderr: expect.stringContaining(" .behest/plans/test.yaml:3: "),
  });
});

test("the example of sources.yaml is understood", async () => {
  const behest = await projects().project(".", { "sources.yaml": blockNamed("sources.yaml") }, { trust: false });
  const { data } = await behest.project.trust().catch((error) => error);
  expect(data.sources.map(({ name }) => name)).toEqual(["shop", "notes", "docker", "lint", "deploy"]);
});
