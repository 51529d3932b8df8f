// Reads phrases such as "yesterday", "since Monday" and "in the last 2 days" as periods of time.

import { type Moment, nowAt, shift, startOf, todayAt } from "./moments.ts";
import { numberOf, type Token } from "./tokens.ts";

/** A stretch of time. A missing side is open. */
export interface Period {
  from?: Moment;
  /** The first moment that is no longer in it. */
  to?: Moment;
  /** It includes the present on whatever day it is worked out, as "this week" does. */
  isCurrent?: boolean;
}

type ClosedPeriod = Period & { from: Moment; to: Moment };
export type ReadPeriod = (tokens: Token[]) => Period | undefined;

const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTH =
  /\b(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)\b/i;
const UNIT = "(minute|hour|day|week|month|year)s?";
const TIME_AGO = new RegExp(`^(\\d+|an?) ${UNIT} ago$`);
/** "In the last 2 days" and "the past week". Without "the" or a number, "last week" is the calendar's. */
const COUNTED_BACK = new RegExp(
  `^(?:(?:in|within|over|during|from|for|of) )?(?:(?:the )?(?:past|last(?= \\d)) |the last )(\\d+ )?${UNIT}$`,
);
const AMOUNT = "((?:\\d+|an?) [a-z]+)";
/** "Older than 30 days", "more than an hour ago" and "over a week old". */
const OLDER = new RegExp(`^(?:older than|(?:more than|over|at least)(?=.* (?:ago|old)$)) ${AMOUNT}(?: ago| old)?$`);
const NEWER = new RegExp(
  `^(?:newer than|within|(?:less than|under|at most)(?=.* (?:ago|old)$)) ${AMOUNT}(?: ago| old)?$`,
);
const WITH_PREPOSITION = /^(?:(since|after|before|until|till|in|on|from|during|for|of) )?(.+)$/;
/** Without a preposition, these are seldom times. */
const AMBIGUOUS_ALONE = /^(\d+|may|march)$/;

/** The day, week, month or year that starts at this moment. */
const oneUnitFrom = (from: Moment, unit: string): ClosedPeriod => ({ from, to: shift(from, 1, unit) });

const hasFourDigitYear = (moment?: Moment): boolean => !moment || moment.date.getFullYear() >= 1000;

export async function periodReader(request: string, date: Date): Promise<ReadPeriod> {
  // chrono is slow to load, so that is done only for a request that names a month or a date.
  const chrono = MONTH.test(request) || /\d-\d\d-\d/.test(request) ? await import("chrono-node/en") : undefined;
  const [now, today] = [nowAt(date), todayAt(date)];

  /** "March 3", "February" or "2026-03-03". Without a year, it is the latest one that is not in the future. */
  function calendarPeriod(text: string): ClosedPeriod | undefined {
    if (!MONTH.test(text) && !/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
    if (!/^[\w ,:+-]+$/.test(text) || /\b(last|next|this)\b/.test(text)) return undefined;
    const [found] = chrono?.parse(`in ${text}`, date) ?? [];
    const isWholeText = found?.text.replace(/^in /, "") === text.replace(/^the /, "");
    if (!found || found.end || !isWholeText) return undefined;

    const { start } = found;
    const unit = start.isCertain("day") ? "day" : "month";
    const periodAt = (moment: Moment): ClosedPeriod =>
      start.isCertain("hour") ? { from: moment, to: moment } : oneUnitFrom(startOf(moment, unit), unit);
    const moment = { date: start.date() };
    if (start.isCertain("year")) return periodAt(moment);
    moment.date.setFullYear(date.getFullYear());
    return periodAt(periodAt(moment).from.date > date ? shift(moment, -1, "year") : moment);
  }

  /** The latest such day. "Last Monday" is never today. */
  function weekday(text: string): ClosedPeriod | undefined {
    const daysAfterMonday = WEEKDAYS.indexOf(text.replace(/^last /, ""));
    if (daysAfterMonday < 0) return undefined;
    const latest = text.startsWith("last") ? shift(today, -1, "day") : today;
    const monday = startOf(shift(latest, -daysAfterMonday, "day"), "week");
    return oneUnitFrom(shift(monday, daysAfterMonday, "day"), "day");
  }

  /** A period or a moment by its name, with no preposition. */
  function namedPeriod(text: string): ClosedPeriod | undefined {
    if (text === "today") return { ...oneUnitFrom(today, "day"), isCurrent: true };
    if (text === "yesterday") return oneUnitFrom(shift(today, -1, "day"), "day");
    const [, which, span] = /^(this|last) (week|month|year)$/.exec(text) ?? [];
    if (span && which === "this") return { ...oneUnitFrom(startOf(today, span), span), isCurrent: true };
    if (span) return oneUnitFrom(shift(startOf(today, span), -1, span), span);
    const [, amount = "", unit] = TIME_AGO.exec(text) ?? [];
    if (unit) {
      const then = shift(now, /^an?$/.test(amount) ? -1 : -Number(amount), unit);
      return { from: then, to: then };
    }
    if (/^(19|20)\d\d$/.test(text)) return oneUnitFrom({ date: new Date(Number(text), 0) }, "year");
    return weekday(text) ?? calendarPeriod(text);
  }

  function readPhrase(text: string): Period | undefined {
    const [, amount, unit] = COUNTED_BACK.exec(text) ?? [];
    // "The last days" does not say how many.
    if (unit) return !amount && text.endsWith("s") ? undefined : { from: shift(now, -Number(amount ?? 1), unit) };

    const [, longAgo] = OLDER.exec(text) ?? [];
    if (longAgo) return readPhrase(`before ${longAgo} ago`);
    const [, lately] = NEWER.exec(text) ?? [];
    if (lately) return readPhrase(`since ${lately} ago`);

    const [, first, second] = /^(?:between|from) (.+) (?:and|to|until) (.+)$/.exec(text) ?? [];
    if (first && second) {
      const from = namedPeriod(first)?.from;
      const { to, isCurrent } = namedPeriod(second) ?? {};
      return from && to && from.date < to.date ? { from, to, isCurrent } : undefined;
    }

    const [, preposition, name = ""] = WITH_PREPOSITION.exec(text) ?? [];
    const period = preposition || !AMBIGUOUS_ALONE.test(name) ? namedPeriod(name) : undefined;
    if (!period) return undefined;
    if (preposition === "since") return { from: period.from };
    if (preposition === "after") return { from: period.to };
    if (preposition === "before") return { to: period.from };
    if (preposition === "until" || preposition === "till") return { to: period.to };
    const isInstant = +period.from.date === +period.to.date;
    return isInstant ? undefined : period;
  }

  const known = new Map<string, Period | undefined>();
  return (tokens) => {
    // Quoted text has no `lower`, and is never part of a time.
    const words = tokens.map((token) => String(numberOf(token) ?? (token.lower || "''")));
    const text = words.join(" ").replace(/ 's$/, "").replaceAll(" ,", ",");
    if (!known.has(text)) {
      const period = readPhrase(text);
      // "999999 years ago" cannot be written as a date.
      known.set(text, hasFourDigitYear(period?.from) && hasFourDigitYear(period?.to) ? period : undefined);
    }
    return known.get(text);
  };
}
