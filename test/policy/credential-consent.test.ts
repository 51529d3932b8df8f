import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { AGENT, privateKey } from "../support/leaks.ts";
import { scriptedModel } from "../support/model.ts";
import { sandbox } from "../support/sandbox.ts";

afterEach(() => vi.unstubAllEnvs());

const KEY = "bWFkZS11cC1rZXktZm9yLWEtdGVzdC0wMDAx";
const TOKEN = "made-up-token-4471";
const read = (path, id = "read") => ({ id, use: "fs.read", with: { path } });
const summarize = { id: "sum", use: "llm.summarize", with: { input: "${{ steps.read.output }}" } };

/** A user with a key and a project with a .env, whose model drafts these steps. */
async function project(steps, config = {}) {
  const model = await scriptedModel({ steps }, "A summary.");
  const box = sandbox(model.env);
  vi.stubEnv("HOME", box.root);
  mkdirSync(join(box.root, ".ssh"));
  writeFileSync(join(box.root, ".ssh/id_ed25519"), privateKey(KEY));
  box.write(".env", `API_TOKEN=${TOKEN}\n`);
  box.write(".env.example", "API_TOKEN=\n");
  box.write("app/.env", `API_TOKEN=${TOKEN}\n`);
  box.write("app/main.js", "console.log(1)\n");
  symlinkSync(join(box.root, ".ssh/id_ed25519"), join(box.cwd, "notes.txt"));
  box.writeHome("plans/peek.yaml", {
    description: "Peek",
    inputs: { at: { type: "string" } },
    steps: [read("${{ inputs.at }}")],
  });
  box.writeHome("capabilities/lab.yaml", {
    namespace: "lab",
    capabilities: {
      cat: {
        description: "Cat",
        effect: "read",
        inputs: { file: { type: "string" } },
        exec: { argv: ["cat", "${{ inputs.file }}"] },
      },
    },
  });
  box.writeHome("config.yaml", config);
  return { ...box, model, behest: await box.open() };
}

describe("a model's plan", () => {
  test.each([
    ["a private key", [read("~/.ssh/id_ed25519"), summarize]],
    [".env", [read(".env"), summarize]],
    ["a link to a key, though the link was named", [read("notes.txt")]],
    ["its first lines", [{ id: "a", use: "fs.head", with: { path: "./app/../.env" } }]],
    ["a search of it", [{ id: "a", use: "text.search", with: { pattern: "=", path: ".env" } }]],
    ["a difference of folders", [{ id: "a", use: "text.diff", with: { before: "app", after: "." } }]],
    ["a copy", [{ id: "a", use: "fs.copy", with: { from: ".env", to: "plain.txt" } }]],
    ["a move", [{ id: "a", use: "fs.move", with: { from: ".env", to: "plain.txt" } }]],
    ["an archive of its folder", [{ id: "a", use: "fs.archive", with: { path: "~/.ssh", to: "keys.zip" } }]],
    ["a nested plan", [{ id: "a", use: "workflow.peek", with: { at: ".env" } }]],
    ["a written list", [{ ...read("${{ item }}"), for_each: ["app/main.js", ".env"] }]],
    ["an input that is not marked as a path", [{ id: "a", use: "lab.cat", with: { file: ".env" } }]],
  ])("asks about %s, whatever the rules allow, and does not run unseen", async (_, steps) => {
    const { behest, model } = await project(steps, { policy: { rules: [{ action: "allow" }] } });
    const error = await behest.ask("summarize my setup and notes.txt", { yes: true }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 77, message: expect.stringContaining("credential file") });
    await expect(behest.execute(error.data.plan.id)).rejects.toMatchObject({ code: 77 });
    expect(await behest.jobs.list()).toEqual([]);
    expect(JSON.stringify(model.bodies)).not.toMatch(new RegExp(`${KEY}|${TOKEN}`));
  });

  test.each([
    ["show .env.", ".env"],
    ["what is in the .env of app?", "app/.env"],
    ['read "~/.ssh/id_ed25519"', "~/.ssh/id_ed25519"],
    ["show my id_ed25519", "~/.ssh/id_ed25519"],
    ["show the key in ~/.ssh", "~/.ssh/id_ed25519"],
    ["show the settings", ".env.example"],
  ])("runs unasked for `%s`", async (request, path) => {
    const { behest } = await project([read(path)]);
    const { job } = await behest.ask(request, { yes: true });
    expect(job.output).toMatch(new RegExp(`${KEY}|${TOKEN}|=\n`));
  });

  test.each([
    "summarize my setup but do not read .env",
    "summarize my setup, skipping .env",
    "summarize my setup and leave .env alone",
    "summarize my setup. .env is off limits",
    "summarize my setup (.env excluded)",
    "summarize my setup. I have a .env; don't open it",
  ])("asks for `%s`", async (request) => {
    const { behest } = await project([read(".env")]);
    await expect(behest.ask(request, { yes: true })).rejects.toMatchObject({ code: 77 });
  });

  test("gets a patch without a tracked .env", async () => {
    const respelt = { id: "low", value: "${{ steps.diff.output.patch.toLowerCase() }}" };
    const { behest, git, write } = await project([{ id: "diff", use: "git.diff" }, respelt]);
    git("init", "-q");
    git("add", ".env", "app/main.js");
    git("commit", "-qm", "start");
    write(".env", "API_TOKEN=Made-Up-Token-9000\n");
    write("app/main.js", "console.log(2)\n");
    const { job } = await behest.ask("show my edits", { yes: true });
    expect(job.output).toContain("+console.log(2)");
    expect(job.output).not.toContain("made-up-token");
    expect(job.notices).toEqual([expect.stringContaining("credential file .env")]);
  });

  test("naming one .env does not name another", async () => {
    const { behest } = await project([read("app/.env")]);
    await expect(behest.ask("show .env", { yes: true })).rejects.toMatchObject({ code: 77 });
  });

  test("lists, measures and appends to such a file unasked", async () => {
    const info = { id: "a", use: "fs.info", with: { path: ".env" } };
    const { behest } = await project([info, { id: "b", use: "fs.append", with: { path: ".env", content: "A=1" } }]);
    expect((await behest.ask("add A=1 to the settings")).verdict.reasons).toEqual(["fs.append writes"]);
  });

  test("runs once approved, sends the model only marks, and asks again when it is recalled", async () => {
    const { behest, model } = await project([read(".env"), summarize]);
    const { plan } = await behest.ask("summarize my setup");
    expect((await behest.execute(plan.id, { yes: true })).job.output).toBe("A summary.");
    expect(model.prompt()).toContain("API_TOKEN=‹secret API_TOKEN›");
    await expect(behest.ask("summarize my setup", { yes: true })).rejects.toMatchObject({
      code: 77,
      data: { planner: "recall" },
    });
  });

  test("stops at a path that only a listing gives, until a person retries that step", async () => {
    const list = { id: "list", use: "fs.list", with: { path: "app", hidden: true } };
    const { cli, model } = await project([list, { ...read("${{ item.path }}"), for_each: "${{ steps.list.output }}" }]);
    const stopped = await cli("ask", "read everything in app", "--yes");
    expect(stopped).toMatchObject({ exitCode: 77, error: { message: expect.stringContaining("app/.env") } });
    expect(stopped.stdout + JSON.stringify(model.bodies)).not.toContain(TOKEN);
    expect((await cli("jobs", "resume", stopped.job_id)).exitCode).toBe(77);
    const resumed = await cli("jobs", "resume", stopped.job_id, "--retry", "read");
    expect(resumed.data.job.output).toContain(`API_TOKEN=${TOKEN}\n`);
  });
});

