import { own } from "../../core/value.ts";
import { fail, quote } from "../error.ts";
import { INTEGER, NUMBER, TEXT } from "../variants.ts";
import { define, type FunctionEntry, type Runtime, type Table } from "./entry.ts";
import { DAY, fromClock, isLoaded, offsetAt, toClock, type Zone } from "./time-zone.ts";

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** The dates of HTTP, mail, feeds and git, which name their month and their zone. */
const SPELT_OUT = /^\w{3},? (\d\d? [a-z]{3}|[a-z]{3} \d\d?) [\d: ]+ (GMT|UTC|[+-]\d{4})$/i;
const YEAR_0 = -62_167_219_200_000;
const YEAR_10000 = 253_402_300_800_000;

function parseDate(text: string, zone: Zone): number {
  const [, day, time = "00:00", offset] = ISO.exec(text) ?? [];
  if (!day) return SPELT_OUT.test(text) ? Date.parse(text) : Number.NaN;
  // `Date` would take 30 February as a day in March.
  if (new Date(day).getUTCDate() !== Number(day.slice(8))) return Number.NaN;
  const parsed = Date.parse(`${day}T${time}${offset && /\d/.test(offset) ? offset.padEnd(5, "0") : "Z"}`);
  return offset || Number.isNaN(parsed) ? parsed : fromClock(parsed, zone);
}

/** Milliseconds since 1970. Text that names no zone is read in the given one. */
export function instant(date: string | number | bigint, zone?: Zone): number {
  const time = typeof date === "string" ? parseDate(date.trim(), zone) : Number(date);
  if (time >= YEAR_0 && time < YEAR_10000) return time;
  return fail(
    `${quote(String(date))} is not a date`,
    "A date is ISO text, such as 2030-01-31 or 2030-01-31T09:00:00Z, or milliseconds since 1970.",
  );
}

const iso = (time: number): string => new Date(instant(time)).toISOString();

/** A moment as the zone's clocks show it, followed by their offset: 2030-01-31T09:00:00.000+13:00. */
function isoWithOffset(time: number, zone: Zone): string {
  const offset = offsetAt(time, zone);
  if (offset === 0) return iso(time);
  const hoursAndMinutes = iso(Math.abs(offset)).slice(11, 16);
  return `${iso(time + offset).slice(0, -1)}${offset < 0 ? "-" : "+"}${hoursAndMinutes}`;
}

/** Plans take a day from the first ten characters of a date. In UTC, a day's start could begin with the day before. */
const isoKeepingDay = (time: number, zone: Zone): string =>
  startOf(time, "day", zone) === time ? isoWithOffset(time, zone) : iso(time);

const LENGTHS = { millisecond: 1, second: 1000, minute: 60_000, hour: 3_600_000, day: DAY, week: 7 * DAY };
const MONTHS = { month: 1, year: 12 };
type Unit = keyof typeof LENGTHS | keyof typeof MONTHS;
const SHORT: Record<string, Unit> = {
  ms: "millisecond",
  s: "second",
  m: "minute",
  min: "minute",
  h: "hour",
  d: "day",
  w: "week",
  mo: "month",
  y: "year",
};

function unitOf(word: string): Unit {
  const unit = own(SHORT, word) ?? Object.values(SHORT).find((name) => name === word || `${name}s` === word);
  return (
    unit ??
    fail(
      `${quote(word)} is not a unit of time`,
      `The units are ${Object.keys(SHORT).join(", ")}, or words such as "days".`,
    )
  );
}

/** A day or anything longer is counted on the calendar, because a day on which the clocks change is not 24 hours. */
const isCalendarUnit = (unit: Unit): boolean => ["day", "week", "month", "year"].includes(unit);

/** Adds to a moment in UTC, or to a clock reading. */
function addPlainly(time: number, amount: number, unit: Unit): number {
  if (unit !== "month" && unit !== "year") return time + amount * LENGTHS[unit];
  if (!Number.isInteger(amount)) fail("months and years can only be added whole");
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + amount * MONTHS[unit]);
  // A month after 31 January is the last day of February.
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return date.getTime();
}

function add(time: number, amount: number, unit: Unit, zone: Zone): number {
  if (!isCalendarUnit(unit) || amount === 0) return instant(addPlainly(time, amount, unit));
  return fromClock(instant(addPlainly(toClock(time, zone), amount, unit)), zone);
}

/** The whole units between two moments in UTC, or between two clock readings. */
function wholeUnits(later: number, earlier: number, unit: Unit): number {
  if (unit !== "month" && unit !== "year") return Math.trunc((later - earlier) / LENGTHS[unit]);
  if (later < earlier) return -wholeUnits(earlier, later, unit);
  const [end, start] = [new Date(later), new Date(earlier)];
  const months = (end.getUTCFullYear() - start.getUTCFullYear()) * 12 + end.getUTCMonth() - start.getUTCMonth();
  const wholeMonths = addPlainly(earlier, months, "month") > later ? months - 1 : months;
  return Math.trunc(wholeMonths / MONTHS[unit]);
}

