import { expect, test } from "vitest";
import { hasGitea, startGitea } from "../../support/gitea.ts";
import { sandbox } from "../../support/sandbox.ts";

const inRepository = { owner: "${{ steps.repo.output.owner.login }}", repo: "${{ steps.repo.output.name }}" };

const plan = {
  inputs: { titles: { type: "array", items: { type: "string" } } },
  steps: [
    { id: "repo", use: "gitea.createCurrentUserRepo", with: { name: "demo", private: true } },
    { id: "label", use: "gitea.issueCreateLabel", with: { ...inRepository, name: "bug", color: "#ee0701" } },
    {
      id: "opened",
      use: "gitea.issueCreateIssue",
      for_each: "${{ inputs.titles }}",
      with: { ...inRepository, title: "${{ item }}" },
    },
    { id: "all", use: "gitea.issueListIssues", needs: ["opened"], with: inRepository },
    {
      id: "labelled",
      use: "gitea.issueAddLabel",
      for_each: "${{ steps.all.output.filter(issue => issue.title.includes('crash')) }}",
      with: { ...inRepository, index: "${{ item.number }}", labels: ["${{ steps.label.output.id }}"] },
    },
  ],
};

test.skipIf(!hasGitea)(
  "drives a real Gitea through its own document",
  async () => {
    const box = sandbox();
    const { url, token } = await startGitea(box);
    box.writeHome(".env", `GITEA_TOKEN=${token}\n`);
    const behest = await box.open();
    const report = await behest.sources.add({
      name: "gitea",
      kind: "openapi",
      location: `${url}/swagger.v1.json`,
      options: { max_pages: 10 },
    });
    expect(report.skipped).toEqual([]);
    expect(report.added).toBeGreaterThan(400);

    const titles = ["crash on start", "typo", "slow search", "crash on save", "dark mode"];
    const { job } = await behest.execute(plan, { inputs: { titles }, yes: true, concurrency: 1 });
    expect(job.error).toBeUndefined();
    expect(JSON.stringify(job)).not.toContain(token);
    const reply = await fetch(`${url}/api/v1/repos/ann/demo/issues?labels=bug&limit=9`, {
      headers: { authorization: `token ${token}` },
    });
    expect((await reply.json()).map(({ title }) => title).sort()).toEqual(["crash on save", "crash on start"]);

    const demo = { owner: "ann", repo: "demo" };
    const run = async (id, args) => (await behest.run(`gitea.${id}`, { ...demo, ...args }, { yes: true })).job;
    const upload = await run("issueCreateIssueAttachment", {
      index: 1,
      attachment: "hello",
      attachment_filename: "log.txt",
    });
    expect(upload.output).toMatchObject({ name: "log.txt", size: 5 });
    expect(await run("repoDelete")).toMatchObject({ status: "succeeded", output: null });
  },
  120_000,
);
