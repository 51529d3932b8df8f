import type { Schema } from "../../core/schema.ts";
import { numberOf, type Token } from "./tokens.ts";

/** A stretch of time. A missing side is open. */
export interface Period {
  from?: Date;
  /** The first moment that is no longer in it. */
  to?: Date;
}

type Closed = Required<Period>;
export type ReadPeriod = (tokens: Token[]) => Period | undefined;

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const MONTH =
  /\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\b/i;
const UNIT = "(minute|hour|day|week|month|year)s?";

function shift(date: Date, amount: number, unit: string): Date {
  const moved = new Date(date);
  if (unit === "minute" || unit === "hour") moved.setTime(+date + amount * (unit === "hour" ? 3_600_000 : 60_000));
  else if (unit === "day" || unit === "week") moved.setDate(date.getDate() + amount * (unit === "week" ? 7 : 1));
  else {
    moved.setMonth(date.getMonth() + amount * (unit === "year" ? 12 : 1));
    // A month before 31 March is the end of February.
    if (moved.getDate() !== date.getDate()) moved.setDate(0);
  }
  return moved;
}

/** The day, week, month or year that a moment is in. Weeks start on Monday. */
function around(date: Date, unit: string): Closed {
  const day = unit === "day" ? date.getDate() : unit === "week" ? date.getDate() - ((date.getDay() + 6) % 7) : 1;
  const from = new Date(date.getFullYear(), unit === "year" ? 0 : date.getMonth(), day);
  return { from, to: shift(from, 1, unit) };
}

/** Loads chrono only for a request that names a month or a date. */
export async function periodReader(request: string, now: Date): Promise<ReadPeriod> {
  const chrono = MONTH.test(request) || /\d-\d\d-\d/.test(request) ? await import("chrono-node/en") : undefined;

  function calendar(text: string): Closed | undefined {
    if (!MONTH.test(text) && !/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
    const [found] = chrono?.parse(`in ${text}`, now) ?? [];
    if (!found || found.end || found.text.replace(/^in /, "") !== text.replace(/^the /, "")) return undefined;
    if (!/^[\w ,:+-]+$/.test(text) || /\b(last|next|this)\b/.test(text)) return undefined;
    const { start } = found;
    const date = start.date();
    if (!start.isCertain("year")) date.setFullYear(now.getFullYear());
    const within = (moment: Date) =>
      start.isCertain("hour") ? { from: moment, to: moment } : around(moment, start.isCertain("day") ? "day" : "month");
    return within(!start.isCertain("year") && within(date).from > now ? shift(date, -1, "year") : date);
  }

  function named(text: string): Closed | undefined {
    if (text === "today" || text === "yesterday") return around(shift(now, text === "today" ? 0 : -1, "day"), "day");
    const [, which, span] = /^(this|last) (week|month|year)$/.exec(text) ?? [];
    if (span) return around(shift(now, which === "last" ? -1 : 0, span), span);
    const [, amount, unit] = new RegExp(`^(\\d+|an?) ${UNIT} ago$`).exec(text) ?? [];
    const then = unit && shift(now, -(Number(amount) || 1), unit);
    if (then) return { from: then, to: then };
    const weekday = WEEKDAYS.indexOf(text.replace(/^last /, ""));
    const back = (now.getDay() - weekday + 7) % 7 || (text.startsWith("last") ? 7 : 0);
    if (weekday >= 0) return around(shift(now, -back, "day"), "day");
    return /^(19|20)\d\d$/.test(text) ? around(new Date(Number(text), 0), "year") : calendar(text);
  }

  function read(text: string): Period | undefined {
    const rolling = `^(?:(?:in|within|over|during|from|for|of) )?(?:(?:the )?(?:past|last(?= \\d)) |the last )(\\d+ )?${UNIT}$`;
    const [, amount = "1", unit] = new RegExp(rolling).exec(text) ?? [];
    if (unit) return /s$/.test(text) && !/\d/.test(text) ? undefined : { from: shift(now, -Number(amount), unit) };
    const [, side, age] = /^(older|newer) than (.+)$/.exec(text) ?? [];
    if (age) return read(`${side === "older" ? "before" : "since"} ${age} ago`);
    const [, first, second] = /^(?:between|from) (.+) (?:and|to|until) (.+)$/.exec(text) ?? [];
    if (first && second) {
      const [from, to] = [named(first)?.from, named(second)?.to];
      return from && to && from < to ? { from, to } : undefined;
    }
    const [, cue, rest = ""] = /^(?:(since|after|before|until|till|in|on|from|during|for|of) )?(.+)$/.exec(text) ?? [];
    const period = cue || !/^(\d+|may|march)$/.test(rest) ? named(rest) : undefined;
    if (!period) return undefined;
    if (cue === "since" || cue === "after") return { from: cue === "since" ? period.from : period.to };
    if (cue === "before" || cue === "until" || cue === "till")
      return { to: cue === "before" ? period.from : period.to };
    return +period.from === +period.to ? undefined : period;
  }

  const known = new Map<string, Period | undefined>();
  return (tokens) => {
    const words = tokens.map((token) => String(numberOf(token) ?? (token.lower || "''")));
    const text = words.join(" ").replace(/ 's$/, "").replaceAll(" ,", ",");
    if (!known.has(text)) known.set(text, read(text));
    return known.get(text);
  };
}

/** In local time, so that the plan reads as the request meant it. */
export function writeMoment(date: Date, { format }: Schema): string {
  const offset = -date.getTimezoneOffset();
  const local = new Date(+date + offset * 60_000).toISOString();
  const zone = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  if (format === "date") return local.slice(0, 10);
  return local.slice(0, 19) + (offset === 0 ? "Z" : `${offset < 0 ? "-" : "+"}${zone}`);
}
