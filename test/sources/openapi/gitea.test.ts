import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../../src/home/programs.ts";
import { sandbox } from "../../support/sandbox.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A new Gitea on loopback, with the user `ann`. */
async function startGitea(box) {
  const port = await freePort();
  const config = box.write(
    "app.ini",
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
DEFAULT_PAGING_NUM = 2
[cron.update_checker]
ENABLED = false
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
`,
  );
  const gitea = (words, options) =>
    execa("gitea", ["--config", config, "--work-path", box.cwd, ...words.split(" ")], {
      env: { HOME: box.root },
      ...options,
    });
  await gitea("migrate");
  await gitea(
    "admin user create --username ann --random-password --email ann@example.com --must-change-password=false",
  );
  const { stdout } = await gitea("admin user generate-access-token --username ann --scopes all --raw");
  const server = gitea("web", { reject: false, stdio: "ignore" });
  onTestFinished(async () => void (server.kill("SIGKILL") && (await server)));
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${url}/api/v1/version`), { timeout: 60_000, interval: 200 });
  return { url, token: stdout.split("\n").at(-1) };
}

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

test.skipIf(!findProgram("gitea", process.env))(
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