function startOf(time: number, unit: Unit, zone: Zone): number {
  const reading = toClock(time, zone);
  if (unit === "year") return instant(`${iso(reading).slice(0, 4)}-01-01`, zone);
  if (unit === "month") return instant(`${iso(reading).slice(0, 7)}-01`, zone);
  const firstMonday = unit === "week" ? 4 * DAY : 0;
  const start = Math.floor((reading - firstMonday) / LENGTHS[unit]) * LENGTHS[unit] + firstMonday;
  return isCalendarUnit(unit) ? fromClock(start, zone) : time - (reading - start);
}

/** The zone that an expression names, or else the job's. Loading a zone is slow, so it is paid for. */
function chosenZone(runtime: Runtime, named: string | undefined): Zone {
  if (!named) return runtime.zone;
  runtime.budget.spend(isLoaded(named) ? 100 : 10_000);
  return named;
}

const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const DAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

function format(time: number, pattern: string): string {
  const [YYYY = "", MM, DD, HH, mm, ss, SSS] = iso(time).split(/\D/);
  const MMMM = MONTH_NAMES[Number(MM) - 1];
  const dddd = DAY_NAMES[new Date(time).getUTCDay()];
  const h = Number(HH) % 12 || 12;
  const tokens = {
    ...{ YYYY, yyyy: YYYY, YY: YYYY.slice(2) },
    ...{ MMMM, MMM: MMMM?.slice(0, 3), MM, M: Number(MM) },
    ...{ DD, dd: DD, D: Number(DD), dddd, ddd: dddd?.slice(0, 3) },
    ...{ HH, H: Number(HH), hh: String(h).padStart(2, "0"), h, mm, ss, SSS },
    ...{ A: Number(HH) < 12 ? "AM" : "PM", T: "T", Z: "Z" },
  };
  const advice = `Use ${Object.keys(tokens).join(", ")}, and put other words in [brackets].`;
  if (/%[a-z]/i.test(pattern)) fail("`formatDate` does not read % codes", advice);
  return pattern.replace(/\[([^[\]]*)\]|([a-z])\2*/gi, (token, words?: string) =>
    String(words ?? own(tokens, token) ?? fail(`${quote(token)} means nothing in a date's format`, advice)),
  );
}

export const DATE_COST = 20;

export const dates: Table = {
  now: define([], TEXT, ({ now }) => iso(now)),
  today: define(["text?"], TEXT, (runtime, zone) => iso(toClock(runtime.now, chosenZone(runtime, zone))).slice(0, 10)),
  date: define(["date..."], TEXT, ({ now }, given) =>
    given.length > 1
      ? fail("a date is made from one value", 'Write it as text: `date("2030-01-31")`.')
      : iso(given[0] ?? now),
  ),
  addTime: define(["date", "any", "text?"], TEXT, ({ budget, zone }, time, amount, unit = "") => {
    const [, number, word] = /^([+-]?\d+(?:\.\d+)?) ?([a-z]+)$/.exec(budget.join([amount, unit])) ?? [];
    if (!word)
      return fail(
        "`addTime` needs an amount and a unit",
        'Write `addTime(date, "-7d")` or `addTime(date, 2, "months")`.',
      );
    return isoKeepingDay(add(time, Number(number), unitOf(word), zone), zone);
  }),
  dateDiff: define(["date", "date", "text"], INTEGER, ({ zone }, later, earlier, word) => {
    const unit = unitOf(word);
    const clockZone = isCalendarUnit(unit) ? zone : "UTC";
    return wholeUnits(toClock(later, clockZone), toClock(earlier, clockZone), unit);
  }),
  startOf: define(["date", "text"], TEXT, ({ zone }, time, unit) =>
    isoKeepingDay(startOf(time, unitOf(unit), zone), zone),
  ),
  localTime: define(["date"], TEXT, ({ zone }, time) => isoWithOffset(time, zone).replace(/\.\d+/, "")),
  formatDate: define(["date", "text?", "text?"], TEXT, (runtime, time, pattern = "YYYY-MM-DD", zone) => {
    runtime.budget.spend(DATE_COST + pattern.length);
    // A format that says its time is in UTC must be true of it.
    const statedZone = /Z|UTC|GMT/.test(pattern) ? "UTC" : undefined;
    return format(toClock(time, chosenZone(runtime, zone || statedZone)), pattern);
  }),
  "Date.now": define([], NUMBER, ({ now }) => now),
  "Date.parse": define(["date"], NUMBER, (_, time) => time),
};

const parts = (["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"] as const).map(
  (part): [string, FunctionEntry] => [
    `get${part}`,
    define(["date"], INTEGER, ({ zone }, time) => new Date(toClock(time, zone))[`getUTC${part}`]()),
  ],
);

export const dateMethods: Table = {
  getTime: define(["date"], NUMBER, (_, time) => time),
  toISOString: define(["date"], TEXT, (_, time) => iso(time)),
  ...Object.fromEntries(parts),
};
