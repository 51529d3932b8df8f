// A sheet stores dates, times and codes such as 01234 as numbers, and only a cell's format says which it is.

import { format, getFormatInfo } from "numfmt";

const DAY_MS = 86_400_000;
/** These count days as a sheet does. It takes 1900 for a leap year, so the count is off by one until that March. */
const DAYS = { until1970: 25_569, until1904: 1462, untilMarch1900: 61, until10000: 2_958_466 };
/** A spreadsheet keeps this many digits of a number. */
export const KEPT_DIGITS = 15;

/** The text that a number stands for in one format, or nothing if it stands for itself. */
export type NumberMeaning = (number: number) => string | undefined;

function isoText(days: number, hasTime: boolean): string | undefined {
  if (days < 1 || days >= DAYS.until10000) return undefined;
  const trueDays = days < DAYS.untilMarch1900 ? days + 1 : days;
  const text = new Date(Math.round((trueDays - DAYS.until1970) * DAY_MS)).toISOString().replace(/(\.000)?Z$/, "");
  // A time that the format hides is still part of the value.
  return hasTime ? text : text.replace("T00:00:00", "");
}

const clockText = (days: number): string => format("[hh]:mm:ss.000", days).replace(/\.000$/, "");

export function meaningOf(pattern: string, countsFrom1904: boolean): NumberMeaning | undefined {
  const { type, maxDecimals } = getFormatInfo(pattern);
  const offset = countsFrom1904 ? DAYS.until1904 : 0;
  if (type === "date" || type === "datetime") return (days) => isoText(days + offset, type === "datetime");
  if (type === "time") {
    const isDuration = /\[(h+|m+|s+)\]/i.test(pattern);
    return (days) => (isDuration || days < 2 ? clockText(days) : isoText(days + offset, true));
  }
  const addsZeros = type === "number" && maxDecimals === 0 && /0\D*1/.test(format(pattern, 1));
  return addsZeros ? (number) => (Number.isInteger(number) ? format(pattern, number) : undefined) : undefined;
}

/** The days that a sheet stores for an ISO date, or nothing if the text would not read back from them as it is. */
export function daysOf(text: string): number | undefined {
  if (!/^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?$/.test(text)) return undefined;
  const hasTime = text.includes("T");
  const days = Date.parse(hasTime ? `${text}Z` : text) / DAY_MS + DAYS.until1970;
  return days >= DAYS.untilMarch1900 && isoText(days, hasTime) === text ? days : undefined;
}

/** The letters of a column, counted from 0. */
export const columnLetters = (column: number): string =>
  (column < 26 ? "" : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
