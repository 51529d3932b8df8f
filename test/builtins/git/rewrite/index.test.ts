import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTree } from "../../../support/changes.ts";
import { seeded } from "../../../support/trees.ts";
import { disturb, PATHS, repository, runJob } from "../support.ts";

const workingFiles = (cwd) => new Map([...readTree(cwd)].filter(([path]) => !/^\.git(\/|$)/.test(path)));
const contents = (cwd) =>
  new Map(
    [...workingFiles(cwd)].flatMap(([path, { mtime, ...file }]) => (file.type === "folder" ? [] : [[path, file]])),
  );
const whole = (box) => ({ ...box.state(), stashes: box.git("stash", "list"), files: workingFiles(box.cwd) });
const preview = async (box, use, args = {}) => (await box.behest.run(use, args, { preview: true })).job;

function eraseLooseObjects({ git }) {
  git("reflog", "expire", "--expire-unreachable=now", "HEAD");
  git("prune", "--expire=now");
}

test.each([
  ["git.restore", { paths: ["."] }, ["restore", "."]],
  ["git.restore", { paths: ["src"], staged: true }, ["restore", "--staged", "src"]],
  ["git.restore", { paths: ["."], staged: true, worktree: true }, ["restore", "--staged", "--worktree", "."]],
  ["git.restore", { paths: ["."], source: "HEAD~1" }, ["restore", "--source=HEAD~1", "."]],
  ["git.stash", {}, ["stash"]],
  ["git.stash", { include_untracked: true }, ["stash", "-u"]],
])("%s with %j does what git does, shows it first, and is undone whole", async (use, args, command) => {
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 1); seed++) {
    const box = await repository(Object.fromEntries(PATHS.slice(0, 5).map((path) => [path, "one\n"])));
    box.commit({ "a.txt": "two\n", "src/deep/d.txt": "two\n" });
    disturb(box, seeded(seed * 7919 + command.join().length), 8);
    // git refuses to stash an intent to add, and `git restore` would empty its file.
    const intents = box.git("diff", "-z", "--name-only", "--diff-filter=A").split("\0").filter(Boolean);
    if (intents.length > 0) box.git("--literal-pathspecs", "add", "--", ...intents);
    const twin = join(box.root, "twin");
    cpSync(box.cwd, twin, { recursive: true, verbatimSymlinks: true });
    const inTwin = (...words) => execFileSync("git", words, { cwd: twin, env: box.env, encoding: "utf8" });
    inTwin(...command);
    const [before, old] = [whole(box), contents(box.cwd)];

    const job = await preview(box, use, args);
    expect(job.pending[0]).not.toHaveProperty("problem");
    expect(whole(box)).toEqual(before);
    expect((await box.behest.jobs.approve(job.id)).job.error).toBeUndefined();
    const now = contents(box.cwd);
    expect(now).toEqual(contents(twin));
    expect(box.git("ls-files", "--stage")).toBe(inTwin("ls-files", "--stage"));
    const differs = (path) => JSON.stringify(old.get(path)) !== JSON.stringify(now.get(path));
    const changed = [...old.keys(), ...now.keys()].filter(differs);
    expect(new Set(job.pending[0].changes.map(({ path }) => path))).toEqual(new Set(changed));

    eraseLooseObjects(box);
    const { plan, remaining } = await box.behest.undo.plan(job.id);
    expect(remaining).toEqual([]);
    const undo = (await box.behest.execute(plan.id, { yes: true })).job;
    expect(whole(box)).toEqual(before);
    await box.behest.execute((await box.behest.undo.plan(undo.id)).plan.id, { yes: true });
    expect(contents(box.cwd)).toEqual(now);
  }
});

