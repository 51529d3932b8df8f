import { chmodSync, existsSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isLinux, seeded, tool } from "../../support/trees.ts";
import { disturb, PATHS, repository, runJob } from "./support.ts";

const ONE = { "a.txt": "one\n", "src/c.txt": "one\n" };
const add = (...paths) => ["git.add", { paths }];
const commit = (all = false) => ["git.commit", { message: "work", all }];
const switchTo = (branch, create = false) => ["git.switch", { branch, create }];
const TAG = ["git.tag", { tag: "v1", message: "Notes" }];
const BRANCH = ["git.create-branch", { branch: "fix" }];

/** The branch `side` differs from `main` in a.txt, and lacks src/c.txt. `origin` has both. */
async function withBranches() {
  const box = await repository(ONE);
  box.git("switch", "-qc", "side");
  box.git("rm", "-q", "src/c.txt");
  box.commit({ "a.txt": "side\n" });
  box.git("switch", "-q", "main");
  box.git("init", "-q", "--bare", "../remote");
  box.git("remote", "add", "origin", "../remote");
  box.git("push", "-q", "origin", "main", "side", "side:theirs");
  return box;
}

/** Runs the steps, and expects an undo to give back the state before them and a second undo the state after. */
async function expectRoundTrip(box, steps, options) {
  const before = box.state();
  const job = await runJob(box, steps, options);
  const after = box.state();
  expect(after).not.toEqual(before);
  const undone = await job.undo();
  expect(box.state()).toEqual(before);
  await undone.undo();
  expect(box.state()).toEqual(after);
}

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 8) }, (_, index) => index + 1);

test.skipIf(!isLinux).each(SEEDS)("an undo gives back the repository, and can be undone (seed %i)", async (seed) => {
  const random = seeded(seed * 7919);
  const box = await (seed % 4 === 0 ? repository() : withBranches());
  if (seed % 4 === 1) box.git("switch", "-q", "--detach");
  disturb(box, random, 5);
  const name = () => random.pick(["side", "main", "theirs", "new", "x/y"]);
  const makers = [
    () => add(random.pick([".", "src", ...PATHS])),
    () => add("."),
    () => ["git.commit-all", { message: `all ${random.below(1e9)}` }],
    () => ["git.ignore", { path: "b.txt" }],
    () => ["fs.write", { path: random.pick(PATHS), content: `${random.below(1e9)}`, overwrite: true }],
    () => ["git.commit", { message: `work ${random.below(1e9)}`, all: random.below(2) === 1 }],
    () => ["git.create-branch", { branch: name(), from: random.pick([null, "origin/side"]) }],
    () => switchTo(name(), random.below(3) === 0),
    () => ["git.tag", { tag: `v${random.below(3)}`, message: random.pick([null, "Notes"]) }],
  ];
  const steps = Array.from({ length: 10 }, () => random.pick(makers)());
  const files = () =>
    tool(["sh", "-c", "find . -name .git -prune -o -type f -exec cksum {} + | sort"], { cwd: box.cwd });
  const snapshot = () => ({ ...box.state(), files: files() });

  const before = snapshot();
  const job = await runJob(box, steps, { mayFail: true });
  // A switch that swallows an uncommitted change is rightly not undone, and is tested below.
  const refusal = await job.planUndo().then(({ remaining }) => remaining.map(({ reason }) => reason).join(), String);
  if (refusal) return expect(refusal).toMatch(/would not give back|no commit to go back|checked out now/);
  const after = snapshot();
  const undone = await job.undo();
  expect(snapshot()).toEqual(before);
  await undone.undo();
  expect(snapshot()).toEqual(after);
});

