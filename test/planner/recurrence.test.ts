import { expect, test } from "vitest";
import { asksForRecurrence } from "../../src/planner/recurrence.ts";
import { orders, shop } from "./shop.ts";

const REQUEST = "Every weekday at 9, list the orders";
const regularly = (schedule) => ({ schedule, ...orders() });

test.each([
  [REQUEST, true],
  ["every 15 minutes check the site", true],
  ["back up the notes every night", true],
  ["list the orders daily at 8:30", true],
  ["the total for every month", false],
  ["show each day's sales", false],
  ["make the weekly report", false],
  ['write "every day at 9" to motto.txt', false],
  ["every minute check the site until it is up", false],
])("%s asks for a schedule: %s", (request, expected) => expect(asksForRecurrence(request)).toBe(expected));

test("a bad cron line goes back, and the offered command adds the schedule", async () => {
  const { behest, model, cli } = await shop(regularly("9 * 1-5"), regularly("0 9 30 2 *"), regularly("0 9 * * 1-5"));
  const { plan, schedule } = await behest.ask(REQUEST);
  expect(model.prompt(1)).toContain("needs 5 or 6");
  expect(model.prompt(2)).toContain("never fires");
  expect(schedule.command).toBe(`behest schedules add ${schedule.name} ${plan.id} --cron '0 9 * * 1-5'`);
  expect(await behest.schedules.list()).toEqual([]);
  const added = await cli("schedules", "add", schedule.name, plan.id, "--cron", schedule.cron);
  expect(added.data.schedule).toMatchObject({ plan_id: plan.id, next_run: schedule.next_at });
});

test("neither --yes, recall nor a revision turns it into one run", async () => {
  const { behest } = await shop(regularly("0 9 * * 1-5"), orders({ limit: 3 }));
  const held = { code: 77, suggestion: expect.stringContaining("behest schedules add") };
  await expect(behest.ask("werktags um 9 die Bestellungen", { yes: true })).rejects.toMatchObject(held);
  const [{ id }] = await behest.plans.list();
  await expect(behest.ask("only 3", { revise: id, yes: true })).rejects.toMatchObject(held);
  expect(await behest.jobs.list()).toEqual([]);
  await behest.execute(id);
  expect((await behest.ask("werktags um 9 die Bestellungen")).planner).toBe("model");
});

test("a draft that forgets the schedule goes back, and does not run unseen", async () => {
  const { behest, model } = await shop(orders());
  await expect(behest.ask(REQUEST, { yes: true })).rejects.toMatchObject({ code: 77 });
  expect(model.prompt()).toContain("the plan has no schedule");
});