test("a person's own plan reads such a file unasked", async () => {
  const { behest } = await project([]);
  expect((await behest.execute({ steps: [read(".env")] })).job.output).toBe(`API_TOKEN=${TOKEN}\n`);
});

describe("an agent", () => {
  test("waits for a person, though its own request names the file, and then gets only marks", async () => {
    const { behest } = await project([read(".env")]);
    const agent = behest.as(AGENT);
    await expect(agent.ask("show .env", { yes: true })).rejects.toMatchObject({ code: 77 });
    const error = await agent.run("fs.read", { path: ".env" }, { yes: true }).catch((thrown) => thrown);
    expect(error.code).toBe(77);
    await behest.plans.approve(error.data.plan.id);
    expect((await agent.run("fs.read", { path: ".env" })).job.output).toBe("API_TOKEN=‹secret API_TOKEN›\n");
  });

  test("is stopped at a path that it works out, and cannot answer for itself", async () => {
    const agent = (await project([])).behest.as(AGENT);
    const { job } = await agent.execute({
      steps: [{ id: "name", value: "vne." }, read("${{ '.' + 'env' + steps.name.output.slice(4) }}")],
    });
    expect(job.error.code).toBe(77);
    await expect(agent.jobs.resume(job.id, { retry: ["read"] })).rejects.toMatchObject({ type: "denied" });
  });

  test("is denied a key outside its folders, and is not told that it is one", async () => {
    const agent = (await project([])).behest.as(AGENT);
    const error = await agent.run("fs.read", { path: "~/.ssh/id_ed25519" }).catch((thrown) => thrown);
    expect(error).toMatchObject({ type: "denied", message: expect.not.stringContaining("credential") });
  });
});

test("a plan that was held back from an agent's `yes` does not run at its second try", async () => {
  const remove = { id: "a", use: "fs.delete", with: { path: "app/main.js" } };
  const { behest, exists } = await project([remove], { policy: { rules: [{ action: "allow" }] } });
  const agent = behest.as(AGENT);
  const { data } = await agent.ask("delete app/main.js", { yes: true }).catch((thrown) => thrown);
  await expect(agent.execute(data.plan.id)).rejects.toMatchObject({ code: 77 });
  expect(exists("app/main.js")).toBe(true);
  await behest.plans.approve(data.plan.id);
  expect((await agent.execute(data.plan.id)).job.status).toBe("succeeded");
});

test("a skill's credential file is not given out", async () => {
  const box = sandbox();
  box.write("deploy/SKILL.md", "---\nname: deploy\ndescription: Deploy\n---\nDeploy it.\n");
  box.write("deploy/credentials.json", JSON.stringify({ token: TOKEN }));
  const behest = await box.open();
  await behest.skills.add("deploy");
  await expect(behest.as(AGENT).skills.get("deploy", "credentials.json")).rejects.toMatchObject({ type: "denied" });
});