describe("an undo gives back", () => {
  test("a partly staged file, an intent to add whose file is gone, and a file's flags", async () => {
    const box = await repository({ ...ONE, "b.txt": "one\n" });
    for (const path of ["a.txt", "intended", "gone"]) box.write(path, "two\n");
    box.git("add", "a.txt");
    box.git("add", "-N", "intended", "gone");
    box.git("update-index", "--assume-unchanged", "b.txt");
    box.write("a.txt", "three\n");
    rmSync(join(box.cwd, "gone"));
    await expectRoundTrip(box, [commit(true)]);
  });

  test.each(["sha1", "sha256"])("a %s repository with no commit", async (format) => {
    const box = await repository({}, `--object-format=${format}`);
    box.write("a.txt", "");
    box.write("b.txt", "");
    box.git("add", "-N", "b.txt");
    await expectRoundTrip(box, [switchTo("first", true), add("."), commit(), TAG]);
  });

  test("a subfolder's repository, though the folder is gone after the switch", async () => {
    const box = await withBranches();
    await expectRoundTrip(box, [switchTo("side")], { folder: "src" });
  });

  test("a linked working tree", async () => {
    const box = await withBranches();
    box.git("worktree", "add", "-q", "../linked", "side");
    box.write("../linked/a.txt", "two\n");
    const state = () => [box.state(), box.git("-C", "../linked", "status", "--porcelain=v2", "--branch")];
    await expectRoundTrip({ ...box, state }, [commit(true), switchTo("new", true)], { folder: "../linked" });
  });

  test("a split index, and a sparse checkout", async () => {
    const box = await repository({ ...ONE, "lib/d.txt": "one\n" });
    box.git("sparse-checkout", "set", "src");
    box.git("config", "core.splitIndex", "true");
    box.write("src/c.txt", "two\n");
    await expectRoundTrip(box, [add("."), commit()]);
  });

  test("a conflict that a stash left", async () => {
    const box = await repository(ONE);
    box.write("a.txt", "stashed\n");
    box.git("stash", "-q");
    box.commit({ "a.txt": "committed\n" });
    expect(() => box.git("stash", "pop", "-q")).toThrow();
    await expectRoundTrip(box, [add("a.txt")]);
  });

  test("what a failed add did stage", async () => {
    const box = await repository({ ".gitignore": "*.log\n" });
    for (const path of ["a.txt", "a.log"]) box.write(path, "one\n");
    const before = box.state();
    const job = await runJob(box, [add("a.txt", "a.log")], { mayFail: true });
    expect(box.state()).not.toEqual(before);
    await job.undo();
    expect(box.state()).toEqual(before);
  });

  test("a staged version and a tag's message that git has pruned", async () => {
    const box = await repository(ONE);
    box.write("a.txt", "staged\n");
    box.git("add", "a.txt");
    box.write("a.txt", "later\n");
    const job = await runJob(box, [add("."), TAG]);
    box.git("gc", "-q", "--prune=now");
    const undone = await job.undo();
    expect(box.git("show", ":a.txt")).toBe("staged\n");
    box.git("gc", "-q", "--prune=now");
    await undone.undo();
    expect(box.git("tag", "-n") + box.git("show", ":a.txt")).toMatch(/v1 +Notes\nlater/);
  });

  test("files that a job wrote on both sides of a switch", async () => {
    const box = await withBranches();
    const write = (content) => ["fs.write", { path: "a.txt", content, overwrite: true }];
    await expectRoundTrip(box, [write("here"), commit(true), switchTo("side"), write("there"), commit(true)]);
  });

  test("only its own step: later edits, and other staged files, stay", async () => {
    const box = await repository(ONE);
    box.write("a.txt", "two\n");
    const job = await runJob(box, [commit(true)]);
    box.write("a.txt", "six\n");
    box.write("b.txt", "new\n");
    box.git("add", "b.txt");
    await job.undo();
    expect(box.git("status", "--short")).toBe(" M a.txt\nA  b.txt\n");
    expect(box.read("a.txt")).toBe("six\n");
  });
});

const edited = (path) => (box) => box.write(path, "later\n");
const ran =
  (...commands) =>
  (box) => {
    for (const command of commands) box.git(...command.split(" "));
  };
