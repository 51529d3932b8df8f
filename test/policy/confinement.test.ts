import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const actor = { name: "bot", agent: true };
const denied = { type: "denied" };

test("git shows an agent no file outside its folders", async () => {
  const box = sandbox();
  const outside = box.writeHome(".env", "NAME=value");
  const agent = await box.open({ actor });
  await expect(agent.run("git.diff", { ref: outside, other: "/dev/null" })).rejects.toMatchObject(denied);

  box.git("init", "-q");
  box.write("top.txt", "above the agent's folder");
  box.git("add", ".");
  box.git("commit", "-m", "Begin");
  expect((await agent.run("git.show")).job.status).toBe("succeeded");
  mkdirSync(join(box.cwd, "inner"));
  const below = await box.open({ actor, cwd: join(box.cwd, "inner") });
  await expect(below.run("git.show")).rejects.toMatchObject(denied);
});

test("an agent that may write files cannot write a repository's settings, which name programs", async () => {
  const box = sandbox();
  box.writeHome("config.yaml", { policy: { paths: [box.cwd], rules: [{ match: "fs.*", action: "allow" }] } });
  box.git("init", "-q");
  const agent = await box.open({ actor });
  for (const path of [".git/config", "inner/.GIT", ".git/hooks/pre-commit"])
    await expect(agent.run("fs.append", { path, content: "x" })).rejects.toMatchObject(denied);

  await agent.run("fs.write", { path: "inner/HEAD", content: "ref: refs/heads/main" });
  await expect(agent.as({ cwd: join(box.cwd, "inner") }).run("git.status")).rejects.toMatchObject(denied);
});

test("an echoed guess at a secret's next character is masked whether it is right or wrong", async () => {
  const agent = await sandbox({ SHOP_TOKEN: "sk-shop-api03-Zq81hhdk3" }).open({ actor });
  for (const guess of ["Z", "Y"]) {
    const { job } = await agent.run("fs.read", { path: `sk-shop-api03-${guess}…` });
    expect(job.error.message).toContain("‹secret SHOP_TOKEN›…");
  }
});

test("an agent's passthrough needs its program listed, whatever the rules allow", async () => {
  const box = sandbox();
  box.git("init", "-q");
  const rules = [{ match: "git.*", action: "allow" }];
  box.writeHome("config.yaml", { policy: { rules } });
  const agent = await box.open({ actor });
  await expect(agent.run("git._raw", { args: ["status"] })).rejects.toMatchObject(denied);
  box.writeHome("config.yaml", { policy: { rules, programs: ["git"] } });
  expect((await agent.run("git._raw", { args: ["status"] })).job.status).toBe("succeeded");
});

test("a prefix tells an agent nothing of other people's jobs", async () => {
  const behest = await sandbox().open();
  // Two of any seventeen ids begin alike.
  const ids = [];
  while (ids.length < 17) ids.push((await behest.run("sys.date")).job.id);
  const shared = ids.map(([digit]) => digit).find((digit, index, all) => all.indexOf(digit) !== index);
  await expect(behest.as({ actor }).jobs.show(shared)).rejects.toThrow(`You have no job ${shared}.`);
});
