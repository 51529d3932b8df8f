import { chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loopback } from "../../support/sandbox.ts";
import { isLinux, NOT_UTF8, seeded, writeTree } from "../../support/trees.ts";
import { DISKS, project } from "./support.ts";

const overwrite = true;
const PLANS = {
  "a new file, in new folders": [["fs.write", { path: "new/deep/c.txt", content: "three" }]],
  "a replaced file": [["fs.write", { path: "run.sh", content: "echo two", overwrite }]],
  "a file written through a link": [["fs.write", { path: "alias", content: "other", overwrite }]],
  "an edit of a file with two names": [
    ["text.replace", { path: "linked.txt", pattern: "one", replacement: "another" }],
  ],
  "additions, through both names of a file, and to a new one": [
    ["fs.append", { path: "linked.txt", content: "more" }],
    ["fs.append", { path: "twin.txt", content: "and more" }],
    ["fs.append", { path: "new/c.log", content: "first" }],
  ],
  "a move onto a file": [["fs.move", { from: "a.txt", to: "run.sh", overwrite }]],
  "a deleted link, file and folder": [
    ["fs.delete", { path: "alias" }],
    ["fs.delete", { path: "twin.txt" }],
    ["fs.delete", { path: "logs", recursive: true }],
  ],
  "an archive, data and a folder": [
    ["fs.archive", { path: "logs" }],
    ["data.write", { path: "rows.json", value: [{ a: 1 }] }],
    ["fs.mkdir", { path: "empty/inner" }],
  ],
  "changes inside a folder that is copied, moved and deleted": [
    ["fs.copy", { from: "logs", to: "copy" }],
    ["fs.append", { path: "copy/x.log", content: "more" }],
    ["text.replace", { path: "copy/x.log", pattern: "more", replacement: "less" }],
    ["fs.move", { from: "copy", to: "kept/moved" }],
    ["fs.move", { from: "b.txt", to: "kept/moved/old/" }],
    ["fs.delete", { path: "kept/moved/old", recursive: true }],
    ["fs.write", { path: "b.txt", content: "new" }],
  ],
};

describe.each(DISKS)("with the home on %s", (disk) => {
  test.each(Object.entries(PLANS))("%s can be undone, redone and undone again", async (_, calls) => {
    const { run, undo, tree, copiesOf } = await project({ disk });
    const before = tree();
    const job = await run(...calls);
    expect(job.error).toBeUndefined();
    const after = tree();
    expect(after).not.toEqual(before);

    const undone = await undo();
    expect(tree()).toEqual(before);
    expect(copiesOf(job)).toEqual([]);
    await undo(undone.id);
    expect(tree()).toEqual(after);
    await undo();
    expect(tree()).toEqual(before);
    await expect(undo(job.id)).rejects.toMatchObject({ code: 82, message: `Job ${job.id} is already undone.` });
  });

  test.skipIf(!isLinux)("a folder comes back with awkward names, owners and hard links", async () => {
    const { run, undo, tree, cwd } = await project({ disk });
    writeTree(join(cwd, "logs"), seeded(1), { stems: [NOT_UTF8] });
    if (process.getuid() === 0) chownSync(join(cwd, "logs/x.log"), 1234, 1234);
    const before = tree();
    await run(
      ["fs.delete", { path: "logs", recursive: true }],
      ["fs.write", { path: "twin.txt", content: "", overwrite }],
    );
    await undo();
    expect(tree()).toEqual(before);
    expect(statSync(join(cwd, "twin.txt")).ino).toBe(statSync(join(cwd, "linked.txt")).ino);
  });
});

test("a download and a note are undone", async () => {
  const { run, undo, tree, behest } = await project();
  const { url } = await loopback(() => ({ fresh: true }));
  const before = tree();
  const job = await run(
    ["http.download", { url, path: "a.txt", overwrite }],
    ["notes.write", { name: "ideas", content: "one" }],
  );
  expect(job.error).toBeUndefined();
  await undo();
  expect(tree()).toEqual(before);
  expect((await behest.run("notes.list")).job.output).toEqual([]);
});

test("items that run side by side are undone in one step that reads plainly", async () => {
  const { run, undo, tree, behest } = await project();
  const before = tree();
  const names = Array.from({ length: 40 }, (_, index) => `${index % 4}/${index}.txt`);
  await run(
    ["fs.write", { path: "out/${{ item }}", content: "x" }, { for_each: names }],
    ["fs.append", { path: "a.txt", content: "${{ item }}" }, { for_each: names }],
    ["fs.delete", { path: "b.txt" }],
  );
  const { plan, changes, remaining } = await behest.undo.plan();
  expect(plan.steps.map(({ description }) => description)).toEqual([
    "Bring back b.txt; restore the content of a.txt; remove 40 files and 5 folders",
  ]);
  expect(changes).toHaveLength(47);
  expect(changes[0]).toEqual({ path: "b.txt", change: "added", bytes: 4 });
  expect(remaining).toEqual([]);
  const previewed = await behest.execute(plan.id, { preview: true }).catch((error) => error.data);
  expect(previewed.job.pending[0].changes).toEqual(changes);
  await behest.jobs.cancel(previewed.job.id);
  await undo();
  expect(tree()).toEqual(before);
});

test("a job that failed half way is undone, and cannot then be resumed", async () => {
  const { run, undo, tree, behest } = await project();
  const before = tree();
  const job = await run(["fs.delete", { path: "a.txt" }], ["fs.delete", { path: "logs" }]);
  expect(job.status).toBe("failed");
  await undo();
  expect(tree()).toEqual(before);
  await expect(behest.jobs.resume(job.id)).rejects.toThrow("was rolled back");
});

test.skipIf(DISKS.length < 2)("a change that stays in a hard link which cannot be joined again is listed", async () => {
  const { run, behest } = await project({ disk: "another disk" });
  await run(["fs.append", { path: "linked.txt", content: "more" }], ["fs.delete", { path: "linked.txt" }]);
  expect((await behest.undo.plan()).remaining).toEqual([
    { step: "s0", reason: "the hard links that linked.txt had keep the change" },
  ]);
});
