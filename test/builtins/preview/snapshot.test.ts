import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { changedSince } from "../../../src/builtins/preview/index.ts";
import { forecastCalls } from "../../support/changes.ts";
import { library } from "../../support/library.ts";

const EDIT = ["text.replace", { path: "dir/a.txt", pattern: "one", replacement: "1" }];
const WRITE = ["fs.write", { path: "out/new.txt", content: "x" }];
const DELETE = ["fs.delete", { path: "dir", recursive: true }];

async function changedBy(calls, meddle, { age = 0 } = {}) {
  const { behest, cwd, write } = await library();
  const at = (path) => join(cwd, path);
  const put = (path, content) => utimesSync(write(path, content), 1e9, 1e9);
  for (const path of ["dir/a.txt", "dir/deep/b.txt", "other/a.txt"]) put(path, "one\n");
  symlinkSync("dir", at("link"));
  await sleep(age);
  const { snapshot, session } = await forecastCalls(behest, calls);
  const relink = (target) => [rmSync(at("link")), symlinkSync(target, at("link"))];
  meddle({ at, put, relink });
  return (await changedSince(snapshot, session)).map((path) => relative(cwd, path));
}

test.each([0, 100])("new content with the old size and mtime is noticed in a file that is %i ms old", async (age) => {
  expect(await changedBy([EDIT], ({ put }) => put("dir/a.txt", "two\n"), { age })).toEqual(["dir/a.txt"]);
});

test.each([
  ["deleted", DELETE],
  ["moved", ["fs.move", { from: "dir", to: "new" }]],
  ["copied", ["fs.copy", { from: "dir", to: "new" }]],
  ["archived", ["fs.archive", { path: "dir" }]],
])("a file that appears or changes deep in a folder that is to be %s is noticed", async (_name, call) => {
  expect(await changedBy([call], ({ put }) => put("dir/deep/c.txt", ""))).toEqual(["dir/deep"]);
  expect(await changedBy([call], ({ put }) => put("dir/deep/b.txt", "two\n"))).toEqual(["dir/deep"]);
  expect(await changedBy([call], ({ put }) => put("beside.txt", ""))).toEqual([]);
});

test.each([
  ["a file that has gone", [EDIT], ({ at }) => rmSync(at("dir/a.txt")), "dir/a.txt"],
  ["a new mode", [EDIT], ({ at }) => chmodSync(at("dir/a.txt"), 0o600), "dir/a.txt"],
  ["another file put in its place", [EDIT], ({ at }) => renameSync(at("other/a.txt"), at("dir/a.txt")), "dir/a.txt"],
  ["a target that appeared", [WRITE], ({ put }) => put("out/new.txt", ""), "out/new.txt"],
  [
    "a target in a folder that the job makes",
    [["fs.mkdir", { path: "out" }], WRITE],
    ({ put }) => put("out/new.txt", ""),
    "out/new.txt",
  ],
  ["a link in place of a missing folder", [WRITE], ({ at }) => symlinkSync("other", at("out")), "out"],
  [
    "a folder where a copy was to be a file",
    [["fs.copy", { from: "dir/a.txt", to: "x" }]],
    ({ at }) => mkdirSync(at("x")),
    "x",
  ],
  [
    "a changed source",
    [["fs.copy", { from: "dir/a.txt", to: "x" }]],
    ({ put }) => put("dir/a.txt", "two\n"),
    "dir/a.txt",
  ],
  ["a swapped link on the way", [["fs.delete", { path: "link/a.txt" }]], ({ relink }) => relink("other"), "link"],
  ["a swapped link that is to be deleted", [["fs.delete", { path: "link" }]], ({ relink }) => relink("other"), "link"],
  ["a file that lets a failing call succeed", [["fs.delete", { path: "x" }]], ({ put }) => put("x", ""), "x"],
])("%s is noticed", async (_name, calls, meddle, path) => {
  expect(await changedBy(calls, meddle)).toContain(path);
});

test.each([
  ["a sibling that appeared", [EDIT], ({ put }) => put("dir/c.txt", "")],
  ["a sibling that changed", [EDIT], ({ put }) => put("dir/deep/b.txt", "two\n")],
  ["a sibling in a folder that was missing", [WRITE], ({ put }) => put("out/other.txt", "")],
  [
    "a file in the folder that a copy goes to",
    [["fs.copy", { from: "dir/a.txt", to: "dir/deep" }]],
    ({ put }) => put("dir/deep/c", ""),
  ],
  ["a change behind a link that is to be deleted", [["fs.delete", { path: "link" }]], ({ put }) => put("dir/c", "")],
])("%s does not count", async (_name, calls, meddle) => {
  expect(await changedBy(calls, meddle)).toEqual([]);
});

test("a folder takes one entry, however many files it holds", async () => {
  const { behest, write } = await library();
  for (let index = 0; index < 300; index++) write(`dir/${index}.txt`, "private words");
  const stored = JSON.stringify((await forecastCalls(behest, [DELETE])).snapshot);
  expect(stored.length).toBeLessThan(1000);
  expect(stored).not.toContain("private");
});
