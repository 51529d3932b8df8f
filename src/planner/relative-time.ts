// What was relative in a request stays relative in its plan. A plan for "yesterday" holds an expression and not a date,
// so that it is still right when it is run, recalled or called by name on another day.

import { asTemplate } from "../expression/template.ts";
import type { Lookup } from "../plan/capability.ts";
import type { PlanDefinition } from "../plan/plan.ts";
import { type Literal, mapLeaves } from "./literals.ts";

export const CALENDAR_NAME =
  /\b((mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august|september|october|november|december)\b/i;

/** Times whose distance from now changes from day to day. */
export const FIXED_POINT =
  /\b(this (morning|afternoon|evening|week|month|quarter|year)|weekend|noon|midnight|christmas|easter)\b/i;

/** Times that are counted from now. */
export const MOVING_POINT =
  /\b(now|today|tonight|yesterday|tomorrow|ago|current|(last|next|past) (\S+ )?(hour|day|week|month|quarter|year)s?)\b/i;

/** A date, or a time of day other than its start and its end. */
const MOMENT = /\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[./]\d\d?[./]\d{4}|(?<![\d:+-])(?!00:00|23:59)\d\d?:\d\d(?!\d)/g;

/** The dates and times of day in a literal that the request does not give. */
export const workedOutMoments = ({ text }: Pick<Literal, "text">, request: string): string[] =>
  (text.match(MOMENT) ?? []).filter((moment) => !request.includes(moment));

/** The literals that hold a date or a time, where the request gave only a relative one such as "last week". */
export function frozenLiterals(literals: Literal[], request: string): Literal[] {
  const isRelative = MOVING_POINT.test(request) || FIXED_POINT.test(request) || /\b[a-z]{3,6}day\b/i.test(request);
  // A request that gives a year may be about a fixed date, in a spelling of its own.
  if (!isRelative || /\b(19|20)\d\d\b/.test(request)) return [];
  return literals.filter((literal) => workedOutMoments(literal, request).length > 0);
}

const DAY_MS = 86_400_000;
const NAMED_DAYS: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };
const NAMED_DAY = /\b(yesterday|today|tomorrow)\b/gi;
/** A whole value that is a day, or its first or last second with or without a zone. */
const DAY_VALUE = /^(\d{4}-\d\d-\d\d)(?:([T ](?:00:00|23:59)(?::[\d.]+)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** The day on this machine's calendar, as in 2030-01-31. */
export const localDay = (moment: Date): string =>
  new Date(+moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

const dayFromToday = (days: number): string => (days === 0 ? "today()" : `addTime(today(), "${days}d")`);

/** Writes the dates that stand for "yesterday", "today" or "tomorrow" as expressions, if the request has no other time. */
export function withRelativeDays(plan: PlanDefinition, request: string, askedAt: Date, lookup: Lookup): PlanDefinition {
  const named = (request.match(NAMED_DAY) ?? []).map((word) => NAMED_DAYS[word.toLowerCase()] as number);
  const rest = request.replace(NAMED_DAY, "");
  const hasOtherTime = [CALENDAR_NAME, FIXED_POINT, MOVING_POINT].some((pattern) => pattern.test(rest));
  if (named.length === 0 || hasOtherTime) return plan;

  return mapLeaves(plan, lookup, (leaf, { place }) => {
    const [, day, time = "", zone] = DAY_VALUE.exec(String(leaf)) ?? [];
    // An input's default cannot be an expression.
    if (!day || request.includes(day) || place.startsWith("inputs.")) return leaf;
    const offset = (Date.parse(day) - Date.parse(localDay(askedAt))) / DAY_MS;
    // A named day ends where the next one begins.
    if (!named.includes(offset) && !named.includes(offset - 1)) return leaf;
    if (!zone) return asTemplate(offset === 0 ? "today()" : `formatDate(${dayFromToday(offset)})`) + time;
    const isLastSecond = time.includes("23:59");
    const start = dayFromToday(isLastSecond ? offset + 1 : offset);
    return asTemplate(`localTime(${isLastSecond ? `addTime(${start}, "-1s")` : start})`);
  });
}
