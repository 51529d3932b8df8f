import { readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { library } from "../../support/library.ts";

test("a link leads to its target from wherever it is made, and is absolute only if the target is", async () => {
  const { call, write, cwd } = await library();
  const target = write("conf/app.ini", "x");
  write("deep/er/file", "");
  symlinkSync("deep/er", join(cwd, "short"));
  await call("fs.link", { path: "short/app.ini", target: "conf/app.ini" });
  expect(readlinkSync(join(cwd, "deep/er/app.ini"))).toBe("../../conf/app.ini");
  await call("fs.link", { path: "full", target });
  expect(readlinkSync(join(cwd, "full"))).toBe(target);
  await call("fs.link", { path: "twin", target: "full", hard: true });
  expect(statSync(join(cwd, "twin")).ino).toBe(statSync(target).ino);
});

test("with `overwrite`, a link to a folder is itself replaced", async () => {
  const { call, write, cwd } = await library();
  for (const version of ["v1", "v2"]) write(`${version}/name`, version);
  await call("fs.link", { path: "current", target: "v1" });
  await expect(call("fs.link", { path: "current", target: "v2" })).rejects.toThrow(/already exists/);
  await call("fs.link", { path: "current", target: "v2", overwrite: true });
  expect(readFileSync(join(cwd, "current/name"), "utf8")).toBe("v2");
});

test.each([
  [{ path: "new", target: "missing" }, /would lead nowhere/],
  [{ path: "dir/a.txt", target: "dir/a.txt" }, /link to itself/],
  [{ path: "dir/a.txt", target: "alias" }, /link to itself/],
  [{ path: "dir", target: "alias" }, /never merged or replaced/],
  [{ path: "new", target: "dir", hard: true }, /is a folder/],
])("%j is refused", async (args, cause) => {
  const { call, write, cwd } = await library();
  const file = write("dir/a.txt", "mine");
  symlinkSync("dir/a.txt", join(cwd, "alias"));
  await expect(call("fs.link", { ...args, overwrite: true })).rejects.toThrow(cause);
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("undoing a hard link leaves the file with one name, and undoing that links it again", async () => {
  const { behest, write } = await library();
  const target = write("a.txt", "x");
  const undo = async ({ id }) => (await behest.execute((await behest.undo.plan(id)).plan.id, { yes: true })).job;
  const { job } = await behest.run("fs.link", { path: "twin", target, hard: true }, { yes: true });
  const undoing = await undo(job);
  expect(statSync(target).nlink).toBe(1);
  await undo(undoing);
  expect(statSync(target).nlink).toBe(2);
});
