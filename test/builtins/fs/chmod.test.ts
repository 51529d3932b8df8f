import { chmodSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseMode } from "../../../src/builtins/fs/parse-mode.ts";
import { readTree } from "../../support/changes.ts";
import { library } from "../../support/library.ts";
import { isLinux, seeded, tool, writeTree } from "../../support/trees.ts";

const modeOf = (path) => statSync(path).mode & 0o7777;

test.skipIf(!isLinux)("a mode means what it does to chmod", async () => {
  const { write, cwd } = await library();
  const random = seeded(5);
  const letters = (choices, most) => random.several(most, () => random.pick([...choices])).join("");
  const action = () => random.pick([..."+-="]) + (random.below(5) ? letters("rwxXst", 3) : random.pick([..."ugo"]));
  const clause = () => letters("ugoa", 2) + action() + random.several(1, action).join("");
  const octal = () =>
    random
      .below(0o10000)
      .toString(8)
      .padStart(3 + random.below(3), "0");
  const paths = [write("file", ""), join(cwd, "folder")];
  mkdirSync(paths[1]);
  for (let round = 0; round < 300; round++) {
    const mode = random.below(5) ? [clause(), ...random.several(2, clause)].join(",") : octal();
    for (const path of paths) chmodSync(path, random.below(0o10000));
    const expected = paths.map((path, index) => parseMode(mode)(modeOf(path), index === 1));
    tool(["sh", "-c", 'chmod -- "$@" 2>/dev/null', "sh", mode, ...paths]);
    expect(expected, mode).toEqual(paths.map(modeOf));
  }
  chmodSync(paths[1], 0o700);
});

test.skipIf(!isLinux)("a whole folder ends as under chmod -R, and links in it are not followed", async () => {
  const { call, cwd, write } = await library();
  const outside = write("outside", "");
  for (const name of ["ours", "theirs"]) {
    writeTree(join(cwd, name), seeded(1));
    symlinkSync("../outside", join(cwd, name, "link"));
  }
  const before = modeOf(outside);
  await call("fs.chmod", { path: "ours", mode: "u=rwX,g=rwX,o=", recursive: true });
  tool(["chmod", "-R", "u=rwX,g=rwX,o=", "theirs"], { cwd });
  const modesIn = (name) => [...readTree(join(cwd, name))].map(([path, { mode }]) => [path, mode]);
  expect(modesIn("ours")).toEqual(modesIn("theirs"));
  expect(modeOf(outside)).toBe(before);
});

test("a mode that would close the folders is refused, unless it is for files alone", async () => {
  const { call, write } = await library();
  const file = write("site/a.txt", "");
  const args = { path: "site", mode: "600", recursive: true };
  await expect(call("fs.chmod", args)).rejects.toThrow(/shut you out of the folder site/);
  expect(await call("fs.chmod", { ...args, type: "file" })).toEqual({ path: "site", changed: 1 });
  expect(modeOf(file)).toBe(0o600);
});

test("permissions that were set again since block the undo", async () => {
  const { behest, write } = await library();
  const path = write("run.sh", "");
  const { job } = await behest.run("fs.chmod", { path, mode: "755" }, { yes: true });
  chmodSync(path, 0o700);
  await expect(behest.undo.plan(job.id)).rejects.toThrow(/run.sh has been given other permissions since/);
});
