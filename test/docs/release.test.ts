// The release recipe of docs/guides/recipes.md, from a fresh clone into an empty home, against a real Gitea.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hasGitea, startGitea } from "../support/gitea.ts";
import { statusesOf, until } from "../support/lab.ts";
import { loopback, sandbox } from "../support/sandbox.ts";

const page = readFileSync(new URL("../../docs/guides/recipes.md", import.meta.url), "utf8");
const recipe = page.slice(page.indexOf("## Release, with an approval")).split("\n## ")[0];
const files = [...recipe.matchAll(/^```yaml\n# (\S+)\n(.*?)^```/gms)];

/** A repository on a new Gitea that holds the recipe, with its addresses and its times made fit for a test. */
async function publish(healthUrl) {
  const { url, token } = await startGitea(sandbox());
  const headers = { authorization: `token ${token}`, "content-type": "application/json" };
  const api = async (path, options) => (await fetch(`${url}/api/v1/${path}`, { headers, ...options })).json();
  await api("user/repos", { method: "POST", body: JSON.stringify({ name: "shop" }) });

  const author = sandbox();
  for (const [, path, text] of files) {
    const local = text.replace("https://git.example.com", url).replace("https://shop.example.com", healthUrl);
    author.write(path, local.replace("every: 5s, within: 10m", "every: 500ms, within: 3s"));
  }
  author.write("package.json", JSON.stringify({ scripts: { test: "echo checked" } }));
  const remote = `${url.replace("://", `://ann:${token}@`)}/ann/shop.git`;
  author.git("init", "--quiet", "--initial-branch", "main");
  author.git("add", ".");
  author.git("commit", "--quiet", "-m", "Add the release");
  author.git("push", "--quiet", remote, "main");
  return { remote, token, api };
}

test.skipIf(!hasGitea)("a colleague clones the repository, and releases", { timeout: 300_000 }, async () => {
  let deployed = "v0";
  const service = await loopback(() => ({ version: deployed }));
  const { remote, token, api } = await publish(service.url);
  const box = sandbox();
  box.git("clone", "--quiet", remote, ".");
  expect((await box.cli("workflow", "release", "--version", "v1", "--yes")).stdout).toContain("behest trust");
  expect((await box.cli("trust", "--yes")).stdout).toContain("GITEA_TOKEN");
  box.writeHome(".env", `GITEA_TOKEN=${token}\n`);

  const behest = await box.open();
  const tags = () => [box.git("tag").match(/v\d/g), box.git("ls-remote", "--quiet", "--tags").match(/v\d$/gm)];
  const newestIssue = async () => (await api("repos/ann/shop/issues"))[0];
  async function begin(version) {
    const { exitCode, data } = await box.cli("workflow", "release", "--version", version, "--yes");
    expect([exitCode, data.job.questions[0].text]).toEqual([77, `The checks passed. Release ${version}?`]);
    expect(data.job.pending.map(({ use }) => use)).toEqual(["git.tag", "git.push", "http.get"]);
    return data.job.id;
  }

  // A success.
  const first = await begin("v1");
  expect(tags()).toEqual([null, null]);
  deployed = "v1";
  expect((await box.cli("jobs", "approve", first)).exitCode).toBe(0);
  expect([tags(), await newestIssue()]).toEqual([[["v1"], ["v1"]], undefined]);

  // A rejection.
  const rejected = await box.cli("jobs", "reject", await begin("v2"), "--reason", "not on a Friday");
  expect([rejected.exitCode, rejected.data.job.status, tags()]).toEqual([0, "failed", [["v1"], ["v1"]]]);
  expect(await newestIssue()).toMatchObject({ title: "v2 was not released", body: expect.stringContaining("Friday") });

  // A service that never becomes healthy.
  const failed = await box.cli("jobs", "approve", await begin("v3"));
  expect([failed.error.message, tags()]).toEqual([expect.stringMatching(/not true within 3s\.$/), [["v1"], ["v1"]]]);
  expect(await newestIssue()).toMatchObject({
    title: "v3 was not released",
    body: expect.stringContaining("has succeeded"),
  });

  // A kill -9 while it waits for the service.
  const killed = await begin("v4");
  const runner = box.start(["jobs", "approve", killed]);
  await until(async () =>
    (await behest.jobs.logs(killed)).some(({ wakes_at, type }) => type === "step.waiting" && wakes_at),
  );
  runner.kill("SIGKILL");
  await runner;
  expect((await behest.jobs.summary(killed)).status).toBe("interrupted");
  deployed = "v4";
  const { job } = (await box.cli("jobs", "resume", killed)).data;
  const steps = job.steps[0].children;
  expect(statusesOf({ steps })).toMatchObject({
    "call/go": "succeeded",
    "call/healthy": "succeeded",
    "call/back": "skipped",
  });
  expect(steps.find(({ id }) => id === "call/push").attempts).toHaveLength(1);
  expect([tags()[1], (await newestIssue()).title]).toEqual([["v1", "v4"], "v3 was not released"]);
  await behest.jobs.verify();
});
