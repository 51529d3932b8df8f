import { own } from "../../core/value.ts";
import { fail, quote } from "../error.ts";
import { INTEGER, NUMBER, TEXT } from "../variants.ts";
import { define, type FunctionEntry, type Runtime, type Table } from "./entry.ts";

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
/** The dates of HTTP, mail, feeds and git, which name their month and their zone. */
const SPELT_OUT = /^\w{3},? (\d\d? [a-z]{3}|[a-z]{3} \d\d?) [\d: ]+ (GMT|UTC|[+-]\d{4})$/i;
const YEAR_0 = -62_167_219_200_000;
const YEAR_10000 = 253_402_300_800_000;

function parseDate(text: string): number {
  const [, day, time = "00:00", zone = "Z"] = ISO.exec(text) ?? [];
  if (!day) return SPELT_OUT.test(text) ? Date.parse(text) : Number.NaN;
  // `Date` would take 30 February as a day in March.
  if (new Date(day).getUTCDate() !== Number(day.slice(8))) return Number.NaN;
  return Date.parse(`${day}T${time}${/\d/.test(zone) ? zone.padEnd(5, "0") : "Z"}`);
}

/** Milliseconds since 1970. Text that names no zone is UTC, so that every machine agrees. */
export function instant(date: string | number | bigint): number {
  const time = typeof date === "string" ? parseDate(date.trim()) : Number(date);
  if (time >= YEAR_0 && time < YEAR_10000) return time;
  return fail(
    `${quote(String(date))} is not a date`,
    "A date is ISO text, such as 2030-01-31 or 2030-01-31T09:00:00Z, or milliseconds since 1970.",
  );
}

const iso = (time: number): string => new Date(instant(time)).toISOString();

const DAY = 86_400_000;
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

function add(time: number, amount: number, unit: Unit): number {
  if (unit !== "month" && unit !== "year") return time + amount * LENGTHS[unit];
  if (!Number.isInteger(amount)) fail("months and years can only be added whole");
  const date = new Date(time);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + amount * MONTHS[unit]);
  // A month after 31 January is the last day of February.
  if (date.getUTCDate() !== day) date.setUTCDate(0);
  return date.getTime();
}

function wholeUnits(later: number, earlier: number, unit: Unit): number {
  if (unit !== "month" && unit !== "year") return Math.trunc((later - earlier) / LENGTHS[unit]);
  if (later < earlier) return -wholeUnits(earlier, later, unit);
  const [a, b] = [new Date(later), new Date(earlier)];
  const months = (a.getUTCFullYear() - b.getUTCFullYear()) * 12 + a.getUTCMonth() - b.getUTCMonth();
  return Math.trunc((add(earlier, months, "month") > later ? months - 1 : months) / MONTHS[unit]);
}

function startOf(time: number, unit: Unit): number {
  if (unit === "year") return instant(`${iso(time).slice(0, 4)}-01-01`);
  if (unit === "month") return instant(`${iso(time).slice(0, 7)}-01`);
  const firstMonday = unit === "week" ? 4 * DAY : 0;
  return Math.floor((time - firstMonday) / LENGTHS[unit]) * LENGTHS[unit] + firstMonday;
}

const clocks = new Map<string, Intl.DateTimeFormat>();

/** The instant at which a UTC clock reads what the zone's clock reads at `time`. */
function inZone(time: number, zone: string | undefined, { budget }: Runtime): number {
  if (!zone) return time;
  budget.spend(clocks.has(zone) ? 100 : 10_000);
  try {
    if (!clocks.has(zone))
      clocks.set(zone, new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" }));
  } catch {
    fail(`${quote(zone)} is not a time zone`, 'Name one such as "Europe/Paris".');
  }
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(clocks.get(zone)?.format(time) ?? "") ?? [];
  return time + (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const DAY_NAMES = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

function format(time: number, pattern: string): string {
  const [YYYY = "", MM, DD, HH, mm, ss, SSS] = iso(time).split(/\D/);
  const MMMM = MONTH_NAMES[Number(MM) - 1];
  const dddd = DAY_NAMES[new Date(time).getUTCDay()];
  const h = Number(HH) % 12 || 12;
  const tokens = {
    ...{
      YYYY,
      yyyy: YYYY,
      YY: YYYY.slice(2),
      MMMM,
      MMM: MMMM?.slice(0, 3),
      MM,
      M: Number(MM),
      DD,
      dd: DD,
      D: Number(DD),
    },
    ...{ dddd, ddd: dddd?.slice(0, 3), HH, H: Number(HH), hh: String(h).padStart(2, "0"), h, mm, ss, SSS },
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
  today: define(["text?"], TEXT, (runtime, zone) => iso(inZone(runtime.now, zone, runtime)).slice(0, 10)),
  date: define(["date..."], TEXT, ({ now }, given) =>
    given.length > 1
      ? fail("a date is made from one value", 'Write it as text: `date("2030-01-31")`.')
      : iso(given[0] ?? now),
  ),
  addTime: define(["date", "any", "text?"], TEXT, ({ budget }, time, amount, unit = "") => {
    const [, number, word] = /^([+-]?\d+(?:\.\d+)?) ?([a-z]+)$/.exec(budget.join([amount, unit])) ?? [];
    if (!word)
      return fail(
        "`addTime` needs an amount and a unit",
        'Write `addTime(date, "-7d")` or `addTime(date, 2, "months")`.',
      );
    return iso(add(time, Number(number), unitOf(word)));
  }),
  dateDiff: define(["date", "date", "text"], INTEGER, (_, later, earlier, unit) =>
    wholeUnits(later, earlier, unitOf(unit)),
  ),
  startOf: define(["date", "text"], TEXT, (_, time, unit) => iso(startOf(time, unitOf(unit)))),
  formatDate: define(["date", "text?", "text?"], TEXT, (runtime, time, pattern = "YYYY-MM-DD", zone) => {
    runtime.budget.spend(DATE_COST + pattern.length);
    return format(inZone(time, zone, runtime), pattern);
  }),
  "Date.now": define([], NUMBER, ({ now }) => now),
  "Date.parse": define(["date"], NUMBER, (_, time) => time),
};

const parts = (["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"] as const).map(
  (part): [string, FunctionEntry] => [
    `get${part}`,
    define(["date"], INTEGER, (_, time) => new Date(time)[`getUTC${part}`]()),
  ],
);

export const dateMethods: Table = {
  getTime: define(["date"], NUMBER, (_, time) => time),
  toISOString: define(["date"], TEXT, (_, time) => iso(time)),
  ...Object.fromEntries(parts),
};
