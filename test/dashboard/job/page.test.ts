import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CHROMIUM, dashboard, sees, status } from "../browser.ts";

describe.skipIf(!CHROMIUM)("jobs in a browser", () => {
  test("follows a job live, across a restart of the server", async () => {
    const { box, page, server, card, enter, restart } = await dashboard();
    const steps = [
      { id: "gate", use: "lab.await", with: { file: "go" } },
      { id: "after", use: "lab.say", with: { words: "through" }, needs: ["gate"] },
    ];
    box.write("plan.yaml", { description: "Wait at the gate", steps });
    const running = box.cli("execute", "plan.yaml");
    await enter("jobs");
    await page.getByRole("link", { name: "Wait at the gate" }).click();
    await card("Graph").getByRole("button", { name: "running gate" }).click();
    await sees(card("gate").locator(".log"), "waiting");

    await server.stop();
    await sees(page, "Disconnected");
    box.write("go", "");
    await running;
    await restart();
    await status(page, "succeeded");
    expect(await card("gate").locator(".log").textContent()).toBe("waiting\n");
    await sees(card("Result"), "through");
    expect(await page.getByText("Disconnected").count()).toBe(0);
  });

  test("cancels a write, and resumes only once told whether it took effect", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    const { job } = await api("execute", { plan: { steps: [{ id: "pay", use: "lab.charge" }] }, yes: true, wait: 0 });
    await enter(`jobs/${job.id}?step=pay`);
    await sees(card("pay").locator(".log"), "sent");
    await button("Cancel").click();
    await button("Resume").click();
    const resume = page.getByRole("dialog").getByRole("button", { name: "Resume" });
    expect(await resume.isDisabled()).toBe(true);
    await button("Skip").click();
    await resume.click();
    await status(page, "succeeded");
    expect(box.read("charges")).toBe("charged\n");
  });

  test("replays through a form made from the schema, keeping each value's type", async () => {
    const { page, api, button, card, enter } = await dashboard();
    const inputs = {
      count: { type: "integer", default: 1 },
      name: { type: "string" },
      size: { type: "integer", enum: [1, 2], default: 1 },
      loud: { type: "boolean", default: true },
      tags: { type: "array", items: { type: "string" }, optional: true },
      kept: { type: "string" },
    };
    const value = Object.fromEntries(Object.keys(inputs).map((name) => [name, `\${{ inputs.${name} }}`]));
    const { plan } = await api("plans", { plan: { inputs, steps: [{ id: "all", value }] } });
    const { job } = await api(`plans/${plan.id}/execute`, { inputs: { name: "a", kept: "one\r\ntwo" } });
    await enter(`jobs/${job.id}`);
    await button("Replay").click();
    await page.getByLabel("count").fill("many");
    await button("Review").click();
    await sees(page.getByRole("dialog"), "expected integer");
    await page.getByLabel("count").fill("9007199254740993");
    await page.getByLabel("name").fill("007");
    await page.getByLabel("size").selectOption("2");
    await page.getByLabel("loud").selectOption("false");
    await page.getByLabel("tags").fill('["x", "y"]');
    await button("Review").click();
    await button("Run").click();
    await button("JSON").click();
    expect((await card("Result").locator("pre:visible").textContent()).replace(/\s/g, "")).toBe(
      '{"count":9007199254740993,"name":"007","size":2,"loud":false,"tags":["x","y"],"kept":"one\\r\\ntwo"}',
    );
  });

  test("shows markup as text, and the start of a large output with all of it to download", async () => {
    const { box, page, api, card, enter } = await dashboard();
    const words = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>bold</b>';
    const large = "a line of a large file\n".repeat(200_000).trimEnd();
    box.write("large.txt", large);
    const steps = [
      { id: "markup", use: "lab.say", with: { words } },
      { id: "large", use: "lab.need", with: { file: "large.txt" } },
    ];
    const { job } = await api("execute", { plan: { description: words, steps, output: 0 } });
    await enter(`jobs/${job.id}?step=markup`);
    await card("markup").waitFor();
    expect(await page.locator("h1, .output").allTextContents()).toEqual([words, words, words]);
    expect(await page.locator("#app :is(img, script, b)").count()).toBe(0);

    await card("Timeline").getByRole("button", { name: "large" }).click();
    await sees(page, "the first 50,000 characters");
    const saved = page.waitForEvent("download");
    await card("large")
      .getByRole("button", { name: /^Download .*B$/ })
      .click();
    expect(readFileSync(await (await saved).path(), "utf8") === large).toBe(true);
  });

  test("finds the one failure among 10,000 items", async () => {
    const { page, api, button, card, enter } = await dashboard();
    const for_each = Array.from({ length: 10_000 }, (_, at) => (at === 7777 ? {} : { size: at }));
    const plan = {
      inputs: { rows: { type: "array" } },
      steps: [{ id: "sizes", for_each: "${{ inputs.rows }}", value: "${{ item.size }}", on_error: "continue" }],
    };
    const { job } = await api("execute", { plan, inputs: { rows: for_each } });
    await enter(`jobs/${job.id}`);
    await sees(card("Graph"), "9,999/10,000, 1 failed");
    await button("Parts of sizes").click();
    await sees(page, "9,975 left");
    await button("Problems").click();
    await card("Timeline").getByRole("button", { name: "[7777]" }).click();
    await sees(card("sizes[7777]").getByRole("alert"), "size");
    expect(await page.locator(".row").count()).toBe(2);
  });

  test("filters the history, counts usage, and switches a capability off", async () => {
    const { box, page, api, enter, visit } = await dashboard();
    box.write("present", "");
    for (const file of ["present", "absent"]) await api("run", { id: "lab.need", inputs: { file } });
    await api("run", { id: "lab.say", inputs: { words: "needle" } });
    const rows = () => expect.poll(() => page.locator("td.main > a").allTextContents(), { timeout: 20_000 });

    await enter("jobs");
    await page.getByRole("searchbox").fill("needle");
    await rows().toEqual(["lab.say"]);
    await page.getByLabel("Status").selectOption("failed");
    await page.getByRole("link", { name: "Clear the filters" }).click();
    await rows().toHaveLength(3);

    await visit("usage");
    await sees(page.getByRole("row", { name: "lab.need" }), "50%");
    await page.getByRole("link", { name: "lab.need" }).click();
    await rows().toEqual(["lab.need", "lab.need"]);

    await visit("catalogue?q=repeating+words&namespace=lab");
    await page.getByRole("switch", { name: "lab.say", checked: true }).click();
    await page.getByRole("switch", { name: "lab.say", checked: false }).waitFor();
    expect((await box.cli("run", "lab.say", "--words", "x")).ok).toBe(false);

    await visit("jobs/ffffffffffff");
    await sees(page.getByRole("alert"), "ffffffffffff");
  });
});
