import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inOrder, project } from "./support.ts";

const remove = (path) => ["fs.delete", { path }];

test("a change past the bound is not kept, as the preview says, and the rest is still undone", async () => {
  const { behest, write, exists, undo } = await project({ config: { undo: { max_size: "1kB" } } });
  write("first", "x".repeat(600));
  write("second", "x".repeat(600));
  const steps = inOrder(
    remove("first"),
    ["fs.move", { from: "second", to: "moved" }],
    remove("moved"),
    remove("a.txt"),
  );
  const waiting = await behest.execute({ steps }, { preview: true }).catch((error) => error.data);
  const tooLarge = "its copy would pass the 1kB that `undo.max_size` allows";
  expect(waiting.job.pending.map(({ irreversible }) => irreversible)).toEqual([
    undefined,
    undefined,
    tooLarge,
    undefined,
  ]);
  const { job } = await behest.jobs.approve(waiting.job.id, { yes: true });
  expect(job.notices).toEqual([`A change cannot be undone, as ${tooLarge}.`]);
  expect((await behest.undo.plan()).remaining).toEqual([
    { step: "s1", reason: "the job changed second again, and that cannot be undone" },
    { step: "s2", reason: `moved was not kept: ${tooLarge}` },
  ]);
  await undo();
  expect(["first", "second", "a.txt"].map(exists)).toEqual([true, false, true]);
});

test("the oldest copies make way for new ones", async () => {
  const { run, write, copiesOf, undo } = await project({ config: { undo: { max_size: 1000 } } });
  const jobs = [];
  for (const name of ["one", "two", "three"]) {
    write(name, "x".repeat(400));
    jobs.push(await run(remove(name)));
  }
  expect(jobs.map((job) => copiesOf(job).length)).toEqual([0, 1, 1]);
  await expect(undo(jobs[0].id)).rejects.toThrow("its copies have been erased");
});

test("copies past their age are erased by the next change", async () => {
  const { run, copiesOf } = await project({ config: { undo: { max_age: "2h" } } });
  const old = await run(remove("a.txt"));
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3 * 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  const fresh = await run(remove("b.txt"));
  expect([old, fresh].map((job) => copiesOf(job).length)).toEqual([0, 1]);
});

test("with keeping off nothing is written, and what was kept before can still be given back", async () => {
  const { run, undo, writeHome, home, exists } = await project();
  const kept = await run(remove("a.txt"), ["fs.write", { path: "new/c.txt", content: "c" }]);
  writeHome("config.yaml", { undo: { keep: false } });
  const job = await run(remove("b.txt"));
  expect(existsSync(join(home, "undo", job.id))).toBe(false);
  await expect(undo()).rejects.toMatchObject({ code: 82, message: expect.stringContaining("`undo.keep` is off") });
  await undo(kept.id);
  expect(["a.txt", "b.txt", "new"].map(exists)).toEqual([true, false, false]);
});

test("a prune erases the copies of the jobs that it takes", async () => {
  const { run, behest, home } = await project();
  await run(remove("a.txt"));
  const last = await run(remove("b.txt"));
  expect(await behest.jobs.prune({ keep: 1 })).toMatchObject({ pruned: 1, freed_undo_bytes: 4 });
  expect(readdirSync(join(home, "undo")).sort()).toEqual([".gitignore", last.id, "usage"].sort());
});

test("the copies are closed to other users and to steps, and a reverse plan shows none of them", async () => {
  const { run, behest, home, root, write, copiesOf } = await project();
  write("private.txt", "for my eyes");
  const job = await run(remove("private.txt"));
  const folder = join(home, "undo", job.id);
  const modes = [join(home, "undo"), folder, join(folder, "journal")].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700, 0o600]);

  const read = await behest.run("fs.read", { path: join(folder, copiesOf(job)[0]) });
  expect(read.job.error.type).toBe("denied");
  const search = await behest.run("text.search", { path: root, pattern: "for my e[y]es" });
  expect(JSON.stringify([search, await behest.undo.plan()])).not.toContain("for my eyes");
});
