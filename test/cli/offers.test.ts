import { expect, test } from "vitest";
import { plan, read, withFiles } from "../planner/look/support.ts";
import { orders, shop } from "../planner/shop.ts";
import { atTerminal, hasTerminal, KEYS } from "../support/terminal.ts";

test.skipIf(!hasTerminal).each([
  ["y", true],
  [KEYS.enter, false],
])("at a terminal the values are shown first, and %j sends them: %s", async (key, isSent) => {
  const box = await withFiles({ samples: ["sales.csv"] }, plan(read("sales.csv")));
  const terminal = atTerminal(box, ["ask", "read sales.csv"]);
  expect(await terminal.waitFor("Send them, for this one request?")).toContain("Northmark");
  terminal.press(key);
  await terminal.menu();
  expect(box.model.prompt().includes("Northmark")).toBe(isSent);
});

test.skipIf(!hasTerminal)("the review offers the schedule", async () => {
  const box = await shop({ schedule: "0 9 * * 1-5", ...orders() });
  const terminal = atTerminal(box, ["ask", "Every weekday at 9, list the orders"]);
  expect(await terminal.menu()).toContain("It is meant to run regularly: At 09:00");
  await terminal.choose("Schedule");
  await terminal.waitFor("Scheduled orders-");
  expect(await terminal.exitCode()).toBe(0);
  expect(await box.behest.schedules.list()).toMatchObject([{ cron: "0 9 * * 1-5" }]);
  expect(await box.behest.jobs.list()).toEqual([]);
});