describe("git.restore", () => {
  test("shows the lines that it discards, in the file's own line ends", async () => {
    const box = await repository({ ".gitattributes": "*.txt eol=crlf\n", "a.txt": "one\r\ntwo\r\n" });
    box.write("a.txt", "one\r\nmine\r\n");
    const [{ changes, effect, irreversible }] = (await preview(box, "git.restore", { paths: ["a.txt"] })).pending;
    expect({ effect, irreversible }).toEqual({ effect: "destructive" });
    expect(changes[0].diff).toMatch(/\n one\r?\n-mine\r?\n\+two/);
  });

  test("is not approved once a further file has been edited", async () => {
    const box = await repository({ a: "1\n", b: "1\n" });
    box.write("a", "2\n");
    const job = await preview(box, "git.restore", { paths: ["."] });
    box.write("b", "unseen\n");
    await expect(box.behest.jobs.approve(job.id)).rejects.toMatchObject({ data: { changed: ["b"] } });
  });

  test("keeps a folder in a file's place, and a link in a folder's", async () => {
    const box = await repository({ a: "1\n", "src/b": "1\n" });
    for (const path of ["a", "src"]) rmSync(join(box.cwd, path), { recursive: true });
    box.write("a/precious", "mine\n");
    box.write("elsewhere/b", "other\n");
    symlinkSync("elsewhere", join(box.cwd, "src"));
    const before = whole(box);
    const [{ changes }] = (await preview(box, "git.restore", { paths: ["."] })).pending;
    expect(changes).toContainEqual(expect.objectContaining({ path: "a/precious", change: "deleted" }));
    const job = await runJob(box, [["git.restore", { paths: ["."] }]]);
    expect([box.read("a"), box.read("src/b"), box.read("elsewhere/b")]).toEqual(["1\n", "1\n", "other\n"]);
    await job.undo();
    expect(whole(box)).toEqual(before);
  });

  test("refuses a path that git has no version of, and leaves a file that is only to be added", async () => {
    const box = await repository({ a: "1\n" });
    box.write("new", "mine\n");
    await expect(box.call("git.restore", { paths: ["a", "new"] })).rejects.toThrow("git has no version of new");
    box.git("add", "--intent-to-add", "new");
    expect(await box.call("git.restore", { paths: ["."] })).toEqual({ files: [], unstaged: [] });
    expect(box.read("new")).toBe("mine\n");
  });

  test("says beforehand if no copy can be kept", async () => {
    const box = await repository({ a: "1\n" });
    box.write("a", "x".repeat(3000));
    await box.cli("config", "set", "undo.max_size", "1kB");
    const { job } = await (await box.open()).run("git.restore", { paths: ["a"] }, { preview: true });
    expect(job.pending[0].irreversible).toContain("undo.max_size");
  });
});

