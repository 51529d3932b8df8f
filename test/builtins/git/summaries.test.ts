import { expect, test } from "vitest";
import { library } from "../../support/library.ts";

const LATER = "${{ steps.branch.output ?? 'main' }}";

test.each([
  ["git.add", { paths: ["."] }, "Stage every change under the working folder"],
  ["git.add", { paths: [..."abcdefg"] }, "Stage a, b, c, d, e and 2 more"],
  ["git.add", { paths: "${{ [steps.branch.output ?? 'a'] }}" }, undefined],
  ["git.commit", { message: "Fix it\n\nWhy." }, 'Commit what is staged, as "Fix it"'],
  ["git.commit", { message: "x", all: true }, 'Commit what is staged and every change to a tracked file, as "x"'],
  ["git.create-branch", { branch: "fix", from: "v1" }, "Create the branch fix at v1, without switching to it"],
  ["git.switch", { branch: "fix", create: true }, "Create and switch to the branch fix"],
  ["git.switch", { branch: "fix", create: "${{ !steps.branch.output }}" }, undefined],
  ["git.tag", { name: LATER }, "Tag the current commit as ‹steps.branch.output ?? 'main'›"],
  ["git.push", {}, "Push the current branch to origin"],
  ["git.log", { limit: 3, author: "Ann" }, "List the last 3 commits by Ann"],
])("%s %j is said in plain words, unless they could be wrong", async (use, args, summary) => {
  const { cli, write } = await library();
  const steps = [
    { id: "branch", use: "git.branch" },
    { id: "call", use, with: args },
  ];
  const { data } = await cli("plan", write("plan.yaml", { steps }));
  expect(data.plan.steps[1].summary).toBe(summary);
});

test("git.tag takes its name as `tag` or as `name`, and only one of them", async () => {
  const { call, git } = await library();
  git("init", "-q");
  git("commit", "--allow-empty", "-m", "first");
  expect(await call("git.tag", { name: "v1" })).toEqual({ tag: "v1" });
  expect(await call("git.tag", { tag: "v2", name: null })).toEqual({ tag: "v2" });
  await expect(call("git.tag", { tag: "v3", name: "v4" })).rejects.toThrow(/another name for `tag`/);
  await expect(call("git.tag", {})).rejects.toThrow(/tag: is required/);
  await expect(call("git.tag", { name: "two words" })).rejects.toThrow(/name: /);
  expect(git("tag")).toBe("v1\nv2\n");
});
