// Finds the text that a dictionary's order would put in the wrong place: dates, times, amounts and versions. What such
// text means depends on who wrote it, so it is refused and not guessed at.

import { toJson, type Value } from "../core/value.ts";
import { fail } from "./error.ts";

/** No date or amount is longer. */
const LONGEST = 80;

/** $1,200, 10%, 3/4/2026 and 5 Mai 2026 are nothing else, so one such cell is enough. */
const AMOUNT_OR_LOCAL_DATE =
  /^(?:[-(]?\p{Sc} ?-?[\d.,]+\)?|-?[\d.,]+ ?[\p{Sc}%]|\d\d?([/.-])\d\d?\1\d{4}( .*)?|(\d\d?\.?[ -]\p{L}{3,9}|\p{L}{3,9} \d\d?,)[ -]\d{4})$/u;

const MONTH =
  /^(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)$/i;
const WEEKDAY_OR_HALF_DAY = /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]m)$/i;
const ORDINAL_OR_ZONE = /^(?:st|nd|rd|th|at|of|[TZ]|UTC|[A-Z]{2,3}T)$/;
/** 3/4/26, 03/2026, 14.03.26, 05-Mär-24 and Q1 2026. */
const SHORT_DATE =
  /^(?:\d\d?([/-])\d\d?\1\d\d(?: .*)?|\d\d?[/.-](?:19|20)\d\d|\d\d\.[01]\d\.\d\d|\d\d?-\p{L}{3,4}-\d\d|[QH][1-4][ /-](?:19|20)?\d\d)$/u;

/** A number with a sign, brackets, a currency or a short unit around it. */
const AMOUNT =
  /^(?<sign>[-+−(]?)(?:\p{L}{0,2}\p{Sc} ?|(?<code>[A-Z]{3}) |kr\.? )?(?<digits>-?\d[\d.,'’\s]*?(?:E\d+)?)\s?(?<unit>[\p{L}\p{Sc}°/]{1,5}\.?)?(?<end>[-)]?)$/u;
const UNIT = /^(?:[kmgt]i?b?|b|bn|[mk]?g|lbs?|oz|[mck]m|ft|mi|m?l|[mnµ]?s|sec|min|h|hrs?|d|days?|weeks?|years?)$/i;
/** 1.2.3, an address or a section's number, whose parts do go in the order of their numbers. */
const DOTTED_PARTS = /^\d+(?:\.\d+){2,}\p{L}*$|^\d+\.\d+[a-fx]$/u;

function isDateOrTime(text: string): boolean {
  const words = text.replace(/\b([ap])\.m\./i, "$1m").match(/\p{L}+/gu) ?? [];
  const names = words.filter((word) => !ORDINAL_OR_ZONE.test(word));
  const isNamed = names.length > 0 && names.every((word) => MONTH.test(word) || WEEKDAY_OR_HALF_DAY.test(word));
  return isNamed || SHORT_DATE.test(text);
}

let currencies: Set<string> | undefined;

function amountParts(text: string): Record<string, string | undefined> | undefined {
  const parts = DOTTED_PARTS.test(text) ? undefined : AMOUNT.exec(text)?.groups;
  if (!parts?.code) return parts;
  currencies ??= new Set(Intl.supportedValuesOf("currency"));
  return currencies.has(parts.code) ? parts : undefined;
}

/** Whole numbers with one unit, as in 5 kg and 12 kg, are in the right order as text. Any other amounts are not. */
function unclearAmount(texts: string[], least: number): string | undefined {
  let count = 0;
  let marked: string | undefined;
  let firstUnit: string | undefined;
  let otherUnit: string | undefined;
  let areAllMeasures = true;
  for (const text of texts) {
    const parts = amountParts(text);
    // A phone number is no amount.
    if (!parts || /^[+(]\d[^.,]{7}|^0\d/.test(text)) continue;
    const { sign, digits = "", unit, end } = parts;
    count++;
    const isDecorated = unit !== undefined || !text.startsWith(digits);
    const hasMarks = isDecorated ? /\D/.test(digits) : /['’E]|^\d{1,3}(\s\d{3})+([.,]\d+)?$/.test(digits);
    if (sign || end || hasMarks) marked ??= text;
    if (unit === undefined) continue;
    areAllMeasures &&= UNIT.test(unit);
    firstUnit ??= unit;
    // One day and two days have one unit.
    if (unit.replace(/(?<=..)s$/, "") !== firstUnit.replace(/(?<=..)s$/, "")) otherUnit ??= text;
  }
  return count >= least ? (marked ?? (areAllMeasures ? otherUnit : undefined)) : undefined;
}

function refuse(cell: string, name: string, advice: string): never {
  return fail(`${name} holds ${toJson(cell)}, which cannot be put in order for certain.`, advice);
}

const SAVE_PLAINLY = "Save amounts as plain numbers, and dates as 2026-03-14.";

const isLocalFormat = (cell: Value): boolean => typeof cell === "string" && AMOUNT_OR_LOCAL_DATE.test(cell);

/** One of a column's filled texts that shows it to hold dates, times or amounts, if it does. */
export const unclearTextIn = (texts: string[]): string | undefined =>
  texts.find(isLocalFormat) ?? dateOrAmountIn(texts);

/** Refuses a column that has a cell such as $1,200 or 3/4/2026. */
export function refuseLocalFormats(cells: Value[], name: string): void {
  const unclear = cells.find(isLocalFormat);
  if (unclear) refuse(unclear as string, name, SAVE_PLAINLY);
}

/** Refuses a column of text that is mostly dates, times or amounts. `texts` are its filled cells. */
export function refuseDatesAndAmounts(texts: string[], name: string): void {
  const unclear = dateOrAmountIn(texts);
  if (unclear) refuse(unclear, name, SAVE_PLAINLY);
}

function dateOrAmountIn(texts: string[]): string | undefined {
  const withDigits = texts.filter((text) => /\d/.test(text));
  // Remarks such as "unknown" do not count. With no digits at all, the column may still be months or weekdays.
  const judged = withDigits.length > 0 ? withDigits : texts;
  const least = Math.max(2, withDigits.length > 0 ? Math.floor(judged.length / 2) + 1 : judged.length);
  const short = judged.filter((text) => text.length <= LONGEST).map((text) => text.trim());
  const dates = short.filter(isDateOrTime);
  return dates.length >= least ? dates[0] : unclearAmount(short, least);
}

/** Refuses the texts 3.10 and 3.9 together. As versions the first is the greater, and as decimals the second. */
export function refuseVersions(cells: Value[], name: string): void {
  const texts = cells.filter((cell) => typeof cell === "string" && /^\d+\.\d\d?$/.test(cell)) as string[];
  const greatestWithOneDecimal = new Map<number, number>();
  for (const text of texts) {
    const whole = Math.trunc(Number(text));
    if (/\.\d$/.test(text))
      greatestWithOneDecimal.set(whole, Math.max(Number(text), greatestWithOneDecimal.get(whole) ?? 0));
  }
  const isPassed = (text: string) => Number(text) < (greatestWithOneDecimal.get(Math.trunc(Number(text))) ?? 0);
  const unclear = texts.find((text) => /\.[1-9]0$/.test(text) && isPassed(text));
  if (unclear)
    refuse(unclear, name, 'Sort versions by the key `x => "v" + x.field`, and decimals by `x => Number(x.field)`.');
}
