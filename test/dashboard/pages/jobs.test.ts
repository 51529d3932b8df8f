import { test } from "vitest";
import { CHROMIUM, dashboard, sees } from "../browser.ts";

test.runIf(CHROMIUM)("failed jobs are listed with their inputs and errors, and two are compared", async () => {
  const { page, api, button, card, enter } = await dashboard();
  const plan = {
    description: "Need a file",
    inputs: { file: { type: "string" } },
    steps: [{ id: "need", use: "lab.need", with: { file: "${{ inputs.file }}" } }],
  };
  await api("run", { id: "fs.read", inputs: { path: "direct.txt" } });
  for (const file of ["first.txt", "second.txt"]) await api("execute", { plan, inputs: { file } });
  await enter("jobs?status=failed");
  await sees(page, "fs.read path=direct.txt");
  const newest = page.locator("td.main").first();
  await sees(newest, '{"file":"second.txt"}');
  await sees(newest.locator("small.is-failed"), "No such file");

  await newest.getByRole("link").click();
  await button("Compare").click();
  for (const words of ["inputs.file", '- "first.txt"', '+ "second.txt"']) await sees(card("Differences"), words);
});
