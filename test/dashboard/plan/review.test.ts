import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scriptedModel } from "../../support/model.ts";
import { CHROMIUM, dashboard, sees } from "../browser.ts";

const writing = (content) => ({
  description: "Write a note",
  inputs: { path: { type: "string", default: "note.txt" } },
  steps: [{ id: "note", use: "fs.write", with: { path: "${{ inputs.path }}", content } }],
});

describe.skipIf(!CHROMIUM)("reviewing in a browser", () => {
  test("a link signs in once, and a wrong token is refused", async () => {
    const { page, server, button } = await dashboard();
    await page.goto(server.sign_in);
    await sees(page, "Nothing is waiting");
    expect(page.url()).toBe(`${server.url}/dashboard/#/`);
    await page.reload();
    await button("Sign out").click();
    await sees(page, "Sign in to behest");

    await page.goto(server.sign_in);
    await sees(page, "has been used or has expired");
    await page.getByLabel("Token").fill("wrong");
    await button("Sign in").click();
    await sees(page, "unknown, expired or revoked");
  });

  test("an agent's plan joins the queue, and runs for the agent once approved", async () => {
    const { box, page, api, button, card, enter, tokenFor } = await dashboard();
    const agent = await tokenFor("agent");
    await enter("");
    const { plan } = await api("execute", { plan: writing("hello") }, agent);
    await card("Waiting for approval").getByRole("link", { name: "Write a note" }).click();
    for (const words of ["some-agent is waiting", "1 write", box.cwd, '"note.txt"']) await sees(card("Review"), words);

    await button("Approve").click();
    await sees(page, "Approved by tester");
    expect(box.exists("note.txt")).toBe(false);
    const { job } = await api(`plans/${plan.id}/execute`, {}, agent);
    expect([job.approved_by, box.read("note.txt")]).toEqual(["tester", "hello"]);

    await sees(card("Review"), "It has run");
    await button("Reject").click();
    await page.getByLabel("Reason").fill("Once is enough");
    await page.keyboard.press("Enter");
    await sees(card("Review"), "Once is enough");
  });

  test("asks, answers the model's question, revises, and runs what was shown", async () => {
    const model = await scriptedModel({ question: "Which words?" }, writing("first"), writing("second"));
    const { box, page, button, card, enter } = await dashboard({ env: model.env });
    await enter("");
    await page.getByLabel("Request").fill("write a note");
    await page.keyboard.press("Enter");
    await page.getByLabel("Which words?").fill("just first");
    await page.keyboard.press("Enter");
    await button("Revise").click();
    expect(model.prompt()).toContain("just first");
    await page.getByLabel("What should change?").fill("say second");
    await page.keyboard.press("Enter");
    await sees(card("Changes"), /^-.*first/);
    await sees(card("Changes"), /^\+.*second/);
    await button("Approve and run").click();
    await card("Result").getByRole("button", { name: "Download" }).waitFor();
    expect(box.read("note.txt")).toBe("second");

    // The file is there now, so the same plan fails.
    await button("Replay").click();
    await button("Review").click();
    await button("Approve and run").click();
    await button("Draft a fix").click();
    await card("Review").waitFor();
    expect(model.bodies).toHaveLength(4);
  });

  test("shows what is doubtful about a model's plan", async () => {
    const model = await scriptedModel(writing("hello"));
    const { page, card, enter } = await dashboard({ env: model.env });
    await enter("");
    await page.getByLabel("Request").fill("write hello to greeting.md");
    await page.keyboard.press("Enter");
    await sees(card("Review"), "no step uses `greeting.md`");
  });

  test("edits, saves and calls a plan, checks it again when stale, and rolls its job back", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    await enter(`plans/${(await api("plans", { plan: writing("draft") })).plan.id}`);
    await button("Edit").click();
    const source = page.getByLabel("The plan as YAML");
    await source.fill("steps: []\nsteps: []");
    await button("Check").click();
    await sees(page.locator(".faulty"), "2");
    await source.fill("steps:\n  - { id: notes, value: 1 }\n  - { id: note, use: fs.wrte }");
    await button("Check").click();
    await sees(page.getByRole("alert"), "fs.write");
    expect(await page.locator(".faulty").allTextContents()).toEqual(["3"]);
    const undo = { use: "lab.say", with: { words: "undone" } };
    await source.fill(JSON.stringify({ steps: [{ id: "inner", use: "lab.say", with: { words: "done" }, undo }] }));
    await button("Check").click();
    await card("Changes").waitFor();
    await button("Save as…").click();
    await page.getByRole("textbox", { name: "Name" }).fill("greet");
    await button("Save").click();
    await button("Review").click();
    await sees(card("Steps").locator("ol ol pre"), /sh -c .* done$/);

    box.writeHome(
      "capabilities/lab.yaml",
      readFileSync(join(box.home, "capabilities/lab.yaml"), "utf8").replaceAll("%s", "%s."),
    );
    await button("Check it again").click();
    await sees(card("Steps"), "%s.");
    await button("Run").click();
    await button("Undo").click();
    await sees(page.getByRole("dialog"), /undone$/);
  });

  test("a narrow screen shows whole commands and open addresses, and never scrolls sideways", async () => {
    const { page, api, card, enter, visit } = await dashboard({ viewport: { width: 375, height: 700 } });
    const words = `${"x".repeat(900)}${" ".repeat(400)}\u202eend`;
    const steps = [
      { id: "a".repeat(60), use: "lab.say", with: { words } },
      { id: "b", use: "lab.say", with: { words: "b" } },
      { id: "send", use: "http.get", with: { url: "http://127.0.0.1:1/?q=${{ steps.b.output }}" } },
    ];
    const { plan } = await api("plans", { plan: { description: "y".repeat(200), steps } });
    const { job } = await api("execute", { plan: { description: "y".repeat(200), steps: steps.slice(0, 1) } });
    await enter(`plans/${plan.id}`);
    await sees(card("Review").getByRole("definition"), "http.get sends data to 127.0.0.1");
    const command = card("Steps").locator("pre").first();
    expect(await command.textContent()).toContain(words.replace("\u202e", "\\u202e"));
    await command.scrollIntoViewIfNeeded();
    expect(
      await command.evaluate((box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]),
    ).toEqual([0, 0]);

    for (const path of [
      `plans/${plan.id}`,
      `jobs/${job.id}`,
      "",
      "plans",
      "jobs",
      "usage",
      "catalogue",
      "catalogue/lab.say",
    ]) {
      await visit(path);
      await page.locator("main .card :is(td.main, pre)").first().waitFor();
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(375);
    }
  });

  test("an agent's token can only ask for approval, and an approval of other inputs starts nothing", async () => {
    const { box, api, button, card, enter, tokenFor } = await dashboard();
    const agent = await tokenFor("agent");
    const { plan } = await api("plans", { plan: writing("x") }, agent);
    await enter(`plans/${plan.id}`, agent);
    await button("Ask for approval").click();
    await sees(card("Review"), "some-agent is waiting");
    expect(await card("Review").getByRole("button").allTextContents()).toEqual(["Preview"]);

    await api(`plans/${plan.id}/approve`, { inputs: { path: "other.txt" } });
    await button("Sign out").click();
    await enter(`plans/${plan.id}`);
    await sees(card("Review"), '"other.txt"');
    await button("Run it myself").click();
    await button("Approve and run").waitFor();
    expect([box.exists("note.txt"), box.exists("other.txt")]).toEqual([false, false]);
  });

  test("a viewer has no button that it cannot use", async () => {
    const { page, api, card, enter, visit, tokenFor } = await dashboard();
    const { plan } = await api("execute", { plan: writing("x") }, await tokenFor("agent"));
    const { job } = await api("run", { id: "lab.need", inputs: { file: "absent" } });
    const acting = page.getByRole("button", {
      name: /^(Approve|Reject|Run|Preview|Undo|Edit|Save|Change|Draft|Resume|Replay|Review)/,
    });
    await enter("", await tokenFor("viewer"));
    const pages = {
      "": "Latest jobs",
      [`plans/${plan.id}`]: "Review",
      [`jobs/${job.id}`]: "Timeline",
      "catalogue/lab.say": "About",
    };
    for (const [path, name] of Object.entries(pages)) {
      await visit(path);
      await card(name).waitFor();
      expect(await acting.count(), path).toBe(0);
    }
    await visit("catalogue");
    await sees(page, "fs.read");
    expect(await page.getByRole("switch").count()).toBe(0);
  });

  test("the keyboard reaches every node of a 1,000-step plan, and `/` searches", async () => {
    const { page, api, card, enter } = await dashboard();
    const steps = Array.from({ length: 1000 }, (_, at) => ({
      id: `s${at}`,
      value: at,
      needs: at ? [`s${at - 1}`] : [],
    }));
    await enter(`plans/${(await api("plans", { plan: { steps } })).plan.id}`);
    await page.getByLabel("Fit the width").focus();
    for (const key of ["Tab", "End", "ArrowLeft", "Enter"]) await page.keyboard.press(key, { delay: 50 });
    await sees(card("Steps").locator("[aria-current=true]"), /^s998$/);
    expect(await card("Steps").locator("li").count()).toBe(1000);
    expect(await page.locator(".node").count()).toBeLessThan(100);

    await page.keyboard.press("/");
    await page.locator("input[type=search]:focus").waitFor();
  });
});
