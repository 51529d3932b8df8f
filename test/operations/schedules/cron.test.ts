import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { checkTiming, nextTime } from "../../../src/operations/schedules/cron.ts";

function times(cron, tz, from, count) {
  const found = [];
  for (let at = from; found.length < count; found.push(at)) at = nextTime({ cron, tz }, new Date(at));
  return found;
}

const short = (iso) => iso.slice(5, 16);

// New York skips 02:00 to 03:00 on 14 March 2027 (07:00 UTC), and has 01:00 to 02:00 twice on 7 November (05:00 to 07:00).
test.each([
  ["a time in the skipped hour runs just after it", "30 2 * * *", "03-13T12:00", ["03-14T07:00", "03-15T06:30"]],
  ["two times that the skip joins run once", "0 2,3 * * *", "03-13T12:00", ["03-14T07:00", "03-15T06:00"]],
  ["an interval goes on over the skip", "*/30 * * * *", "03-14T06:15", ["03-14T06:30", "03-14T07:00", "03-14T07:30"]],
  ["a time in the doubled hour runs once", "30 1 * * *", "11-06T12:00", ["11-07T05:30", "11-08T06:30"]],
  ["so does a list of times", "30 1,13 * * *", "11-07T00:00", ["11-07T05:30", "11-07T18:30"]],
  ["a late run in the second hour is not repeated", "30 1 * * *", "11-07T06:10", ["11-08T06:30"]],
  ["an interval runs in both hours", "0 * * * *", "11-07T04:30", ["11-07T05:00", "11-07T06:00", "11-07T07:00"]],
  ["nine stays nine", "0 9 * * *", "11-06T00:00", ["11-06T13:00", "11-07T14:00"]],
])("%s", (_, cron, from, expected) => {
  expect(times(cron, "America/New_York", `2027-${from}Z`, expected.length).map(short)).toEqual(expected);
});

test.each(["Australia/Lord_Howe", "America/Santiago", "Europe/London", "Asia/Kathmandu"])(
  "a daily line runs once on each day of a year in %s",
  (tz) => {
    const day = new Intl.DateTimeFormat("sv", { timeZone: tz });
    for (const cron of ["0 0 * * *", "30 1 * * *", "15 2 * * *", "30 23 * * *"]) {
      const runs = times(cron, tz, "2027-01-01T00:00Z", 365);
      const days = runs.map((at) => Date.parse(day.format(new Date(at))) / 86_400_000);
      expect(days.map((number) => number - days[0])).toEqual([...days.keys()]);
    }
  },
);

const hasSystemd = spawnSync("systemd-analyze", ["calendar", "--base-time=@0", "daily"]).status === 0;

test.runIf(hasSystemd).each([
  ["0 9 * * 1-5", "Mon..Fri 09:00", "Europe/Paris"],
  ["0 18 L * *", "*-*~1 18:00", "America/Los_Angeles"],
  ["0 9 * * MON#1", "Mon *-*-1..7 09:00", "Australia/Sydney"],
  ["0 12 29 2 *", "*-02-29 12:00", "Asia/Tokyo"],
])("%s fires when systemd's %s does", (cron, calendar, tz) => {
  const args = ["calendar", "--iterations=12", "--base-time=2027-03-20 00:00 UTC", `${calendar} ${tz}`];
  const { stdout } = spawnSync("systemd-analyze", args, { env: { ...process.env, TZ: "UTC" }, encoding: "utf8" });
  const expected = [...stdout.matchAll(/(\S+) (\S+) UTC$/gm)].map(([, day, time]) => `${day}T${time}.000Z`);
  expect(times(cron, tz, "2027-03-20T00:00Z", 12)).toEqual(expected);
});

test.each(["@daily", " 0  9 * * mon-fri ", "*/5 * * * * *", "0 9 */2 * *", "0 9 */2 * +1", "0 9 1-31/2 * 1"])(
  "%s is taken",
  (cron) => expect(() => checkTiming({ cron, tz: "UTC" })).not.toThrow(),
);

test.each([
  ["0 12 * * ? *", "has ? in a field"],
  ["0 12 ? * 2 *", "has ? in a field"],
  ["0 9, 17 * * *", "has a space in a list"],
  ["0 9 * * Monday-Friday", "has the weekday Monday"],
])("%s is refused with its cause", (cron, cause) => expect(() => checkTiming({ cron, tz: "UTC" })).toThrow(cause));
