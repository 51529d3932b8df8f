import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { fromClock, toClock } from "../../src/expression/functions/time-zone.ts";
import { render } from "../../src/expression/template.ts";

afterEach(() => vi.unstubAllEnvs());

const now = Date.parse("2030-01-30T14:00:00Z");
function inZone(zone, source) {
  vi.stubEnv("TZ", zone);
  return render(`\${{ ${source} }}`, {}, { now, zone });
}

describe.each([
  [
    "Pacific/Auckland",
    {
      "today()": "2030-01-31",
      'today("UTC")': "2030-01-30",
      "now()": "2030-01-30T14:00:00.000Z",
      'formatDate(now(), "YYYY-MM-DD HH:mm")': "2030-01-31 03:00",
      'formatDate(now(), "YYYY-MM-DDTHH:mm:ssZ")': "2030-01-30T14:00:00Z",
      'startOf(now(), "day")': "2030-01-31T00:00:00.000+13:00",
      'startOf(now(), "month").slice(0, 10)': "2030-01-01",
      'addTime(today(), "-1d").slice(0, 10)': "2030-01-30",
      'addTime(now(), "-1d")': "2030-01-29T14:00:00.000Z",
      'localTime(startOf(today(), "week"))': "2030-01-28T00:00:00+13:00",
      "new Date().getDate()": 31,
    },
  ],
  [
    "America/Los_Angeles",
    {
      'formatDate("2030-03-01", "D MMM")': "1 Mar",
      'date("2030-03-01 09:00")': "2030-03-01T17:00:00.000Z",
      'date("2030-03-01T09:00Z")': "2030-03-01T09:00:00.000Z",
      'addTime("2030-03-10", "1d")': "2030-03-11T00:00:00.000-07:00",
      'dateDiff("2030-03-11", "2030-03-10", "days")': 1,
      'dateDiff("2030-03-11", "2030-03-10", "hours")': 23,
    },
  ],
  ["Asia/Kolkata", { 'startOf(now(), "hour")': "2030-01-30T13:30:00.000Z" }],
])("in %s", (zone, cases) => {
  test.each(Object.entries(cases))("%s", (source, expected) => expect(inZone(zone, source)).toBe(expected));
});

test.each(["America/Santiago", "Europe/London", "Australia/Lord_Howe"])("the clocks of %s agree with Date", (zone) => {
  vi.stubEnv("TZ", zone);
  const quarterHour = 15 * 60_000;
  const start = Date.parse("2024-01-01");
  for (let time = start; time < Date.parse("2025-01-01"); time += quarterHour) {
    const asLocalText = new Date(time).toISOString().slice(0, -1);
    if (fromClock(time, zone) !== Date.parse(asLocalText)) expect.fail(asLocalText);
  }
  const property = fc.property(fc.integer({ min: 2 ** 39, max: 2 ** 41 }), (time) => {
    expect(toClock(time, zone)).toBe(time - new Date(time).getTimezoneOffset() * 60_000);
  });
  fc.assert(property, { seed: 1 });
});
