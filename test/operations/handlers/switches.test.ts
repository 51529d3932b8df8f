import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../../support/sandbox.ts";

test.each([
  "# Mine\n",
  "# Mine\ndisabled:\n",
  "# Mine\ndisabled:\n  # - git.push\nconcurrency: 2\n",
  "# Mine\ndisabled: [git.log] # for now\n",
])("switching a capability keeps the comments of %j", async (config) => {
  const box = sandbox();
  const file = box.writeHome("config.yaml", config);
  const behest = await box.open();
  for (const enabled of [false, true, false]) {
    expect(await behest.settings.enable("git.log", enabled)).toEqual({ id: "git.log", enabled });
    for (const comment of config.match(/#.*/g)) expect(readFileSync(file, "utf8")).toContain(comment);
  }
});

test("whatever needs a capability that is switched off says so, and names the pattern", async () => {
  const behest = await sandbox().open();
  const definition = { steps: [{ id: "log", use: "git.log" }] };
  const { plan } = await behest.plan(definition);
  await behest.settings.enable("git.log", false);
  for (const use of [
    () => behest.run("git.log"),
    () => behest.plan(definition),
    () => behest.plan("workflow.standup"),
    () => behest.execute(plan.id),
  ]) {
    await expect(use()).rejects.toThrow("git.log is switched off");
  }
  await behest.settings.set("disabled", ["git.*"]);
  await expect(behest.run("git.log")).rejects.toThrow("by the pattern `git.*`");
  await expect(behest.settings.enable("git.log", true)).rejects.toThrow("the pattern `git.*`");
});
