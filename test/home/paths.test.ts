import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expandPath } from "../../src/home/paths.ts";
import { sandbox } from "../support/sandbox.ts";

test.each([
  ["link/../t.txt", "sub/t.txt"],
  ["./link/../../t.txt", "t.txt"],
  ["sub/new/../t.txt", "sub/t.txt"],
  ["sub/../link", "link"],
])("%s is where the system finds it", (path, found) => {
  const box = sandbox();
  box.write("sub/deep/x", "");
  const cwd = realpathSync(box.cwd);
  symlinkSync("sub/deep", join(cwd, "link"));
  expect([expandPath(path, cwd), expandPath(`${cwd}/${path}`, "/")]).toEqual([join(cwd, found), join(cwd, found)]);
});