const restaged = (box) => {
  box.write("a.txt", "later\n");
  box.git("add", "a.txt");
};
const LATER = "commit -q --allow-empty -m later";

test.each([
  [[commit(true)], ran("push -q origin main"), /has been pushed to origin\/main/],
  [[commit(true)], ran(LATER), /branch main has new commits/],
  [[commit(true)], ran("commit -q --amend -m other"), /branch main has moved/],
  [[commit(true)], ran("branch kept"), /also a part of kept/],
  [[commit(true)], ran("worktree add -q --detach ../linked"), /built upon in .*linked/],
  [[commit(true)], ran("switch -q side"), /branch side is checked out now/],
  [[commit(true)], restaged, /staged for a.txt has changed/],
  [[add("."), commit()], restaged, /staged for a.txt has changed/],
  [[commit(true)], ran("merge -q --no-commit -s ours side"), /a merge is in progress/],
  [[add(".")], restaged, /staged for a.txt has changed/],
  [[add(".")], ran("commit -qm later"), /HEAD has moved on/],
  [[add(".")], edited(".git/index.lock"), /index.lock/],
  [[BRANCH], ran("switch -q fix"), /branch fix is checked out/],
  [[BRANCH], ran("switch -q fix", LATER, "switch -q main"), /branch fix has new commits/],
  [[BRANCH], ran("worktree add -q ../linked fix"), /checked out in .*linked/],
  [[TAG], ran("tag -f v1 side"), /tag v1 has moved/],
  [[TAG], ran("push -q origin v1"), /tag v1 has been pushed to origin/],
  [[switchTo("new", true)], ran(LATER), /branch new has new commits/],
  [[commit(true), switchTo("side")], edited("a.txt"), /lose the changes to a.txt/],
  [[commit(true), switchTo("side")], edited("src/c.txt"), /lose the changes to src\/c.txt/],
  [[switchTo("new", true)], ran("branch -D main"), /branch main has been deleted/],
  [[TAG], ({ cwd }) => renameSync(join(cwd, ".git"), join(cwd, "../moved")), /no longer at/],
])("later work blocks an undo, and is left alone (%#): %j", async (steps, later, reason) => {
  const box = await withBranches();
  box.write("a.txt", "two\n");
  const job = await runJob(box, steps);
  const { plan } = await job.planUndo();
  later(box);
  const state = () => existsSync(join(box.cwd, ".git")) && box.state();
  const before = state();
  await expect(job.undo()).rejects.toThrow(reason);
  // The step checks again, in case the work came after the review.
  await expect(job.execute(plan)).rejects.toThrow(reason);
  expect(state()).toEqual(before);
});

test("the check foresees an edit that undoing a commit would leave in the way of a switch", async () => {
  const box = await withBranches();
  const edit = { effect: "write", exec: { argv: ["sh", "-c", "echo later > a.txt"] } };
  box.writeHome("capabilities/test.yaml", { namespace: "test", capabilities: { edit } });
  const job = await runJob(box, [switchTo("side"), ["test.edit", {}], commit(true)]);
  const before = box.state();
  await expect(job.undo()).rejects.toThrow(/lose the changes to a.txt/);
  expect(box.state()).toEqual(before);
});

test.each([
  [ran("merge -q --no-commit -s ours side"), commit(), /part of a merge/],
  [({ cwd }) => rmSync(join(cwd, "a.txt")), switchTo("side"), /uncommitted changes to a.txt/],
  [ran("checkout -q side -- a.txt"), switchTo("side"), /uncommitted changes to a.txt/],
  [() => {}, ["git.push", {}], /push/],
])("a step that is not safe to take back says so (%#)", async (prepare, step, reason) => {
  const box = await withBranches();
  prepare(box);
  await expect((await runJob(box, [step])).undo()).rejects.toThrow(reason);
});

