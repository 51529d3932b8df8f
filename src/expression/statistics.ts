// Ordering and adding up the values of a column. The `data` steps and the list functions of expressions both use this,
// so that `data.sort` and `sortBy`, or `data.total` and `sum`, give the same answer.

import { parseNumber, toJson, toText, type Value } from "../core/value.ts";
import { fail } from "./error.ts";
import { CONVERT, calculate, isNumeric, kindOf, type Numeric, nameOf } from "./operators.ts";

const NUMBER_TEXT = /^-?\d+(\.\d+)?$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d($|[T ]\d\d:)/;
/** Amounts such as $1,200 and dates such as 3/4/2026, which would be out of order as text. */
const AMOUNT_OR_LOCAL_DATE =
  /^(?:[-(]?\p{Sc} ?-?[\d.,]+\)?|-?[\d.,]+ ?[\p{Sc}%]|\d\d?([/.-])\d\d?\1\d{4}( .*)?|(\d\d?[ -]\p{L}{3,9}|\p{L}{3,9} \d\d?,)[ -]\d{4})$/u;

export const isEmptyCell = (cell: Value): boolean => cell === null || cell === "";
const isNumberText = (cell: Value): cell is string => typeof cell === "string" && NUMBER_TEXT.test(cell);
const isDate = (cell: Value): boolean => typeof cell === "string" && ISO_DATE.test(cell);

/** A column's numbers, with null for an empty cell. `name` is what an error calls the column. */
export function toNumbers(cells: Value[], name: string): (Numeric | null)[] {
  return cells.map((cell, index) => {
    if (isNumeric(cell)) return cell;
    if (isEmptyCell(cell)) return null;
    if (isNumberText(cell)) return parseNumber(cell);
    const problem = `In row ${index + 1}, ${name} is ${toJson(cell)}, which is not a plain number.`;
    return fail(problem, "Correct that cell, or choose another column.");
  });
}

/** What a column is ordered by: its numbers, the moments of its dates, or else its cells. An empty cell's key is null. */
export function sortKeys(cells: Value[], name: string): Value[] {
  const filled = cells.filter((cell) => !isEmptyCell(cell));
  const unclear = filled.find((cell) => typeof cell === "string" && AMOUNT_OR_LOCAL_DATE.test(cell));
  if (unclear) {
    const problem = `${name} holds ${toJson(unclear)}, which cannot be put in order for certain.`;
    fail(problem, "Save amounts as plain numbers, and dates as 2026-03-14.");
  }
  const numberCount = filled.filter((cell) => isNumeric(cell) || isNumberText(cell)).length;
  if (numberCount * 2 > filled.length) return toNumbers(cells, name);
  const holdsDates = filled.every(isDate);
  const holdsText = filled.some((cell) => typeof cell === "string");
  return cells.map((cell) => {
    if (isEmptyCell(cell)) return null;
    if (holdsDates) return Date.parse(cell as string);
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
  const entries = items.map((item, index) => ({ item, key: keys[index] ?? null }));
  const sign = descending ? -1 : 1;
  const sorted = entries.filter(({ key }) => key !== null).sort((a, b) => sign * compareKeys(a.key, b.key));
  return [...sorted, ...entries.filter(({ key }) => key === null)].map(({ item }) => item);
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
  const total = amounts.reduce((sum, amount) => calculate("+", sum, amount), 0);
  const decimals = amounts.reduce<number>((most, amount) => Math.max(most, decimalsOf(amount)), 0);
  return decimals === 0 ? total : Number(Number(total).toFixed(Math.min(decimals, 100)));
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
