import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI, sandbox } from "../support/sandbox.ts";

const page = readFileSync(new URL("../../docs/walkthrough.md", import.meta.url), "utf8");
const blocksOf = (kind) =>
  [...page.matchAll(new RegExp(`^\`\`\`${kind}\\n(.*?)^\`\`\``, "gms"))].map(([, block]) => block);

test("each command of the walk-through does what the page says", { timeout: 120_000 }, async () => {
  const box = sandbox();
  chmodSync(box.writeHome("bin/behest", `#!/bin/sh\nexec "${process.execPath}" "${CLI}" --human "$@"\n`), 0o755);
  const env = { ...box.env, PATH: `${join(box.home, "bin")}:${box.env.PATH}` };
  const blocks = blocksOf("sh");
  async function next(exitCode = 0) {
    const cwd = box.exists("shop") ? join(box.cwd, "shop") : box.cwd;
    const run = await execa("sh", ["-ec", blocks.shift()], { cwd, env, extendEnv: false, reject: false, all: true });
    expect(run.exitCode, run.all).toBe(exitCode);
    return run.all;
  }

  await next();
  expect(await next()).toMatch(/data\.read.*\b420\b/s);
  expect(await next()).toContain("fs.unpack");

  const preview = await next(77);
  expect([preview.includes("logs/old.log"), preview.includes("new.log")]).toEqual([true, false]);
  expect(box.exists("shop/logs/old.log")).toBe(true);
  await next();
  expect(["old", "new"].map((name) => box.exists(`shop/logs/${name}.log`))).toEqual([false, true]);
  await next();
  expect(statSync(join(box.cwd, "shop/logs/old.log")).mtime.getFullYear()).toBe(2020);

  box.write("shop/report.yaml", blocksOf("yaml")[0]);
  await next();
  expect(box.read("shop/report.csv").trim().split(/\s+/)).toEqual(["city,total", "Lima,250", "Oslo,170"]);
  expect(await next()).toContain("Sales by city");
  expect(await next()).toContain("08:00");
  await next();
  expect(blocks).toEqual([]);
});