test.each(["update-ref", "update-index", "switch", "--remove-section"])(
  "an undo that is killed at git's %s is finished by running it again",
  async (command) => {
    const box = await withBranches();
    box.write("b.txt", "new\n");
    const before = box.state();
    await runJob(box, [switchTo("theirs"), add("."), commit(), TAG]);
    // This git does its work, and then kills the behest that started it.
    const realGit = tool(["sh", "-c", "command -v git"]).trim();
    const script = `#!/bin/sh\n${realGit} "$@" || exit\ncase " $* " in *" ${command} "*) kill -9 $PPID;; esac\n`;
    chmodSync(box.write("../bin/git", script), 0o755);
    const env = { PATH: `${box.root}/bin:${box.env.PATH}`, TMPDIR: box.root };
    expect((await box.start(["undo", "--yes"], { env })).signal).toBe("SIGKILL");
    expect(await box.cli("undo", "--yes")).toMatchObject({ exitCode: 0 });
    expect(box.state()).toEqual(before);
  },
);

test("a partial undo leaves a blocked commit with the add that it holds", async () => {
  const box = await withBranches();
  box.write("a.txt", "two\n");
  const job = await runJob(box, [add("."), commit(), BRANCH]);
  box.git("push", "-q", "origin", "main");
  await job.undo({ partial: true });
  expect(box.git("branch", "--list", "fix") + box.git("status", "--short")).toBe("");
});

test("steps that run side by side are each recorded, and none meets git's lock", async () => {
  const box = await repository(ONE);
  const names = [..."bcdefgh"];
  for (const name of names) box.write(name, name);
  const before = box.state();
  const step = { id: "add", use: "git.add", for_each: names, with: { paths: ["${{ item }}"] } };
  expect(await box.cli("execute", box.write("../plan.yaml", { steps: [step] }), "--yes")).toMatchObject({ ok: true });
  expect(await box.cli("undo", "--yes")).toMatchObject({ ok: true });
  expect(box.state()).toEqual(before);
});

test("an agent can take back its own commit, and not a person's", async () => {
  const box = await repository(ONE);
  const actor = { name: "bot", agent: true };
  box.writeHome("config.yaml", { policy: { paths: [box.cwd], rules: [{ match: "*", action: "allow" }] } });
  box.write("a.txt", "two\n");
  const persons = await runJob(box, [commit(true)]);
  const { plan } = await persons.planUndo();
  box.write("a.txt", "three\n");
  const before = box.state();
  await (await runJob(box, [commit(true)], { actor })).undo();
  expect(box.state()).toEqual(before);
  await expect(runJob(box, [[plan.steps[0].use, plan.steps[0].with]], { actor })).rejects.toThrow(/no job|undo\.git/);
  expect(box.state()).toEqual(before);
});

test("a remote that does not answer does not hold back a tag's undo", async () => {
  const box = await withBranches();
  const job = await runJob(box, [TAG]);
  rmSync(join(box.root, "remote"), { recursive: true });
  expect(JSON.stringify((await job.undo()).notices)).toMatch(/origin could not be asked/);
  expect(box.git("tag")).toBe("");
});

test("taking back starts no program that the repository names, and leaves nothing in it", async () => {
  const box = await withBranches();
  box.write(".gitattributes", "*.txt filter=spy\n");
  box.write("a.txt", "two\n");
  const job = await runJob(box, [add("."), commit(), TAG, BRANCH]);
  const spy = `touch ${box.root}/ran`;
  for (const key of ["filter.spy.clean", "core.fsmonitor", "remote.origin.uploadpack"]) box.git("config", key, spy);
  for (const hook of ["post-index-change", "reference-transaction"]) {
    chmodSync(box.write(`.git/hooks/${hook}`, `#!/bin/sh\n${spy}\n`), 0o755);
  }
  utimesSync(join(box.cwd, "src/c.txt"), 1, 1);
  const listing = () => [readdirSync(join(box.cwd, ".git")), box.git("count-objects")];
  const before = listing();
  await job.undo();
  expect(box.exists("../ran")).toBe(false);
  expect(listing()).toEqual(before);
});
