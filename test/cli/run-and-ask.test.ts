import { expect, test } from "vitest";
import { lab, step } from "../support/lab.ts";
import { atTerminal, hasTerminal, KEYS } from "../support/terminal.ts";

const plan = (gate) => ({
  steps: [{ id: "go", ...gate }, step("act", "mark", { needs: ["go"] })],
  on_failure: [{ id: "tell", use: "lab.mark", with: { name: "${{ job.error.message }}" } }],
});

test.runIf(hasTerminal).for([
  ["Approve", 0, ["act"]],
  ["Reject", 77, ["Step go: tester rejected it: too late"]],
  ["Later", 77, []],
])("a person at a terminal is asked, even with --yes, and chooses %s", async ([choice, exitCode, marks]) => {
  const box = lab();
  const terminal = atTerminal(box, ["execute", box.write("plan.yaml", plan({ approve: "Ship it?" })), "--yes"]);
  expect(await terminal.waitFor(/● Later/)).toMatch(/Ship it\?[\s\S]*act[\s\S]*If it fails[\s\S]*tell/);
  await terminal.choose(choice);
  if (choice === "Reject") await terminal.waitFor(/Why\?/).then(() => terminal.press("too late", KEYS.enter));
  expect([await terminal.exitCode(), box.marks()]).toEqual([exitCode, marks]);
  expect(await (await box.open()).jobs.list({ status: "waiting" })).toHaveLength(choice === "Later" ? 1 : 0);
});

test("whoever leaves a job in a long wait is told what will continue it", async () => {
  const box = lab();
  const { exitCode, data, notices } = await box.cli("execute", box.write("plan.yaml", plan({ wait: "2h" })), "--yes");
  expect([exitCode, data.job.status, notices]).toEqual([0, "waiting", [expect.stringContaining("schedules run-due")]]);
});
