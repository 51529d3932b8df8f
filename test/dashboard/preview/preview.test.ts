import { describe, expect, test } from "vitest";
import { loopback } from "../../support/sandbox.ts";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";
import { CLEAN, TWO_WAITS } from "../plans.ts";

const previewed = async (api, plan, token = undefined) => (await api("execute", { plan, preview: true }, token)).job;

describe.skipIf(!CHROMIUM)("previews in a browser", () => {
  test("previews a plan, deletes only the files that it named, and sums that up", async () => {
    const { box, api, button, card, enter } = await dashboard();
    for (const name of ["a", "b", "<b>two\nlines"]) box.write(`logs/${name}.log`, "x".repeat(1000));
    await enter(`plans/${(await api("plans", { plan: CLEAN })).plan.id}`);
    await button("Preview").click();
    await sees(card("Preview"), "Delete 3 files, 3.0 kB");
    await sees(card("Review"), "Delete 3 files, 3.0 kB");
    expect((await card("Preview").locator(".file code").allTextContents()).sort()).toEqual([
      "logs/<b>two\\nlines.log",
      "logs/a.log",
      "logs/b.log",
    ]);
    await button("Commands").click();
    await sees(card("Preview"), "fs.delete path=logs/a.log");
    expect(box.exists("logs/a.log")).toBe(true);

    box.write("logs/new.log", "");
    await button("Approve").click();
    await sees(card("Result"), "Deleted 3 files");
    expect([box.exists("logs/a.log"), box.exists("logs/new.log")]).toEqual([false, true]);
  });

  test("shows diffs, a request's body, a call that would fail and a later step, and cancels", async () => {
    const { box, page, api, button, card, enter } = await dashboard({ viewport: { width: 375, height: 700 } });
    const server = await loopback(() => ({}));
    box.write("notes.txt", `one\n${"long".repeat(200)}\n`);
    box.write("taken.txt", "");
    const steps = [
      { id: "edit", use: "fs.write", with: { path: "notes.txt", content: "<i>two</i>\n", overwrite: true } },
      { id: "clash", use: "fs.write", with: { path: "taken.txt", content: "x" } },
      { id: "send", use: "http.request", with: { method: "POST", url: server.url, body: { label: "stale" } } },
      { id: "tell", use: "lab.say", with: { words: "${{ steps.edit.output.path }}" } },
    ];
    await enter(`jobs/${(await previewed(api, { steps })).id}`);
    await sees(card("Preview").locator(".removed"), "-one");
    await sees(card("Preview").locator(".added"), "+<i>two</i>");
    await sees(card("Preview").locator(".command"), /POST.*stale/s);
    await sees(card("Preview").getByRole("listitem").filter({ hasText: "Not known yet" }), "tell");
    await sees(card("Review").getByRole("alert"), "1 call would fail");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

    await button("Warnings").click();
    await sees(card("Preview"), "Would fail:");
    await button("Cancel").click();
    await status(page, "cancelled");
    expect([box.read("notes.txt").slice(0, 3), server.requests]).toEqual(["one", []]);
  });

  test("names the files that changed since the preview, and previews again", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    box.write("logs/a.log", "a");
    const job = await previewed(api, CLEAN);
    await enter(`jobs/${job.id}`);
    await sees(card("Preview"), "1 B");
    box.write("logs/a.log", "later work");
    await button("Approve").click();
    const refusal = card("Review").getByRole("alert");
    await sees(refusal, "logs/a.log");
    expect(await refusal.textContent()).not.toMatch(/behest|--/);
    expect(box.read("logs/a.log")).toBe("later work");

    await button("Preview again").click();
    await sees(card("Preview"), "10 B");
    expect((await api(`jobs/${job.id}/summary`)).status).toBe("cancelled");
    await button("Approve").click();
    await status(page, "succeeded");
  });

  test("an agent's request runs once, though it waits in several places", async () => {
    const { box, api, button, card, enter, visit, tokenFor } = await dashboard();
    const exec = { argv: ["sh", "-c", "echo paid >> payments"] };
    box.writeHome("capabilities/bank.yaml", {
      namespace: "bank",
      capabilities: { pay: { description: "Pay", effect: "write", exec } },
    });
    const payments = () => box.read("payments").trim().split("\n").length;
    const { plan_id, id } = await previewed(api, { steps: [{ id: "pay", use: "bank.pay" }] }, await tokenFor("agent"));
    const execute = async (options) => (await api(`plans/${plan_id}/execute`, options)).job;
    async function isRefused(job) {
      await visit(`jobs/${job}`);
      await button("Approve").click();
      await sees(card("Review"), "Open that job");
      expect(await button("Approve").count()).toBe(0);
    }
    await enter("");
    await execute({ yes: true });
    await isRefused(id);
    expect(payments()).toBe(1);

    const [first, second] = [await execute({ preview: true }), await execute({ preview: true })];
    await api(`jobs/${second.id}/approve`, {});
    await isRefused(first.id);
    expect(payments()).toBe(2);
  });

  test("offers no approval for the job of a rejected plan", async () => {
    const { box, api, button, card, enter } = await dashboard();
    box.write("logs/a.log", "a");
    const job = await previewed(api, CLEAN);
    await api(`plans/${job.plan_id}/reject`, {});
    await enter(`jobs/${job.id}`);
    await sees(card("Review"), "has rejected its plan");
    expect(await button("Approve").count()).toBe(0);
  });

  test("waits again before a destructive step that the preview could not show", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    await enter(`jobs/${(await previewed(api, TWO_WAITS)).id}`);
    await sees(card("Review"), "waits again before a destructive one");
    await button("Approve").dblclick();
    await sees(card("Preview"), "Delete 1 file");
    expect(box.exists("note.txt")).toBe(true);
    await button("Approve").click();
    await status(page, "succeeded");
    expect(box.exists("note.txt")).toBe(false);
  });

  test("an approval does not reach a wait that was not seen", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    const job = await previewed(api, TWO_WAITS);
    // The page hears nothing of the job until it has pressed Approve.
    await page.route("**/events*", (route) => route.fulfill({ body: "" }));
    await enter(`jobs/${job.id}`);
    await sees(card("Preview"), "Create 1 file");
    await api(`jobs/${job.id}/approve`, {});
    const [refusal] = await Promise.all([page.waitForResponse("**/approve"), button("Approve").click()]);
    expect(refusal.status()).toBe(409);

    await page.unroute("**/events*");
    await sees(card("Review"), "What you saw has been approved");
    expect([await button("Approve").count(), box.exists("note.txt")]).toEqual([0, true]);
    await button("Review the new changes").click();
    await button("Approve").click();
    await status(page, "succeeded");
  });

  test("an agent's preview joins the queue, and only an owner can approve it", async () => {
    const { box, page, api, button, card, enter, visit, tokenFor } = await dashboard();
    box.write("logs/a.log", "a");
    const agent = await tokenFor("agent");
    const job = await previewed(api, CLEAN, agent);
    for (const token of [agent, await tokenFor("viewer")]) {
      await enter(`jobs/${job.id}`, token);
      await sees(card("Review"), "Only an owner can approve it");
      expect([await button("Approve").count(), await button("Cancel").count()]).toEqual([0, token === agent ? 1 : 0]);
      await button("Sign out").click();
    }
    await enter("jobs?status=waiting");
    await sees(page.getByRole("table"), "Delete the logs");
    await sees(page.getByRole("navigation").getByRole("link", { name: "Jobs" }), "1");
    await visit("");
    await card("Waiting for approval").getByRole("link", { name: "Delete the logs" }).click();
    await button("Approve").click();
    await status(page, "succeeded");
  });

  test("the reviewer of an agent's plan previews it, and approving that settles the plan", async () => {
    const { box, page, api, button, card, enter, visit, tokenFor } = await dashboard();
    box.write("logs/a.log", "a");
    const { plan } = await api("execute", { plan: CLEAN }, await tokenFor("agent"));
    await enter(`plans/${plan.id}`);
    await button("Preview").click();
    await sees(card("Review"), "keeps the agent's limits");
    await page.goBack();
    await page.getByRole("link", { name: "Open it" }).click();
    await card("Preview").waitFor();
    await button("Approve").click();
    await status(page, "succeeded");
    await visit("");
    await sees(page, "Nothing is waiting");
  });

  test("draws only the start of 10,000 files, and finds any of them", async () => {
    const { box, page, api, card, enter } = await dashboard();
    for (let at = 0; at < 10_000; at++) box.write(`logs/${at}.log`, "x");
    await enter(`jobs/${(await previewed(api, CLEAN)).id}`);
    await sees(card("Preview"), "Delete 10,000 files, 10.0 kB");
    await sees(card("Preview"), "9,985 left");
    expect(await page.locator("#app *").count()).toBeLessThan(1000);
    await page.getByRole("searchbox").fill("/7777.");
    await expect.poll(() => page.locator(".file code").allTextContents()).toEqual(["logs/7777.log"]);
  });
});
