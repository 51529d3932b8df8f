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
