// Points in time, each with the expression that gives it again on another day.

import type { Schema } from "../../core/schema.ts";

export interface Moment {
  /** When it is, for a request that is made now. */
  date: Date;
  /** How a job works it out from its own clock. A fixed moment, such as 2026-03-03, has none. */
  relative?: { base: string; amount: number; unit: string };
}

/** The units of time, as `addTime` writes them. */
const UNIT_SIGNS: Record<string, string> = {
  second: "s",
  minute: "m",
  hour: "h",
  day: "d",
  week: "w",
  month: "mo",
  year: "y",
};
const UNIT_MS: Record<string, number> = { second: 1000, minute: 60_000, hour: 3_600_000 };

const relativeTo = (base: string, date: Date): Moment => ({ date, relative: { base, amount: 0, unit: "day" } });

function expressionOf({ relative }: Moment): string | undefined {
  if (!relative) return undefined;
  const { base, amount, unit } = relative;
  return amount === 0 ? base : `addTime(${base}, "${amount}${UNIT_SIGNS[unit]}")`;
}

function shiftDate(date: Date, amount: number, unit: string): Date {
  const moved = new Date(date);
  const length = UNIT_MS[unit];
  if (length) moved.setTime(+date + amount * length);
  else if (unit === "day" || unit === "week") moved.setDate(date.getDate() + amount * (unit === "week" ? 7 : 1));
  else {
    moved.setMonth(date.getMonth() + amount * (unit === "year" ? 12 : 1));
    // A month before 31 March is the end of February.
    if (moved.getDate() !== date.getDate()) moved.setDate(0);
  }
  return moved;
}

/** The moment that is so many units later, or earlier if the amount is negative. */
export function shift(moment: Moment, amount: number, unit: string): Moment {
  const date = shiftDate(moment.date, amount, unit);
  const { relative } = moment;
  if (!relative) return { date };
  // Two shifts in one unit are written as one.
  if (relative.unit === unit) return { date, relative: { ...relative, amount: relative.amount + amount } };
  return { date, relative: { base: expressionOf(moment) as string, amount, unit } };
}

/** The end of a period as an input takes it. A day ends a second before the next, but "30 days ago" is a point already. */
export const lastMomentBefore = (end: Moment): Moment =>
  end.relative?.base === "now()" ? end : shift(end, -1, "second");

function firstDateOf(date: Date, unit: string): Date {
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  if (unit === "year") return new Date(year, 0, 1);
  if (unit === "month") return new Date(year, month, 1);
  const daysSinceMonday = (date.getDay() + 6) % 7;
  return new Date(year, month, unit === "week" ? day - daysSinceMonday : day);
}

/** The start of the day, week, month or year that a moment is in. Weeks start on Monday. */
export function startOf(moment: Moment, unit: string): Moment {
  const date = firstDateOf(moment.date, unit);
  return moment.relative ? relativeTo(`startOf(${expressionOf(moment)}, "${unit}")`, date) : { date };
}

export const nowAt = (now: Date): Moment => relativeTo("now()", now);
export const todayAt = (now: Date): Moment => relativeTo("today()", firstDateOf(now, "day"));

/** A moment as an input takes it: in local time, and as an expression too if the request gave it relative to now. */
export function writeMoment(moment: Moment, { format }: Schema): { value: string; expression?: string } {
  const offsetMs = -moment.date.getTimezoneOffset() * 60_000;
  const clock = new Date(+moment.date + offsetMs).toISOString();
  const source = expressionOf(moment);
  if (format === "date") return { value: clock.slice(0, 10), expression: source && `formatDate(${source})` };

  const hoursAndMinutes = new Date(Math.abs(offsetMs)).toISOString().slice(11, 16);
  const zone = offsetMs === 0 ? "Z" : `${offsetMs < 0 ? "-" : "+"}${hoursAndMinutes}`;
  return { value: clock.slice(0, 19) + zone, expression: source && `localTime(${source})` };
}
