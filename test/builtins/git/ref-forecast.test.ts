import { expect, test } from "vitest";
import { repository } from "./support.ts";

/** A repository whose main is one commit ahead of its remote, with a branch `side` that is not. */
async function ahead() {
  const box = await repository({ a: "1\n" });
  box.git("init", "-q", "--bare", "../remote.git");
  box.git("remote", "add", "origin", "../remote.git");
  box.git("push", "-q", "origin", "main");
  box.git("branch", "side");
  box.commit({ two: "" });
  async function preview(...calls) {
    const steps = calls.map(([use, args], at) => ({ id: `s${at}`, use, with: args, after: at ? [`s${at - 1}`] : [] }));
    return (await box.behest.execute({ steps }, { preview: true })).job;
  }
  return { ...box, preview };
}

const commit = (box) => box.commit({ unseen: "" });
const leave = ({ git }) => git("switch", "-qc", "private");
const moveSide = ({ git }) => git("branch", "-f", "side", "main");

test.each([
  ["git.push", {}, ".git/HEAD", commit],
  ["git.push", {}, ".git/HEAD", leave],
  ["git.push", { branch: "side" }, ".git/refs/heads/side", moveSide],
  ["git.push", {}, ".git/config", ({ git }) => git("remote", "set-url", "origin", "../other.git")],
  ["git.tag", { tag: "v1" }, ".git/HEAD", commit],
  ["git.tag", { tag: "v1", ref: "side" }, ".git/refs/heads/side", moveSide],
  ["git.create-branch", { branch: "new" }, ".git/HEAD", commit],
  ["git.switch", { branch: "new", create: true }, ".git/HEAD", leave],
  ["git.switch", { branch: "side" }, ".git/refs/heads/side", moveSide],
])("%s with %j is not approved once %s has changed", async (use, args, path, meanwhile) => {
  const box = await ahead();
  const job = await box.preview([use, args]);
  meanwhile(box);
  const before = box.state();
  await expect(box.behest.jobs.approve(job.id)).rejects.toMatchObject({
    type: "validation_error",
    data: { changed: [path] },
  });
  expect(box.state()).toEqual(before);
});

test("a push names its branch and commits, with those that the job makes first", async () => {
  const { preview, write, git, behest } = await ahead();
  const two = git("log", "-1", "--format=%h %s").trim();
  write("a", "2\n");
  const job = await preview(
    ["git.switch", { branch: "topic", create: true }],
    ["git.commit", { message: "Three\n\nWhy.", all: true }],
    ["git.tag", { tag: "v1" }],
    ["git.push", {}],
    ["git.push", { branch: "main" }],
    ["git.push", { branch: "v1" }],
  );
  expect(job.pending.slice(3)).toMatchObject([
    { summary: "Push the branch topic to origin, with 2 commits", commits: ["(new) Three", two] },
    { summary: "Push the branch main to origin, with 1 commit", commits: [two] },
    { summary: "Push the tag v1 to origin, with 2 commits" },
  ]);
  expect((await behest.jobs.approve(job.id)).job.status).toBe("succeeded");
  expect(git("log", "--format=%s", "origin/topic")).toBe("Three\ntwo\na\n");
});

test("after a switch, a push is of that branch, and a write is not shown as certain", async () => {
  const { preview } = await ahead();
  const write = ["fs.write", { path: "a", content: "new\n", overwrite: true }];
  const { pending } = await preview(write, ["git.switch", { branch: "side" }], write, ["git.push", {}]);
  expect(pending.map(({ uncertain }) => Boolean(uncertain))).toEqual([false, false, true, false]);
  expect(pending[3]).toMatchObject({ summary: "Push the branch side to origin, with 0 commits", commits: [] });
});

test("a commit after a change to .gitignore says why it lists no files", async () => {
  const { preview } = await ahead();
  const { pending } = await preview(["git.ignore", { path: "junk" }], ["git.commit-all", { message: "m" }]);
  expect(pending.at(-1).uncertain).toBe(
    "Its files cannot be listed, because an earlier step changes what git ignores.",
  );
});
