// Ordering and adding up the values of a column. The `data` steps and the list functions of expressions both use this,
// so that `data.sort` and `sortBy`, or `data.total` and `sum`, give the same answer.

import { parseNumber, toJson, toText, type Value } from "../core/value.ts";
import { fail } from "./error.ts";
import { CONVERT, calculate, isNumeric, kindOf, type Numeric, nameOf, settle } from "./operators.ts";
import { refuseDatesAndAmounts, refuseLocalFormats, refuseVersions } from "./unclear-order.ts";

/** Also with an exponent or a plus, but not `12E3` or `+4915112345`, which are a code and a phone number. */
const NUMBER_TEXT = /^(?!\+\d{7,}$)(?:[+-]?\d+(?:\.\d+(?:[eE]\d+)?)?|[+-]?\d+(?:\.\d+)?[eE][+-]\d+|-?\de\d\d?)$/;
/** A number with marks, such as 1,234 or 2,5, whose file gave no sign of what they mean. */
const MARKED_NUMBER = /^-?\d[\d.]*,[\d.,]*\d$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d($|[T ]\d\d:(?!.*[ap]\.?m))/i;

/** The limit of `toFixed`. */
const MOST_FIXED_DECIMALS = 100;
const NAME_THE_MARK = "If it is a number, set the input `decimal` of data.read to the file's decimal mark.";

export const isEmptyCell = (cell: Value): boolean => cell === null || (typeof cell === "string" && cell.trim() === "");
const isNumberText = (cell: Value): cell is string =>
  typeof cell === "string" && NUMBER_TEXT.test(cell.trim()) && Number.isFinite(Number(cell));
const isMarkedNumber = (cell: Value): boolean => typeof cell === "string" && MARKED_NUMBER.test(cell);
const isDate = (cell: Value): boolean => typeof cell === "string" && ISO_DATE.test(cell);

/** A column's numbers, with null for an empty cell. `name` is what an error calls the column. */
export function toNumbers(cells: Value[], name: string): (Numeric | null)[] {
  return cells.map((cell, index) => {
    if (isNumeric(cell)) return cell;
    if (isEmptyCell(cell)) return null;
    if (isNumberText(cell)) return parseNumber(cell.trim().replace(/^\+/, ""));
    const problem = `In row ${index + 1}, ${name} is ${toJson(cell)}, which is not a plain number.`;
    return fail(problem, isMarkedNumber(cell) ? NAME_THE_MARK : "Correct that cell, or choose another column.");
  });
}

/** A time that names no zone is taken as UTC, as a bare date is, so that the order is the same on every machine. */
function momentOf(date: string, name: string): number {
  const hasClockOnly = /:\d\d(\.\d+)?$/.test(date) && !/[+-]\d\d:\d\d$/.test(date);
  const moment = Date.parse(hasClockOnly ? `${date.replace(" ", "T")}Z` : date);
  return Number.isNaN(moment)
    ? fail(`${name} holds ${toJson(date)}, which is not a date.`, "Correct that cell.")
    : moment;
}

/** As `toNumbers`, for putting them in order. */
export function toOrderedNumbers(cells: Value[], name: string): (Numeric | null)[] {
  refuseVersions(cells, name);
  return toNumbers(cells, name);
}

/** Such a column is ordered as numbers, and any other cell in it is refused. */
function isMostlyNumbers(filled: Value[]): boolean {
  const numbers = filled.filter((cell) => isNumeric(cell) || isNumberText(cell) || isMarkedNumber(cell));
  if (numbers.length * 2 > filled.length) return true;
  // Among any number of words such as n/a, only whole numbers with no sign are in the right order as text.
  const needsNumbers = numbers.length > 1 && numbers.some((cell) => /\D/.test(toText(cell).trim()));
  return needsNumbers && numbers.length * 2 > filled.filter((cell) => /\d/.test(toText(cell))).length;
}

