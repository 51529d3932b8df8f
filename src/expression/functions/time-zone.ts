// Moments and clock readings, both in milliseconds. A zone's clock reading is the moment at which a clock in UTC would
// show the same, so `Date`'s UTC methods do calendar arithmetic on it.

import { fail, quote } from "../error.ts";

export const DAY = 86_400_000;
const MINUTE = 60_000;
const MOST_DAYS_KEPT = 100_000;

/** A name such as Europe/Paris, or nothing for the machine's own zone. */
export type Zone = string | undefined;

/** Asking `Intl` is slow, so each zone keeps its offset at the start of the days that it was asked about. */
const zones = new Map<string, { format: Intl.DateTimeFormat; offsets: Map<number, number> }>();

function rulesOf(zone: string) {
  try {
    const rules = zones.get(zone) ?? {
      format: new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" }),
      offsets: new Map<number, number>(),
    };
    zones.set(zone, rules);
    return rules;
  } catch {
    return fail(`${quote(zone)} is not a time zone`, 'Name one such as "Europe/Paris".');
  }
}

export const isLoaded = (zone: string): boolean => zones.has(zone);

function lookUpOffset(time: number, format: Intl.DateTimeFormat): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
}

/** How far the zone's clocks are ahead of UTC at a moment. */
export function offsetAt(time: number, zone: Zone): number {
  if (zone === "UTC") return 0;
  if (zone === undefined) return -Math.trunc(new Date(time).getTimezoneOffset()) * MINUTE;
  const { format, offsets } = rulesOf(zone);
  if (offsets.size > MOST_DAYS_KEPT) offsets.clear();
  const atStartOf = (day: number) => {
    if (!offsets.has(day)) offsets.set(day, lookUpOffset(day * DAY, format));
    return offsets.get(day) as number;
  };
  const day = Math.floor(time / DAY);
  const clocksChange = atStartOf(day) !== atStartOf(day + 1);
  return clocksChange ? lookUpOffset(time, format) : atStartOf(day);
}

export const toClock = (time: number, zone: Zone): number => time + offsetAt(time, zone);

/** As in JavaScript, a reading that occurs twice is the earlier moment, and one that the clocks skip moves forward. */
export function fromClock(reading: number, zone: Zone): number {
  const byEarlierOffset = reading - offsetAt(reading - DAY, zone);
  if (toClock(byEarlierOffset, zone) === reading) return byEarlierOffset;
  const byLaterOffset = reading - offsetAt(reading + DAY, zone);
  return toClock(byLaterOffset, zone) === reading ? byLaterOffset : byEarlierOffset;
}