describe("stashes", () => {
  test("one is made, listed, brought back, and each of those undone", async () => {
    const box = await repository({ a: "1\n2\n3\n4\n5\n" });
    await expect(box.call("git.stash")).rejects.toThrow("no changes to stash");
    box.write("a", "mine\n2\n3\n4\n5\n");
    box.write("new/file", "new\n");
    await box.call("git.stash", { message: "-half ${{ done }}", include_untracked: true });
    expect(await box.call("git.stashes")).toMatchObject([{ index: 0, message: "On main: -half ${{ done }}" }]);
    box.commit({ a: "1\n2\n3\n4\ntheirs\n" });
    const before = whole(box);
    const [{ changes }] = (await preview(box, "git.unstash")).pending;
    expect(changes.map(({ path, change }) => `${change} ${path}`)).toEqual(["modified a", "added new/file"]);
    const job = await runJob(box, [["git.unstash", {}]]);
    expect(box.read("a")).toBe("mine\n2\n3\n4\ntheirs\n");
    eraseLooseObjects(box);
    await job.undo();
    expect(whole(box)).toEqual(before);
  });

  test.each([
    ["nothing else", () => {}],
    ["a later commit", (box) => box.commit({ b: "later\n" })],
    ["an edit", (box) => box.write("b", "later\n")],
  ])("a version that was only staged comes back too, beside %s", async (_, meanwhile) => {
    const box = await repository({ a: "1\n", b: "1\n" });
    box.write("a", "staged\n");
    box.git("add", "a");
    box.write("a", "edited\n");
    await box.call("git.stash");
    meanwhile(box);
    const [before, other] = [whole(box), [box.git("show", ":b"), box.read("b")]];
    const job = await runJob(box, [["git.unstash", {}]]);
    expect([box.git("show", ":a"), box.read("a")]).toEqual(["staged\n", "edited\n"]);
    expect([box.git("show", ":b"), box.read("b")]).toEqual(other);
    await job.undo();
    expect(whole(box)).toEqual(before);
  });

  test("one is not dropped by an undo that cannot bring its work back", async () => {
    const box = await repository({ a: "1\n" });
    box.write("a", "mine\n");
    const job = await runJob(box, [["git.stash", {}]]);
    box.write("a", "later\n");
    await job.undo({ partial: true }).catch(() => {});
    expect([box.git("show", "stash:a"), box.read("a")]).toEqual(["mine\n", "later\n"]);
  });

  test("an intent to add is refused in the preview", async () => {
    const box = await repository({ a: "1\n" });
    box.write("new", "mine\n");
    box.git("add", "-N", "new");
    expect((await preview(box, "git.stash")).pending[0].problem).toMatch(/only marked as to be added: new/);
  });

  test("an edit that git was told to overlook can be discarded, and comes back", async () => {
    const box = await repository({ local: "1\n" });
    box.git("update-index", "--assume-unchanged", "local");
    box.write("local", "mine\n");
    const { undo } = await runJob(box, [["git.restore", { paths: ["local"] }]]);
    expect(box.read("local")).toBe("1\n");
    await undo();
    expect(box.read("local")).toBe("mine\n");
  });

  test.each([
    ["an edit that git was told to overlook", "git update-index --assume-unchanged a; echo 2 > a", "the edits to a,"],
    ["a new folder in a file's place", "rm a; mkdir a; echo 2 > a/x", "would delete a/x"],
    ["a new file in a folder's place", "rm -r d; echo 2 > d", "would delete d "],
    ["an ignored file", "rm a; mkdir a; echo 2 > a/x.log", "would delete a/x.log", { include_untracked: true }],
  ])("a stash is refused if it would lose %s", async (_, script, problem, args = {}) => {
    const box = await repository({ a: "1\n", b: "1\n", "d/x": "1\n", ".gitignore": "*.log\n" });
    box.write("b", "2\n");
    execFileSync("sh", ["-c", script], { cwd: box.cwd, env: box.env });
    const before = whole(box);
    expect((await preview(box, "git.stash", args)).pending[0].problem).toContain(problem);
    expect((await box.behest.run("git.stash", args, { yes: true })).job.error.message).toContain(problem);
    expect(whole(box)).toEqual(before);
  });

  test("a file that git overlooks is no obstacle while it has no edit", async () => {
    const box = await repository({ a: "1\n", touched: "1\n", gone: "1\n" });
    box.git("update-index", "--assume-unchanged", "touched", "gone");
    box.write("a", "2\n");
    box.write("touched", "1\n");
    rmSync(join(box.cwd, "gone"));
    const before = contents(box.cwd);
    const { undo } = await runJob(box, [["git.stash", {}]]);
    expect(box.read("a")).toBe("1\n");
    await undo();
    expect(contents(box.cwd)).toEqual(before);
  });

  test("empty folders stay, since no stash can hold them", async () => {
    const box = await repository({ a: "1\n" });
    box.write("new/file", "1\n");
    for (const path of ["e/f", "new/inner"]) mkdirSync(join(box.cwd, path), { recursive: true, mode: 0o700 });
    const folders = () => [...workingFiles(box.cwd)].map(([path, { mode }]) => `${path} ${mode}`).sort();
    const before = folders();
    const { undo } = await runJob(box, [["git.stash", { include_untracked: true }]]);
    expect(folders()).toEqual(before.filter((line) => !line.startsWith("new/file")));
    await undo();
    expect(folders()).toEqual(before);
  });
});

