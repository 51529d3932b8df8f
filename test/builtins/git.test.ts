import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { library } from "../support/library.ts";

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