/** What a column is ordered by: its numbers, the moments of its dates, or else its cells. An empty cell's key is null. */
export function sortKeys(cells: Value[], name: string): Value[] {
  const filled = cells.filter((cell) => !isEmptyCell(cell));
  refuseLocalFormats(filled, name);
  if (isMostlyNumbers(filled)) return toOrderedNumbers(cells, name);
  const holdsDates = filled.every(isDate);
  const holdsText = filled.some((cell) => typeof cell === "string");
  if (holdsText && !holdsDates) refuseDatesAndAmounts(filled.map(toText), name);
  return cells.map((cell) => {
    if (isEmptyCell(cell)) return null;
    if (holdsDates) return momentOf(cell as string, name);
    return holdsText ? toText(cell) : cell;
  });
}

let collator: Intl.Collator | undefined;

/** Text is in a dictionary's order, with "item2" before "item10". Lists are compared key by key, and null is last. */
export function compareKeys(left: Value, right: Value): number {
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  if (typeof left === "string" && typeof right === "string") {
    collator ??= new Intl.Collator("en", { numeric: true });
    return collator.compare(left, right);
  }
  if (Array.isArray(left) && Array.isArray(right)) {
    for (const [at, key] of left.entries()) {
      const order = compareKeys(key, right[at] ?? null);
      if (order !== 0) return order;
    }
    return left.length - right.length;
  }
  if (kindOf(left) !== kindOf(right) || typeof left === "object" || typeof right === "object") {
    return fail(`cannot order ${nameOf(left)} against ${nameOf(right)}`, CONVERT);
  }
  return Number(left > right) - Number(left < right);
}

/** The items in the order of their keys. Those with no key are last in either direction, and ties keep their order. */
export function sortByKeys<T>(items: T[], keys: Value[], { descending = false } = {}): T[] {
  const sign = descending ? -1 : 1;
  // Sorting positions takes far less memory than pairing each item with its key.
  const positions = Array.from(items.keys()).sort((a, b) => {
    const left = keys[a] ?? null;
    const right = keys[b] ?? null;
    return (left === null || right === null ? 1 : sign) * compareKeys(left, right);
  });
  return positions.map((position) => items[position] as T);
}

/** Where the first of the smallest or largest keys is, or -1 if all are null. */
export function indexOfExtreme(keys: Value[], extreme: "min" | "max"): number {
  const sign = extreme === "max" ? 1 : -1;
  let best = -1;
  for (const [index, key] of keys.entries()) {
    if (key !== null && (best < 0 || sign * compareKeys(key, keys[best] ?? null) > 0)) best = index;
  }
  return best;
}

function decimalsOf(amount: Numeric): number {
  if (typeof amount === "bigint" || Number.isInteger(amount)) return 0;
  const [, fraction = "", exponent = 0] = /(?:\.(\d+))?(?:e(.+))?$/.exec(String(amount)) ?? [];
  return fraction.length - Number(exponent);
}

/** Whole numbers keep all their digits, and the binary noise of adding decimals is rounded away: 0.1 and 0.2 make 0.3. */
export function sumOf(amounts: Numeric[]): Numeric {
  const decimals = amounts.reduce<number>((most, amount) => Math.max(most, decimalsOf(amount)), 0);
  if (decimals === 0) return amounts.reduce((sum, amount) => calculate("+", sum, amount), 0);
  // Over many rows the noise would reach the last decimal, so what each addition rounds away is added back.
  let total = 0;
  let lost = 0;
  for (const amount of amounts.map(Number)) {
    const next = total + amount;
    lost += Math.abs(total) >= Math.abs(amount) ? total - next + amount : amount - next + total;
    total = next;
  }
  const sum = Number(settle(total + lost));
  return decimals > MOST_FIXED_DECIMALS ? sum : Number(sum.toFixed(decimals));
}

export const averageOf = (amounts: Numeric[]): Numeric | null =>
  amounts.length > 0 ? calculate("/", sumOf(amounts), amounts.length) : null;

/** The items by the name that `nameOfGroup` gives each, in the order in which the names first appear. */
export function groupItems<T>(items: T[], nameOfGroup: (item: T, index: number) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const [index, item] of items.entries()) {
    const name = nameOfGroup(item, index);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}
