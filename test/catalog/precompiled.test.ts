import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

async function definitionsIn(box) {
  const { catalog } = (await box.open()).context;
  return catalog.ids().map(catalog.get);
}

test("a new home takes the bundled library from the build, and gets what compiling it would give", async () => {
  const box = sandbox();
  await box.cli("list");
  const loaded = readFileSync(join(box.home, "code.cache"), "latin1");
  expect([loaded.includes('"./precompiled-'), loaded.includes('"./compile-file-')]).toEqual([true, false]);
  expect(await definitionsIn(box)).toEqual(await definitionsIn(sandbox()));
});
