import { describe, expect, test } from "vitest";
import { scriptedModel } from "../../support/model.ts";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";

const needing = (file) => ({ description: "Show the notes", steps: [{ id: "show", use: "lab.need", with: { file } }] });

describe.skipIf(!CHROMIUM)("asking a model in a browser", () => {
  test("a draft that fails is fixed from its error, and the fix is reviewed before it runs", async () => {
    const model = await scriptedModel(needing("notes.txt"), needing("notes.md"));
    const { box, page, api, button, card, enter } = await dashboard({ env: model.env });
    box.write("notes.md", "the real notes");
    await enter("");
    await page.getByLabel("Request").fill("show the notes");
    await button("Draft a plan").click();
    await button("Run").click();
    await status(page, "failed");
    await page.getByRole("alert").getByRole("link", { name: "lab.need" }).waitFor();
    expect(await page.locator("main").textContent()).not.toMatch(/behest (inspect|repair)/);

    await button("Draft a fix").click();
    await sees(card("Steps"), "notes.md");
    expect(model.prompt()).toContain("No such file");
    expect(await api("jobs")).toHaveLength(1);
    await button("Run").click();
    await sees(card("Result"), "the real notes");
  });

  test("a request for something regular fills in the schedule, and schedules nothing by itself", async () => {
    const model = await scriptedModel({ schedule: "0 9 * * 1-5", ...needing("notes.txt") });
    const { page, api, button, card, enter, visit } = await dashboard({ env: model.env });
    await enter("");
    await page.getByLabel("Request").fill("every weekday at 9, show notes.txt");
    await button("Draft a plan").click();
    await sees(page, "It is meant to run regularly");
    expect(await api("schedules")).toEqual([]);
    await button("Change inputs").click();
    await page.getByLabel("show › file").fill("notes.md");
    await button("Review").click();
    await card("Changes").waitFor();
    await button("Schedule…").click();
    await button("Approve and schedule").click();
    await sees(page, "It has not run yet");
    expect(await api("schedules")).toMatchObject([{ cron: "0 9 * * 1-5" }]);
    await visit(`plans/${(await api("schedules"))[0].plan_id}`);
    await sees(page, "Open its schedule");
  });
});
