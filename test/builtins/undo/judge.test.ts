import {
  appendFileSync,
  chmodSync,
  closeSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "./support.ts";

const EDIT = ["fs.write", { path: "a.txt", content: "new", overwrite: true }];
const MOVE = ["fs.move", { from: "a.txt", to: "c.txt" }];

function editUnseen({ cwd, write }) {
  const { atimeMs, mtimeMs } = statSync(join(cwd, "a.txt"));
  utimesSync(write("a.txt", "NEW"), atimeMs / 1000, mtimeMs / 1000);
}

function linkFolderAway({ cwd, root }) {
  renameSync(join(cwd, "logs"), join(root, "elsewhere"));
  symlinkSync(join(root, "elsewhere"), join(cwd, "logs"));
}

test.each([
  ["an edit that keeps the size and the time", EDIT, editUnseen, "a.txt has changed since"],
  ["a new mode", EDIT, ({ cwd }) => chmodSync(join(cwd, "a.txt"), 0o700), "a.txt has changed since"],
  ["a deletion", EDIT, ({ cwd }) => rmSync(join(cwd, "a.txt")), "a.txt has been deleted or moved since"],
  [
    "a new file of a deleted name",
    ["fs.delete", { path: "a.txt" }],
    ({ write }) => write("a.txt", ""),
    "a.txt exists again",
  ],
  ["a new file where one was moved from", MOVE, ({ write }) => write("a.txt", "mine"), "a.txt exists again"],
  ["an edit of a moved file", MOVE, ({ write }) => write("c.txt", "mine"), "c.txt has changed since"],
  [
    "a line after an addition",
    ["fs.append", { path: "a.txt", content: "more" }],
    ({ cwd }) => appendFileSync(join(cwd, "a.txt"), "mine\n"),
    "a.txt has changed since",
  ],
  ["a file in a new folder", ["fs.mkdir", { path: "out" }], ({ write }) => write("out/mine", "x"), "out holds files"],
  [
    "an edit deep in a copy",
    ["fs.copy", { from: "logs", to: "copy" }],
    ({ write }) => write("copy/old/y.log", "z\n"),
    "copy holds files",
  ],
  ["a link in a folder's place", ["fs.delete", { path: "logs/x.log" }], linkFolderAway, "logs is no longer a folder"],
])("%s blocks the whole undo, also one that was planned before it", async (_, call, laterWork, reason) => {
  const box = await project();
  const { run, behest, tree, undo, read } = box;
  const job = await run(call, ["fs.delete", { path: "b.txt" }]);
  const { plan } = await behest.undo.plan();
  laterWork(box);
  const withLaterWork = tree();
  const refusal = { code: 82, message: expect.stringContaining(reason) };
  await expect(behest.undo.plan()).rejects.toMatchObject(refusal);
  expect((await behest.execute(plan.id, { yes: true })).job.error).toMatchObject(refusal);
  expect(tree()).toEqual(withLaterWork);

  await undo(job.id, { partial: true });
  expect(read("b.txt")).toBe("two\n");
  expect({ ...tree(), "b.txt": undefined }).toEqual(withLaterWork);
  await expect(behest.undo.plan()).rejects.toMatchObject({ code: 92 });
});

test("work that loses nothing by the undo does not block it", async () => {
  const { run, undo, cwd, write, read, exists } = await project();
  await run(
    EDIT,
    ["fs.write", { path: "c.txt", content: "c" }],
    ["fs.delete", { path: "logs/old/y.log" }],
    ["fs.move", { from: "logs", to: "moved" }],
  );
  write("a.txt", "new");
  write("moved/mine.log", "mine");
  rmSync(join(cwd, "c.txt"));
  rmSync(join(cwd, "moved/old"), { recursive: true });
  await undo();
  expect([read("a.txt"), read("logs/mine.log"), read("logs/old/y.log")]).toEqual(["one\n", "mine", "y\n"]);
  expect(exists("moved")).toBe(false);
});

test.each([
  ["a deleted file with a hard link", ["fs.delete", { path: "twin.txt" }], "linked.txt"],
  ["a replaced file", EDIT, "a.txt"],
  ["a file that a move replaced", ["fs.move", { from: "b.txt", to: "a.txt", overwrite: true }], "a.txt"],
  ["a file in a deleted folder", ["fs.delete", { path: "logs", recursive: true }], "logs/old/y.log"],
])("a write to %s after it was kept blocks the undo", async (_, call, written) => {
  const { run, behest, cwd } = await project();
  const writer = openSync(join(cwd, written), "a");
  await run(call);
  await behest.undo.plan();
  appendFileSync(writer, "later\n");
  closeSync(writer);
  await expect(behest.undo.plan()).rejects.toMatchObject({
    code: 82,
    message: expect.stringContaining("since it was kept"),
  });
});

test("the job's own changes through another hard link do not block the undo", async () => {
  const { run, undo, tree } = await project();
  const before = tree();
  await run(
    ["fs.delete", { path: "twin.txt" }],
    ["fs.append", { path: "linked.txt", content: "more" }],
    ["fs.write", { path: "linked.txt", content: "other", overwrite: true }],
    ["fs.delete", { path: "linked.txt" }],
  );
  const after = tree();
  const undone = await undo();
  expect(tree()).toEqual(before);
  await undo(undone.id);
  expect(tree()).toEqual(after);
});
