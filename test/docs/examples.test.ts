import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const root = resolve(import.meta.dirname, "../..");
const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(root, "docs"), { recursive: true }).map((file) => `docs/${file}`),
]
  .filter((page) => page.endsWith(".md"))
  .map((page) => [page, readFileSync(join(root, page), "utf8")]);

const blocksOf = (text, kind) =>
  [...text.matchAll(new RegExp(`^\`\`\`yaml\\n(# ${kind}\\n.*?)^\`\`\``, "gms"))].map(([, block]) => block);

const anchorsIn = (file) =>
  [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

describe.each(pages)("%s", (page, text) => {
  test("links only to files and headings that exist", () => {
    const links = [...text.replace(/```.*?```|`.*?`/gs, "").matchAll(/\]\((?!\w+:)([^)]+)/g)].map(([, link]) => link);
    const isBroken = (link) => {
      const [path, anchor] = link.split("#");
      const file = join(root, path ? join(dirname(page), path) : page);
      return !existsSync(file) || (anchor !== undefined && !anchorsIn(file).includes(anchor));
    };
    expect(links.filter(isBroken)).toEqual([]);
  });

  const [manifests, plans, configs] = ["manifest", "plan", "config"].map((kind) => blocksOf(text, kind));
  test.runIf(manifests.length + plans.length + configs.length > 0)(
    "has examples that load and pass the check",
    async () => {
      const box = sandbox();
      const notices = [];
      for (const [at, manifest] of manifests.entries()) box.writeHome(`capabilities/${at}.yaml`, manifest);
      const behest = await box.open({ onNotice: (notice) => notices.push(notice) });
      for (const plan of plans) await behest.plan(box.write("plan.yaml", plan));
      for (const config of configs) {
        box.writeHome("config.yaml", config);
        await behest.settings.show();
      }
      expect(notices).toEqual([]);
    },
  );
});

test("the plan in docs/guides/plans.md runs", async () => {
  const box = sandbox();
  box.write("big.bin", "x".repeat(2000));
  box.write("small.bin", "x");
  const file = box.write("plan.yaml", blocksOf(Object.fromEntries(pages)["docs/guides/plans.md"], "plan")[0]);
  expect((await box.cli("execute", file, "--yes")).ok).toBe(true);
  expect(box.read("large.txt").trim()).toBe("big.bin");
});