describe("git.revert", () => {
  test("shows its changes, commits them, and is undone unless it was pushed", async () => {
    const box = await repository({ a: "1\n2\n3\n4\n5\n", other: "1\n" });
    box.commit({ a: "bad\n2\n3\n4\n5\n", "src/bad": "x\n" });
    box.commit({ a: "bad\n2\n3\n4\ngood\n" });
    box.write("other", "unrelated\n");
    const before = whole(box);
    const [{ changes, commits }] = (await preview(box, "git.revert", { ref: "HEAD~1" })).pending;
    expect(changes).toMatchObject([
      { path: "src/bad", change: "deleted" },
      { diff: expect.stringContaining("-bad\n+1") },
    ]);
    expect(commits).toEqual([expect.stringMatching(/^reverts \w+ a,src\/bad$/)]);
    await (await runJob(box, [["git.revert", { ref: "HEAD~1" }]], { folder: "." })).undo();
    expect(whole(box)).toEqual(before);

    const job = await runJob(box, [["git.revert", { ref: "HEAD~1" }]]);
    box.git("update-ref", "refs/remotes/origin/main", "HEAD");
    await expect(job.undo()).rejects.toThrow("has been pushed");
  });

  test("works from a folder whose every file it removes", async () => {
    const box = await repository({ a: "1\n" });
    box.commit({ "src/new": "1\n" });
    box.write("a", "mine\n");
    const steps = [
      ["git.restore", { paths: [".."] }],
      ["git.revert", { ref: "HEAD" }],
    ];
    const job = await runJob(box, steps, { folder: "src" });
    expect([job.output.files, box.read("a")]).toEqual([["new"], "1\n"]);
    await job.undo();
    expect([box.read("src/new"), box.read("a")]).toEqual(["1\n", "mine\n"]);
  });

  test("says so if git stops half way, and that is undone too", async () => {
    const box = await repository({ a: "1\n" });
    box.commit({ a: "2\n" });
    chmodSync(box.write(".git/hooks/prepare-commit-msg", "#!/bin/sh\nexit 1\n"), 0o755);
    const before = whole(box);
    const { job } = await box.behest.run("git.revert", { ref: "HEAD" }, { yes: true });
    expect(job.steps[0].error.suggestion).toMatch(/half way|was aborted/);
    await box.behest.execute((await box.behest.undo.plan(job.id)).plan.id, { yes: true });
    expect(whole(box)).toEqual(before);
  });

  test("its preview starts no merge driver or filter of the repository's", async () => {
    const box = await repository({ a: "1\n2\n3\n4\n5\n", ".gitattributes": "a merge=own filter=own\n" });
    box.commit({ a: "x\n2\n3\n4\n5\n" });
    box.commit({ a: "x\n2\n3\n4\ny\n" });
    for (const key of ["merge.own.driver", "filter.own.smudge", "filter.own.clean"])
      box.git("config", key, "touch ran");
    expect((await preview(box, "git.revert", { ref: "HEAD~1" })).pending[0].changes).toHaveLength(1);
    expect(box.exists("ran")).toBe(false);
  });
});

/** A repository whose remote has two commits that it has not fetched. */
async function behind() {
  const box = await repository({ a: "1\n", b: "1\n" });
  box.git("init", "-q", "--bare", "../remote.git");
  box.git("remote", "add", "origin", "../remote.git");
  box.commit({ a: "theirs\n" });
  box.commit({ "src/new": "new\n" });
  box.git("push", "-qu", "origin", "main");
  box.git("reset", "-q", "--hard", "HEAD~2");
  box.git("update-ref", "refs/remotes/origin/main", "HEAD");
  return box;
}

