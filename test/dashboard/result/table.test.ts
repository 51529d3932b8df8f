import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CHROMIUM, dashboard, sees } from "../browser.ts";

const column = (page, at) => expect.poll(() => page.locator(`.rows td:nth-child(${at})`).allTextContents());

describe.skipIf(!CHROMIUM)("results in a browser", () => {
  test("grouped numbers come first, as a chart and a table that sorts, with JSON one click away", async () => {
    const { page, api, button, card, enter } = await dashboard();
    const value = [
      { region: "<b>north</b>", total: 1234567.125 },
      { region: "=1+1", total: 90 },
      { region: "east", total: 200 },
    ];
    const { job } = await api("execute", { plan: { steps: [{ id: "sums", value }] } });
    await enter(`jobs/${job.id}`);
    await sees(card("Result").getByRole("figure"), "total by region");
    expect(await page.getByRole("region").first().getAttribute("aria-label")).toBe("Result");
    await column(page, 2).toEqual(["1,234,567.125", "90", "200"]);
    await button("total").click();
    await column(page, 1).toEqual(["=1+1", "east", "<b>north</b>"]);

    const saved = page.waitForEvent("download");
    await button("Download as CSV").click();
    expect(readFileSync(await (await saved).path(), "utf8")).toBe(
      `region,total\n"'=1+1",90\neast,200\n<b>north</b>,1234567.125\n`,
    );
    await button("JSON").click();
    expect(JSON.parse(await card("Result").locator("pre").textContent())).toEqual(value);
  });

  test("shows sizes and dates as people write them", async () => {
    const { box, page, api, enter } = await dashboard();
    box.write("a.bin", "x".repeat(2500));
    const { job } = await api("execute", { plan: { steps: [{ id: "files", use: "fs.list" }] } });
    await enter(`jobs/${job.id}`);
    await column(page, 4).toEqual(["2.5 kB"]);
    await column(page, 5).toEqual([expect.stringMatching(/^\w{3} \d+, \d{4}, /)]);
  });

  test("sorts and filters 100,000 rows, drawing only the first", async () => {
    const { box, page, api, button, card, enter } = await dashboard();
    const lines = Array.from({ length: 100_000 }, (_, at) => `${at},name ${at}`);
    box.write("rows.csv", ["id,name", ...lines].join("\n"));
    const { job } = await api("execute", {
      plan: { steps: [{ id: "rows", use: "data.read", with: { path: "rows.csv" } }] },
    });
    await enter(`jobs/${job.id}`);
    await sees(card("Result"), "100,000 rows");
    await button("id").click();
    await button("id").click();
    await sees(card("Result").getByRole("row").nth(1), "name 99999");
    expect(await card("Result").getByRole("row").count()).toBe(51);
    await page.getByRole("searchbox").fill("name 77777");
    await column(page, 1).toEqual(["77777"]);
  });

  test("filters by what the cells show or hold, and keeps the filter while the JSON is looked at", async () => {
    const { page, api, button, enter } = await dashboard();
    const value = Array.from({ length: 12 }, (_, id) => ({
      id,
      total: id * 10_000,
      at: new Date(Date.UTC(2026, id, 15)).toISOString(),
    }));
    await enter(`jobs/${(await api("execute", { plan: { steps: [{ id: "rows", value }] } })).job.id}`);
    for (const [words, id] of [
      ["20,000", "2"],
      ["30000", "3"],
      ["May 1", "4"],
    ]) {
      await page.getByRole("searchbox").fill(words);
      await column(page, 1).toEqual([id]);
    }
    await button("JSON").click();
    await page.getByRole("searchbox").waitFor({ state: "hidden" });
    await button("Table").click();
    expect(await page.getByRole("searchbox").inputValue()).toBe("May 1");
  });

  test("shows a job's notices with its result", async () => {
    const { api, card, enter } = await dashboard();
    const steps = [
      { id: "sizes", for_each: "${{ inputs.rows }}", value: "${{ item.size }}", on_error: "continue" },
      { id: "absent", use: "lab.need", with: { file: "absent" }, on_error: "continue" },
    ];
    const plan = { inputs: { rows: { type: "array" } }, steps };
    const { job } = await api("execute", { plan, inputs: { rows: [{ size: 1 }, {}] } });
    await enter(`jobs/${job.id}`);
    await sees(card("Result").getByRole("status"), "1 of 2 items failed");
    await sees(card("Result").getByRole("status"), "after a failure in absent");
  });
});
