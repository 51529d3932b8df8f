import { describe, expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { CHROMIUM, dashboard, sees, status } from "./browser.ts";

const saying = (words) => ({ description: `Say ${words}`, steps: [{ id: "say", use: "lab.say", with: { words } }] });

describe.skipIf(!CHROMIUM)("moving about in a browser", () => {
  test("a slow draft does not take the user from the page that they have gone to", async () => {
    const model = await scriptedModel(saying("slow"));
    const { page, api, button, enter, visit } = await dashboard({ env: model.env });
    const { plan } = await api("plans", { plan: saying("other") });
    const held = [];
    await page.route("**/api/ask", (route) => held.push(route));
    await enter("");
    await page.getByLabel("Request").fill("say slow");
    await button("Draft a plan").click();
    await visit(`plans/${plan.id}`);
    await button("Run").waitFor();
    const [answer] = await Promise.all([page.waitForResponse("**/api/ask"), held[0].continue()]);
    await answer.finished();
    // The page's next poll comes after it has dealt with the answer.
    await page.waitForResponse(/api\/plans\/\w+$/);
    expect(page.url()).toContain(plan.id);

    await page.goBack();
    expect(await page.getByLabel("Request").inputValue()).toBe("say slow");
  });

  test("the answers to two questions are both sent", async () => {
    const model = await scriptedModel({ question: "Which words?" }, { question: "How loud?" }, saying("hello"));
    const { page, button, enter } = await dashboard({ env: model.env });
    await enter("");
    for (const [label, text] of [
      ["Request", "say something"],
      ["Which words?", "hello"],
      ["How loud?", "softly"],
    ]) {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press("Enter");
    }
    await button("Run").waitFor();
    expect(JSON.stringify(model.bodies.at(-1))).toMatch(/Which words\? hello.*How loud\? softly/);
  });

  test("a search box keeps every key, at about the pace at which it searches", async () => {
    const { page, enter } = await dashboard();
    await enter("catalogue");
    await page.getByRole("searchbox").pressSequentially("list the commits of", { delay: 190 });
    expect(await page.getByRole("searchbox").inputValue()).toBe("list the commits of");
    await sees(page.getByRole("table"), "git.log");
  });

  test("the catalogue takes in new capabilities, and a filter looks at every match", async () => {
    const { box, page, enter } = await dashboard();
    await enter("catalogue?q=polishing+widgets&effect=destructive");
    await sees(page, "No capability matches");
    const capability = (description, effect) => ({ description, effect, exec: { argv: ["true"] } });
    const reads = Array.from({ length: 40 }, (_, at) => [`polish${at}`, capability("Polish widgets", "read")]);
    const last = capability("Throw away whatever is left over, and each widget with it", "destructive");
    box.writeHome("capabilities/shop.yaml", {
      namespace: "shop",
      capabilities: { ...Object.fromEntries(reads), last },
    });
    await sees(page.getByRole("table"), "shop.last");
  });

  test("a model that is set while the page is open appears", async () => {
    const { box, page, enter } = await dashboard();
    await enter("");
    await sees(page, "With no model set");
    const model = await scriptedModel();
    box.writeHome("config.yaml", { model: { base_url: model.env.OPENAI_BASE_URL, name: "some-model" } });
    await sees(page, "some-model drafts it");
  });

  test("says why it signed out, does not pretend to, and signs in to the page that was asked for", async () => {
    const { box, page, api, server, enter, tokenFor } = await dashboard();
    const { job } = await api("execute", { plan: saying("shared") });
    await enter(`jobs/${job.id}`, await tokenFor("viewer"));
    await box.cli("tokens", "revoke", "some-viewer");
    await sees(page, "expired or was revoked");

    const tab = await page.context().newPage();
    await tab.goto(server.sign_in);
    await status(tab, "succeeded");
    await server.stop();
    await tab.getByRole("button", { name: "Sign out" }).click();
    await sees(tab, "You are still signed in");
  });

  test("Escape keeps what was typed in a dialog, and Close forgets it", async () => {
    const { page, api, button, enter } = await dashboard();
    await enter(`plans/${(await api("plans", { plan: saying("x") })).plan.id}`);
    const source = page.getByLabel("The plan as YAML");
    await button("Edit").click();
    await source.fill("half written");
    await page.keyboard.press("Escape");
    await source.waitFor({ state: "hidden" });
    await button("Edit").click();
    await source.waitFor();
    expect(await source.inputValue()).toBe("half written");
    await button("Close").click();
    await button("Edit").click();
    expect(await source.inputValue()).toContain("lab.say");
  });

  test("an edit of a plan outlasts a visit to another page, and belongs to that plan alone", async () => {
    const { page, api, button, enter, visit } = await dashboard();
    const source = page.getByLabel("The plan as YAML");
    const { plan: edited } = await api("plans", { plan: saying("first") });
    const { plan: other } = await api("plans", { plan: saying("second") });
    await enter(`plans/${edited.id}`);
    await button("Edit").click();
    await source.fill("half written");
    await visit(`plans/${other.id}`);
    await page.getByRole("heading", { name: "Say second" }).waitFor();
    await button("Edit").click();
    expect(await source.inputValue()).toContain("second");
    await page.goBack();
    await page.getByRole("heading", { name: "Say first" }).waitFor();
    await button("Edit").click();
    expect(await source.inputValue()).toBe("half written");
  });

  test("a job that failed by its plan's fault leads to the plan", async () => {
    const { page, api, button, enter } = await dashboard();
    const steps = [...saying("not JSON").steps, { id: "parse", value: "${{ JSON.parse(steps.say.output) }}" }];
    const { plan } = await api("plans", { plan: { steps } });
    await enter(`plans/${plan.id}`);
    await button("Run").click();
    await page.getByText("This step would fail in the same way again.").waitFor();
    await page.getByRole("link", { name: "Open the plan" }).click();
    await button("Edit").waitFor();
    expect(page.url()).toContain(plan.id);
  });

  test("Back returns to the same length of list and the same place in it, and a search goes past its end", async () => {
    const { page, api, button, enter, visit } = await dashboard();
    for (let at = 0; at < 70; at++) await api("plans", { plan: saying(`number ${at}.`) });
    await enter("plans");
    await button("Show more").click();
    const link = page.getByRole("link", { name: "Say number 3." });
    await link.scrollIntoViewIfNeeded();
    const scrolled = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(scrollY))));
    const place = await scrolled();
    await link.click();
    await button("Run").waitFor();
    await page.goBack();
    await expect.poll(scrolled, { timeout: 20_000 }).toBe(place);
    expect(place).toBeGreaterThan(2000);

    await visit("plans");
    await page.getByRole("searchbox").fill("NUMBER 12.");
    await expect
      .poll(() => page.locator("td.main > a").allTextContents(), { timeout: 20_000 })
      .toEqual(["Say number 12."]);
  });

  test("a form takes empty text, null and a nested object, and points out a wrong number at its field", async () => {
    const { page, api, button, card, enter } = await dashboard();
    const inputs = {
      text: { type: "string", default: "x" },
      limit: { type: ["integer", "null"], default: 5 },
      options: { type: "object", optional: true },
      count: { type: "integer", minimum: 1, default: 1 },
    };
    const value = Object.fromEntries(Object.keys(inputs).map((name) => [name, `\${{ inputs.${name} }}`]));
    await enter(`plans/${(await api("plans", { plan: { inputs, steps: [{ id: "all", value }] } })).plan.id}`);
    await button("Change inputs").click();
    await page.getByLabel("Empty text").check();
    await page.getByLabel("Null").check();
    await page.getByLabel("options").fill('{"a": {"b": [1]}}');
    await page.getByLabel("count").fill("0");
    await button("Review").click();
    await page.locator("[name=count][aria-invalid=true]:focus").waitFor();
    expect(await page.getByRole("alert").count()).toBe(1);

    await page.getByLabel("count").fill("2");
    await button("Review").click();
    await button("Run").click();
    await button("JSON").click();
    const shown = JSON.parse(await card("Result").locator("pre").textContent());
    expect(shown).toEqual({ text: "", limit: null, options: { a: { b: [1] } }, count: 2 });
  });

  test("a failed item far down is in view, and resuming takes one choice, warns, and is recorded", async () => {
    const { page, api, button, card, enter } = await dashboard();
    const rows = Array.from({ length: 300 }, (_, at) => (at === 217 ? {} : { size: at }));
    const steps = [
      { id: "sizes", for_each: "${{ inputs.rows }}", value: "${{ item.size }}" },
      { id: "count", value: "${{ steps.sizes.output.length }}" },
    ];
    const { job } = await api("execute", { plan: { inputs: { rows: { type: "array" } }, steps }, inputs: { rows } });
    await enter(`jobs/${job.id}`);
    await sees(card("Timeline").locator("[aria-current=true]"), "[217]");
    await button("Resume").click();
    await button("Skip").click();
    await sees(page.getByRole("dialog").getByRole("status"), "may fail: count");
    await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
    await status(page, "succeeded");
    for (const words of ["Resumed by", "sizes[217]"]) await sees(page.locator(".strip"), words);
  });

  test("one choice settles every step in doubt, and the advice names the page's controls", async () => {
    const { box, page, api, button, enter } = await dashboard();
    const steps = ["a", "b", "c"].map((id) => ({ id, use: "lab.charge" }));
    const { job } = await api("execute", { plan: { steps }, yes: true, wait: 0 });
    await enter(`jobs/${job.id}`);
    await expect
      .poll(() => box.exists("charges") && box.read("charges"), { timeout: 20_000 })
      .toBe("charged\n".repeat(3));
    await button("Cancel").click();
    await button("Resume").click();
    expect(await page.locator("main").textContent()).not.toMatch(/--retry|behest jobs/);
    await page.getByRole("group", { name: "all of them" }).getByRole("button", { name: "Skip" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
    await status(page, "succeeded");
  });
});