describe("git.fetch and git.pull", () => {
  test("a fetch tells what moved, and obeys the policy's hosts", async () => {
    const box = await behind();
    expect(await box.call("git.fetch")).toMatchObject([{ ref: "origin/main", to: expect.any(String) }]);
    expect(await box.call("git.fetch")).toEqual([]);
    box.git("remote", "add", "other", "http://127.0.0.1:1/x.git");
    await box.cli("config", "set", "policy.hosts", "[example.com]");
    const { job } = await (await box.open()).run("git.fetch", { remote: "other" }, { yes: true });
    expect(job.error.message).toContain("Policy does not allow the host");
  });

  test("a previewed pull fetches, then shows its commits and diffs, and is undone", async () => {
    const box = await behind();
    box.write("b", "unrelated\n");
    const before = workingFiles(box.cwd);
    const first = await preview(box, "git.pull");
    expect(first.pending[0]).toMatchObject({ use: "git.fetch", irreversible: expect.stringContaining("stays") });
    const { job: second } = await box.behest.jobs.approve(first.id);
    expect(second.pending[0]).toMatchObject({ summary: "Pull 2 commits from origin/main", changes: [{}, {}] });
    expect(second.pending[0].changes[0].diff).toContain("+theirs");
    const { job } = await box.behest.jobs.approve(first.id);
    expect(job.output).toEqual({ from: "origin/main", commits: 2, files: ["a", "src/new"] });
    expect(await box.call("git.pull")).toEqual({ from: "origin/main", commits: 0, files: [] });
    await box.behest.execute((await box.behest.undo.plan(job.id)).plan.id, { yes: true });
    expect(workingFiles(box.cwd)).toEqual(before);
    expect(box.git("status", "-sb")).toBe("## main...origin/main [behind 2]\n M b\n");
  });

  test("a stash, a merging pull and an unstash are undone together", async () => {
    const box = await behind();
    box.commit({ mine: "1\n" });
    box.write("b", "unfinished\n");
    const [files, head] = [workingFiles(box.cwd), box.git("rev-parse", "HEAD")];
    const job = await runJob(box, [
      ["git.stash", {}],
      ["git.pull", { merge: true }],
      ["git.unstash", {}],
    ]);
    expect([box.read("a"), box.read("b")]).toEqual(["theirs\n", "unfinished\n"]);
    await job.undo();
    expect([workingFiles(box.cwd), box.git("rev-parse", "HEAD"), box.git("stash", "list")]).toEqual([files, head, ""]);
  });
});

const edit = (path) => (box) => box.write(path, "mine\n");
const commit = (path) => (box) => box.commit({ [path]: "mine\n" });
const stage = (path) => (box) => [edit(path)(box), box.git("add", path)];
const ignore = (box) => box.write(".git/info/exclude", "src\n");
const stash = ({ git }) => git("stash", "-q");

test.each([
  ["git.pull", {}, "merged or rebased", [commit("b")]],
  ["git.pull", { merge: true }, "would conflict in a", [commit("a")]],
  ["git.pull", {}, "uncommitted work in a", [edit("a")]],
  ["git.pull", {}, "uncommitted work in src/new", [ignore, edit("src/new")]],
  ["git.pull", { branch: "nope" }, "no branch origin/nope", []],
  ["git.pull", {}, "follows no branch", [({ git }) => git("switch", "-qc", "side")]],
  ["git.revert", { ref: "HEAD~1" }, "would conflict in a", [commit("a"), (box) => box.commit({ a: "later\n" })]],
  ["git.revert", { ref: "HEAD" }, "staged changes to b", [commit("a"), edit("b"), ({ git }) => git("add", "b")]],
  ["git.unstash", {}, "would conflict in a", [edit("a"), stash, (box) => box.commit({ a: "later\n" })]],
  ["git.unstash", {}, "There is no stash@{0}", []],
  ["git.unstash", {}, "staged changes to b", [stage("a"), (box) => box.write("a", "more\n"), stash, stage("b")]],
  [
    "git.stash",
    {},
    "a merge is in progress",
    [edit("a"), (box) => box.write(".git/MERGE_HEAD", box.git("rev-parse", "HEAD"))],
  ],
])("%s with %j changes nothing, and says %s", async (use, args, message, preparations) => {
  const box = await behind();
  box.git("fetch", "-q");
  for (const prepare of preparations) prepare(box);
  const before = whole(box);
  await expect(box.call(use, args)).rejects.toThrow(message);
  expect(whole(box)).toEqual(before);
});
