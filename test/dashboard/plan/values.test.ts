import { describe, expect, test } from "vitest";
import { CHROMIUM, dashboard, sees } from "../browser.ts";

describe.skipIf(!CHROMIUM)("the values written into a plan", () => {
  test("can be changed in a form, for a direct call, a plan drafted with no model, and an expression", async () => {
    const { box, page, api, button, card, enter, visit } = await dashboard();
    async function change(fields) {
      await button("Change inputs").click();
      for (const [label, text] of Object.entries(fields)) await page.getByLabel(label).fill(text);
      await button("Review").click();
      await card("Changes").waitFor();
      await button("Run").click();
    }
    await api("run", { id: "lab.say", inputs: { words: "old" } });
    await enter(`plans/${(await api("jobs"))[0].plan_id}`);
    await change({ "call › words": "${{ 1 + 1 }} stays text" });
    await sees(card("Result"), "${{ 1 + 1 }} stays text");

    box.write("a.txt", "first file");
    box.write("b.txt", "second file");
    await visit(`plans/${(await api("ask", { request: "read the file a.txt" })).plan.id}`);
    await change({ path: "b.txt" });
    await sees(card("Result"), "second file");

    const steps = [{ id: "big", value: "${{ inputs.sizes.filter(size => size > 100).join(' and ') }}" }];
    const inputs = { sizes: { type: "array", default: [50] } };
    await visit(`plans/${(await api("plans", { plan: { inputs, steps } })).plan.id}`);
    await change({ sizes: "[1, 20, 30]", "big step › value": steps[0].value.replace("100", "10") });
    await sees(card("Result"), "20 and 30");
  });

  test("a text keeps its line ends when it is edited, and a diff shows where they differ", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    box.write("a.txt", "one\n");
    const steps = [{ id: "save", use: "fs.write", with: { path: "a.txt", content: "one\r\n", overwrite: true } }];
    await enter(`plans/${(await api("plans", { plan: { steps } })).plan.id}`);
    await button("Change inputs").click();
    await page.getByLabel("save › content").fill("one\ntwo\n");
    await button("Review").click();
    await card("Changes").waitFor();
    await button("Preview").click();
    await sees(card("Preview"), "+two\\u000d");
    await button("Approve").click();
    await card("Result").waitFor();
    expect(box.read("a.txt")).toBe("one\r\ntwo\r\n");
  });

  test("a script and a query are shown line by line, as they were written", async () => {
    const { api, card, enter } = await dashboard();
    const script = "for name in *.log; do\n  echo 'found' \"$name\"\ndone";
    const sql = "SELECT *\nFROM t WHERE name = 'Ann'";
    const steps = [
      { id: "list", use: "script.read", with: { script } },
      { id: "rows", use: "data.query", with: { sql, tables: { t: "a.csv" } } },
    ];
    await enter(`plans/${(await api("plans", { plan: { steps } })).plan.id}`);
    await sees(card("Steps"), "data.query tables=");
    expect(await card("Steps").locator(".code > div").allTextContents()).toEqual(`${script}\n${sql}`.split("\n"));
  });
});
