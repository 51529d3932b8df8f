import { expect, test } from "vitest";
import { CHROMIUM, dashboard, sees } from "../browser.ts";

test.runIf(CHROMIUM)("a plan is scheduled, its runs are compared, and it is paused, resumed and removed", async () => {
  const { page, api, button, card, enter } = await dashboard();
  const plan = {
    description: "Count the runs",
    inputs: { before: { type: "number", default: 0 } },
    steps: [{ id: "count", value: "${{ inputs.before + 1 }}" }],
  };
  await enter(`plans/${(await api("plans", { plan })).plan.id}`);
  await button("Schedule…").click();
  await page.getByRole("textbox", { name: "Name" }).fill("zählen");
  await page.getByLabel("cron line").fill("every day");
  await button("Approve and schedule").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await page.getByLabel("cron line").fill("* * * * * *");
  await page.getByLabel("previous run").selectOption("before");
  await button("Approve and schedule").click();

  const compare = card("Runs").getByRole("link", { name: "Compare with the run before" }).last();
  await compare.waitFor();
  await button("Pause").click();
  await sees(page, "tester paused it");
  await compare.click();
  const output = card("Differences")
    .getByRole("listitem")
    .filter({ hasText: /^output/ });
  expect(await output.textContent()).toBe("output- 1+ 2");

  await page.getByRole("link", { name: "Schedules" }).click();
  await page.getByRole("link", { name: "zählen" }).click();
  await button("Resume").click();
  await sees(page, "Next run");
  await button("Remove…").click();
  await button("Remove").click();
  await sees(page, "No schedules yet");
});
