import { describe, expect, test } from "vitest";
import { loopback } from "../../support/sandbox.ts";
import { CHROMIUM, dashboard, sees } from "../browser.ts";
import { CLEAN } from "../plans.ts";

describe.skipIf(!CHROMIUM)("undo in a browser", () => {
  test("shows the reverse plan with what cannot be undone, runs it, and redoes it", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    const server = await loopback(() => ({}));
    for (const name of ["a", "b"]) box.write(`logs/${name}.log`, name);
    const tell = { id: "tell", use: "http.request", with: { method: "POST", url: server.url } };
    const { job } = await api("execute", { plan: { steps: [...CLEAN.steps, tell] }, yes: true });
    const dialog = page.getByRole("dialog");
    await enter(`jobs/${job.id}`);
    await button("Undo").click();
    for (const words of ["Bring back logs/", "logs/a.log", "1 step cannot be undone", "tell"])
      await sees(dialog, words);
    expect(box.exists("logs/a.log")).toBe(false);
    await dialog.getByRole("link", { name: "Open the reverse plan" }).click();
    await sees(card("Review"), "1 step cannot be undone");
    await page.goBack();
    await button("Undo").click();

    await dialog.getByRole("button", { name: "Undo" }).click();
    await page.getByRole("link", { name: job.id, exact: true }).waitFor();
    await button("Redo").click();
    expect([box.read("logs/a.log"), box.read("logs/b.log")]).toEqual(["a", "b"]);
    await dialog.getByRole("button", { name: "Redo" }).click();
    await expect.poll(() => box.exists("logs/a.log"), { timeout: 20_000 }).toBe(false);
  });

  test("offers no rest to review when later work blocks everything", async () => {
    const { box, page, api, button, enter } = await dashboard();
    box.write("logs/a.log", "a");
    const { job } = await api("execute", { plan: CLEAN, yes: true });
    box.write("logs/a.log", "later work");
    await enter(`jobs/${job.id}`);
    await button("Undo").click();
    await sees(page.getByRole("dialog").getByRole("alert"), "logs/a.log");
    expect(await button("Review the rest").count()).toBe(0);
  });

  test("says what later work blocks, and undoes the rest", async () => {
    const { box, page, api, button, enter } = await dashboard();
    for (const name of ["a", "b"]) box.write(`logs/${name}.log`, name);
    const { job } = await api("execute", { plan: CLEAN, yes: true });
    box.write("logs/a.log", "later work");
    const dialog = page.getByRole("dialog");
    await enter(`jobs/${job.id}`);
    await button("Undo").click();
    await sees(dialog.getByRole("alert"), "logs/a.log");
    expect(await dialog.textContent()).not.toContain("--partial");
    await button("Review the rest").click();
    await dialog.getByRole("button", { name: "Undo" }).click();
    await button("Redo").waitFor();
    expect([box.read("logs/a.log"), box.read("logs/b.log")]).toEqual(["later work", "b"]);
  });

  test("is not offered for a job that only read", async () => {
    const { api, button, enter } = await dashboard();
    const { job } = await api("execute", { plan: { steps: [{ id: "say", use: "lab.say", with: { words: "x" } }] } });
    await enter(`jobs/${job.id}`);
    await button("Replay").waitFor();
    expect(await button("Undo").count()).toBe(0);
  });
});
