import { appendFileSync, chmodSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { library } from "../support/library.ts";
import { isLinux, normalized, records, seeded, writeTree } from "../support/trees.ts";

const ODD = 'we ird\t"é"\n).txt';

async function repository() {
  const box = await library();
  box.git("init", "-q", "-b", "main");
  box.git("config", "user.name", "Ann");
  box.git("config", "user.email", "ann@example.com");
  return box;
}

test("an empty repository has no rows, and its first files show", async () => {
  const { call, write, git } = await repository();
  for (const id of ["log", "mine", "contributors", "branches", "tags", "status", "remotes"]) {
    expect(await call(`git.${id}`), id).toEqual([]);
  }
  expect(await call("git.branch")).toBe("main");
  expect(await call("git.diff")).toEqual({ files: [], patch: "" });
  write("a.txt", "one\n");
  git("add", ".");
  expect((await call("git.diff", { staged: true })).files).toEqual([{ path: "a.txt", added: 1, removed: 0 }]);
  expect((await call("workflow.repo-report")).uncommitted_files).toBe(1);
});

test("reads give rows, whatever the files are called", async () => {
  const { call, write, git } = await repository();
  write(ODD, "one\n\ttwo (2)\n");
  write("logo.bin", new Uint8Array([0, 1]));
  const { hash } = await call("git.commit-all", { message: "-first\n\nbody" });
  expect(await call("git.log")).toMatchObject([{ hash, author: "Ann", subject: "-first" }]);
  expect(await call("git.show")).toMatchObject({
    message: "-first\n\nbody",
    files: [
      { path: "logo.bin", added: null },
      { path: ODD, added: 2, removed: 0 },
    ],
    patch: expect.stringMatching(/^diff --git/),
  });
  expect(await call("git.blame", { path: ODD })).toMatchObject([
    { line: 1, author: "Ann", text: "one" },
    { line: 2, text: "\ttwo (2)" },
  ]);

  write(ODD, "one\n\n");
  write("-new", "");
  expect(await call("git.status")).toEqual([
    { path: ODD, status: "modified", staged: false, unstaged: true },
    { path: "-new", status: "untracked", staged: false, unstaged: false },
  ]);
  const { files, patch } = await call("git.diff");
  expect(files).toEqual([{ path: ODD, added: 1, removed: 1 }]);
  expect(patch).toBe(git("diff"));
  await call("git.add", { paths: ["-new"] });
  expect(await call("git.status", { only: "staged" })).toMatchObject([{ path: "-new", status: "added" }]);
});

test("the log filters by author, message and whole days", async () => {
  const { call, git, env } = await repository();
  for (const [author, date] of [
    ["Bo [bot]", "2026-03-01T00:30:00"],
    ["Ann", "2026-03-02T00:30:00"],
    ["Ann", "2026-03-03T00:30:00"],
  ]) {
    Object.assign(env, { GIT_COMMITTER_DATE: date });
    git(
      "commit",
      "--allow-empty",
      "-m",
      date,
      "--author",
      `${author} <${author.slice(0, 3).toLowerCase()}@example.com>`,
    );
  }
  expect(await call("git.log", { author: "[BOT]" })).toHaveLength(1);
  expect(await call("git.log", { search: "03-02" })).toHaveLength(1);
  expect(await call("git.log", { since: "2026-03-02" })).toHaveLength(2);
  expect(await call("git.mine", { limit: 5 })).toHaveLength(2);
  expect(await call("git.contributors", { limit: 1 })).toEqual([{ author: "Ann", commits: 2 }]);
  expect(await call("git.show")).toMatchObject({ files: [], patch: "" });
  expect((await call("workflow.standup", { since: "2026-03-03" })).done).toHaveLength(1);
  await expect(call("git.log", { since: "whenever" })).rejects.toThrow(/since/);
  await expect(call("git.log", { ref: "mian" })).rejects.toThrow(/mian/);
});

test("branches, tags and pushes work, and no name becomes an option or forces", async () => {
  const { call, git, root, exists } = await repository();
  git("commit", "--allow-empty", "-m", "first");
  git("init", "-q", "--bare", `${root}/remote`);
  git("remote", "add", "origin", `${root}/remote`);
  git("remote", "add", "hub", "https://ann:token@example.com/a.git");
  await call("git.create-branch", { branch: "fix" });
  await call("git.switch", { branch: "fix" });
  await call("git.tag", { tag: "v1" });
  expect(await call("git.push")).toEqual([{ ref: "refs/heads/fix", result: "[new branch]" }]);
  expect(await call("git.branches")).toMatchObject([{ name: "fix", current: true }, { current: false }]);
  expect(await call("git.tags")).toMatchObject([{ name: "v1" }]);
  expect((await call("git.remotes"))[0]).toEqual({ name: "hub", url: "https://example.com/a.git" });

  for (const id of ["git.log", "git.diff", "git.show"]) {
    await expect(call(id, { ref: "--output=out" })).rejects.toThrow(/option/);
  }
  await expect(call("git.create-branch", { branch: "-D" })).rejects.toThrow(/option/);
  for (const branch of ["+main", ":main"]) await expect(call("git.push", { branch })).rejects.toThrow(/branch/);
  expect(exists("out")).toBe(false);
});

test("reads start no diff, text-conversion or monitor program that the repository names", async () => {
  const { call, write, git, exists, cwd } = await repository();
  write("a.txt", "one\n");
  write(".gitattributes", "*.txt diff=spy\n");
  await call("git.commit-all", { message: "first" });
  const spy = write("../spy.sh", `#!/bin/sh\ntouch ${cwd}/ran\n`);
  chmodSync(spy, 0o755);
  for (const key of ["diff.external", "diff.spy.textconv", "core.fsmonitor", "core.pager"]) git("config", key, spy);
  write("a.txt", "two\n");
  for (const id of ["git.status", "git.diff", "git.show", "git.log", "fs.find"]) await call(id);
  await call("git.blame", { path: "a.txt" });
  expect(exists("ran")).toBe(false);
});

test("a rename is one row, and paths from a subfolder suit the next step", async () => {
  const { call, write, git, behest, cwd } = await repository();
  write("src/old.txt", "kept\n");
  write("top.txt", "one\n");
  await call("git.commit-all", { message: "first" });
  git("mv", "src/old.txt", "src/new.txt");
  write("top.txt", "two\n");
  write("src/~extra", "");
  const inSource = behest.as({ cwd: join(cwd, "src") });
  const run = async (id, args = {}) => (await inSource.run(id, args, { yes: true })).job.output;

  const rows = await run("git.status");
  expect(rows).toEqual([
    { path: "new.txt", from: "old.txt", status: "renamed", staged: true, unstaged: false },
    { path: "../top.txt", status: "modified", staged: false, unstaged: true },
    { path: "./~extra", status: "untracked", staged: false, unstaged: false },
  ]);
  expect((await run("git.status", { from_root: true }))[1].path).toBe("top.txt");
  await run("git.add", { paths: rows.map(({ path }) => path) });
  expect(await run("git.status", { only: "staged" })).toHaveLength(3);
  const files = [
    { path: "new.txt", from: "old.txt", added: 0, removed: 0 },
    { path: "./~extra", added: 0, removed: 0 },
    { path: "../top.txt", added: 1, removed: 1 },
  ];
  expect((await run("git.diff")).files).toEqual(files);
  git("commit", "-m", "second");
  expect((await run("git.show")).files).toEqual(files);
});

test.skipIf(!isLinux).each([1, 2])("status and diff agree with git on a generated tree (seed %i)", async (seed) => {
  const { call, git, cwd } = await repository();
  const random = seeded(seed);
  const paths = writeTree(cwd, random, { count: 40 });
  await call("git.commit-all", { message: "first" });
  const changes = [
    (path) => appendFileSync(join(cwd, path), "more\n"),
    (path) => rmSync(join(cwd, path)),
    (path) => git("--literal-pathspecs", "mv", "--", path, `${path}.moved`),
    () => {},
  ];
  for (const path of paths) random.pick(changes)(path);
  const named = (...args) => normalized(records(git("diff", "-z", "--name-only", ...args)));
  const pathsOf = (rows) => normalized(rows.map(({ path }) => path));
  expect(pathsOf(await call("git.status", { only: "staged" }))).toEqual(named("--cached"));
  expect(pathsOf(await call("git.status", { only: "unstaged" }))).toEqual(named());
  const { files, patch } = await call("git.diff");
  expect(pathsOf(files)).toEqual(named("HEAD"));
  expect(patch).toBe(git("diff", "HEAD"));
});

test("a merge is shown against its first parent", async () => {
  const { call, write, git } = await repository();
  git("commit", "--allow-empty", "-m", "first");
  git("switch", "-qc", "side");
  write("side.txt", Buffer.from("René paid\n", "latin1"));
  await call("git.commit-all", { message: "side" });
  git("switch", "-q", "main");
  write("main.txt", "");
  await call("git.commit-all", { message: "main" });
  git("merge", "side", "-m", "merge");
  const patch = expect.stringContaining("+René paid");
  expect(await call("git.show")).toMatchObject({ message: "merge", files: [{ path: "side.txt" }], patch });
});

test.each(["clean", "process"])("reads start no %s filter or hook of a repository or its submodule", async (kind) => {
  const { call, behest, write, git, exists, cwd } = await repository();
  git("init", "-q", "sub");
  for (const folder of ["sub", "."]) {
    write(`${folder}/.gitattributes`, `*.txt filter=spy${folder}\n`);
    for (const name of ["same.txt", "changed.txt"]) write(`${folder}/${name}`, "one\n");
    git("-C", folder, "add", "--no-warn-embedded-repo", ".");
    git("-C", folder, "commit", "-m", "first");
  }
  const spy = `touch ${cwd}/../ran`;
  for (const folder of ["sub", "."]) {
    git("-C", folder, "config", `filter.spy${folder}.${kind}`, spy);
    git("-C", folder, "config", `filter.spy${folder}.required`, "true");
    chmodSync(write(`${folder}/.git/hooks/post-index-change`, `#!/bin/sh\n${spy}\n`), 0o755);
    write(`${folder}/changed.txt`, "two\n");
    utimesSync(join(cwd, folder, "same.txt"), 1, 1);
  }
  const { job } = await behest.run("git.status");
  expect(job.output.map(({ path }) => path)).toEqual(["changed.txt", "sub"]);
  expect(JSON.stringify(job.notices)).toMatch(/filters.*changed\.txt, sub/);
  expect((await call("git.diff")).patch).toContain("+two");
  expect(await call("git.blame", { path: "changed.txt" })).toMatchObject([{ text: "two" }]);
  expect(exists("../ran")).toBe(false);
});

test("a filter of the user's own settings still runs", async () => {
  const { call, write, git, cwd } = await repository();
  git("config", "--global", "filter.upper.clean", "tr a-z A-Z");
  write(".gitattributes", "*.txt filter=upper\n");
  write("a.txt", "one\n");
  await call("git.commit-all", { message: "first" });
  utimesSync(join(cwd, "a.txt"), 1, 1);
  expect(await call("git.status")).toEqual([]);
});

test("a read of a partial clone starts no program to fetch what it lacks", async () => {
  const { call, write, git, exists, cwd } = await repository();
  write("a.txt", "one\n");
  await call("git.commit-all", { message: "first" });
  const blob = git("rev-parse", "HEAD:a.txt").trim();
  rmSync(join(cwd, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  git("remote", "add", "origin", cwd);
  git("config", "remote.origin.promisor", "true");
  git("config", "remote.origin.uploadpack", `touch ${cwd}/../ran; false`);
  await expect(call("git.show")).rejects.toThrow(/partial clone/);
  expect(exists("../ran")).toBe(false);
});

test("a remote's credentials reach neither the result nor the home", async () => {
  const { call, git, home } = await repository();
  const urls = [
    "https://madeup1@a.test/x",
    "https://u:madeup2@a.test/x?k=madeup3",
    "ssh://git:madeup4@a.test/x",
    "git@a.test:x",
  ];
  for (const [index, url] of urls.entries()) git("remote", "add", `r${index}`, url);
  const shown = (await call("git.remotes")).map(({ url }) => url);
  expect(shown).toEqual(["https://a.test/x", "https://a.test/x", "ssh://git@a.test/x", "git@a.test:x"]);
  for (const name of readdirSync(home).filter((file) => file.startsWith("behest.db"))) {
    expect(readFileSync(join(home, name)).includes("madeup"), name).toBe(false);
  }
});

test("a submodule that leads back to its repository is looked into once", async () => {
  const { call, git, write } = await repository();
  git("commit", "--allow-empty", "-m", "first");
  git("update-index", "--add", "--cacheinfo", `160000,${git("rev-parse", "HEAD").trim()},broken`);
  write("broken/.git/stray", "");
  expect((await call("git.diff", { staged: true })).files).toMatchObject([{ path: "broken" }]);
});
