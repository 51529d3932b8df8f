import { expect, test } from "vitest";
import { AGENT, filesHolding } from "../support/leaks.ts";
import { sandbox } from "../support/sandbox.ts";

const SECRET = "made-up-secret-9921";
const IN_DOTENV = "made-up-dotenv-3307";

/** An agent that may write, in a project whose ordinary files repeat two secrets. */
async function agentInProject() {
  const box = sandbox({ SHOP_TOKEN: SECRET });
  box.writeHome("config.yaml", { policy: { rules: [{ action: "allow" }] } });
  box.write(".env", `DB_PASSWORD=${IN_DOTENV}\n`);
  box.write("app.log", `${SECRET} ${IN_DOTENV}`);
  box.write("large.log", `${SECRET} ${IN_DOTENV}`.padEnd(1_200_000));
  const person = await box.open();
  return { ...box, person, agent: person.as(AGENT) };
}

const reading = (path, ...more) => ({ steps: [{ id: "log", use: "fs.read", with: { path } }, ...more] });

test.each(["app.log", "large.log"])("an agent's expressions cannot respell the secrets in %s", async (path) => {
  const { agent } = await agentInProject();
  const value = {
    upper: "${{ steps.log.output.trim().toUpperCase() }}",
    sliced: "${{ steps.log.output.slice(0, 7) }}",
    compared: "${{ steps.log.output.includes('made-up') }}",
  };
  const { job } = await agent.execute(reading(path, { id: "respelled", value }));
  expect(job.output).toEqual({ upper: "‹SECRET SHOP_TOKEN› ‹SECRET DB_PASSWORD›", sliced: "‹secret", compared: false });
});

test("a later step cannot test a secret for an agent", async () => {
  const { agent } = await agentInProject();
  const filter = { id: "guess", use: "text.filter", with: { text: "${{ steps.log.output }}", pattern: "made-up" } };
  expect((await agent.execute(reading("app.log", filter))).job.output).toEqual([]);
});

test.each(["app.log", "large.log"])(
  "neither the secrets of %s nor their marks are written for an agent",
  async (path) => {
    const { agent, person, exists, read } = await agentInProject();
    const plan = reading(path, {
      id: "save",
      use: "fs.write",
      with: { path: "copy.log", content: "${{ steps.log.output }}" },
    });
    expect((await agent.execute(plan)).job.error).toMatchObject({ type: "denied" });
    expect(exists("copy.log")).toBe(false);
    await person.execute(plan);
    expect(read("copy.log")).toBe(read(path));
  },
);

test("git's patches give an agent no value of a committed .env, old or new", async () => {
  const { agent, git, write, home } = await agentInProject();
  write("deploy/prod.env", "FIRST=made-up-old-value\nSECOND=made-up-kept-value\n");
  git("init", "-q");
  git("add", "deploy");
  git("commit", "-qm", "Deploy");
  write("deploy/prod.env", "FIRST=made-up-new-value\nSECOND=made-up-kept-value\n");
  for (const id of ["git.diff", "git.show"]) {
    const { job } = await agent.run(id);
    expect(job.output.patch).toContain("FIRST=‹secret FIRST›");
    expect(JSON.stringify([job, await agent.jobs.logs(job.id)])).not.toContain("made-up");
  }
  expect(filesHolding(home, "made-up")).toEqual([]);
});

test("an agent cannot hide a step from the policy or a reviewer by calling it a password", async () => {
  const box = sandbox();
  box.writeHome("config.yaml", { policy: { rules: [{ match: "fs.delete", action: "deny" }] } });
  const agent = (await box.open()).as(AGENT);
  const password = (text) => ({ type: "string", format: "password", default: text });
  const { plan, verdict } = await agent.plan({
    inputs: { a: password("fs.delete"), b: password("destructive"), c: password("precious-7") },
    steps: [{ id: "remove", use: "fs.delete", with: { path: "precious-7" } }],
  });
  expect(verdict.action).toBe("deny");
  expect(plan.steps[0]).toMatchObject({ effect: "destructive", action: expect.stringContaining("precious-7") });
});
