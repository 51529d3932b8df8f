import { expect, test } from "vitest";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";

const gated = (gate) => ({
  steps: [
    { id: "go", ...gate },
    { id: "drop", use: "fs.delete", with: { path: "a.txt" }, needs: ["go"] },
  ],
  on_failure: [{ id: "tell", use: "fs.append", with: { path: "told.txt", content: "${{ job.status }}" } }],
});

test.runIf(CHROMIUM)("a question is shown and answered, and a long wait offers no approval", async () => {
  const { box, page, enter, visit, button, card } = await dashboard();
  const behest = await box.open();
  const start = async (gate) => (await behest.execute(gated(gate), { yes: true })).job.id;
  box.write("a.txt", "one");

  await enter(`jobs/${await start({ approve: "Drop <b>it</b>?", timeout: "1h" })}`);
  await sees(card("Review"), "Drop <b>it</b>?");
  await button("Reject").click();
  await page.getByLabel("Reason").fill("Not today");
  await page.keyboard.press("Enter");
  await status(page, "failed");
  await sees(page.getByRole("alert"), "rejected it: Not today");
  await sees(card("Timeline"), "on_failure");
  await button("Resume").click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
  await button("Approve").waitFor();
  await button("Reject").click();
  // A key press does not wait for the dialog to open, as a click does.
  await page.getByLabel("Reason").click();
  await page.keyboard.press("Enter");
  await status(page, "failed");

  await visit(`jobs/${await start({ wait: "1h" })}`);
  await sees(page, "It waits until");
  expect(await button("Approve").count()).toBe(0);
  await card("Timeline").getByRole("button", { name: "go" }).click();
  await sees(card("go"), "It waits until");
  await visit("");
  await sees(card("Latest jobs"), "waiting until");
  await sees(page, "Nothing is waiting");
  await page.goBack();
  await button("Cancel").click();
  await status(page, "cancelled");
  await expect.poll(() => box.read("told.txt")).toMatch(/failed\s+cancelled/);

  await visit(`jobs/${await start({ approve: "Drop it?" })}`);
  await sees(card("Review"), "Drop it?");
  box.write("a.txt", "changed");
  await button("Approve").click();
  await button("Preview again").click();
  await sees(card("Review"), "Delete 1 file, 7 B");
  await button("Approve").click();
  await status(page, "succeeded");
  expect(box.exists("a.txt")).toBe(false);
});
