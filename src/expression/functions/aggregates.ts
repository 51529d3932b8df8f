import type { Budget } from "../budget.ts";
import { fail } from "../error.ts";
import { CONVERT, calculate, fingerprint, isNumeric, type Numeric, nameOf } from "../operators.ts";
import type { Schema } from "../schema.ts";
import { mapValues, type Value } from "../value.ts";
import { INTEGER, isOnly, itemsOf, mayBe, NUMBER, orNull, recordOf } from "../variants.ts";
import { type Callback, define, type Entry, type Table } from "./entry.ts";
import { anItem, order, sameItems } from "./lists.ts";

/** The values to aggregate. Nulls are left out, as in SQL and spreadsheets. */
function column(list: Value[], key: Callback | undefined, budget: Budget): Value[] {
  budget.spend(list.length);
  return (key ? list.map(key) : list).filter((value) => value !== null);
}

function statistic(gives: Schema, compute: (numbers: Numeric[], budget: Budget) => Value): Entry {
  const entry = define(["list", "key?"], gives, ({ budget }, list, key) => {
    const values = column(list, key, budget);
    const other = values.find((value) => !isNumeric(value));
    return other === undefined
      ? compute(values as Numeric[], budget)
      : fail(`cannot calculate with ${nameOf(other)}`, CONVERT);
  });
  const faultOf = (list: Schema, key = itemsOf(list)) =>
    mayBe(key, "number") || isOnly(key, "null")
      ? undefined
      : "needs numbers: give it a key such as `x => Number(x.total)`";
  return { ...entry, faultOf };
}

const sum = (numbers: Numeric[]): Numeric => numbers.reduce((total, number) => calculate("+", total, number), 0);
const mean = (numbers: Numeric[]): Value => (numbers.length > 0 ? calculate("/", sum(numbers), numbers.length) : null);

type Keyed = { item: Value; key: Value };
const keyed = (list: Value[], key?: Callback): Keyed[] =>
  list.map((item, at) => ({ item, key: key ? key(item, at, list) : item }));

function extreme(list: Value[], key: Callback | undefined, sign: number, budget: Budget): Keyed | undefined {
  budget.spend(list.length);
  const candidates = keyed(list, key).filter(({ key }) => key !== null);
  return candidates.reduce(
    (best, next) => (sign * order(next.key, (best as Keyed).key, budget) > 0 ? next : best),
    candidates[0],
  );
}

const extremeKey = (sign: number): Entry =>
  define(
    ["list", "key?"],
    (list, key) => orNull(key ?? itemsOf(list)),
    ({ budget }, list, key) => extreme(list, key, sign, budget)?.key,
  );

const extremeItem = (sign: number): Entry =>
  define(["list", "key"], anItem, ({ budget }, list, key) => extreme(list, key, sign, budget)?.item);

function groups(list: Value[], key: Callback | undefined, budget: Budget): Record<string, Value[]> {
  const found = new Map<string, Value[]>();
  for (const entry of keyed(list, key)) {
    const name = entry.key === null ? "null" : budget.text(entry.key);
    const group = found.get(name);
    budget.spend(group ? 1 : 16);
    if (group) group.push(entry.item);
    else found.set(name, [entry.item]);
  }
  return Object.fromEntries(found);
}

export const groupBy = define(
  ["list", "key"],
  (list) => recordOf(sameItems(list)),
  ({ budget }, list, key) => groups(list, key, budget),
);

export const aggregates: Table = {
  sortBy: define(["list", "key", "text?"], sameItems, ({ budget }, list, key, direction = "asc") => {
    if (direction !== "asc" && direction !== "desc") fail('the direction of `sortBy` is "asc" or "desc"');
    const sign = (a: Keyed, b: Keyed): number => (direction === "desc" && a.key !== null && b.key !== null ? -1 : 1);
    return keyed(list, key)
      .sort((a, b) => sign(a, b) * order(a.key, b.key, budget))
      .map(({ item }) => item);
  }),
  unique: define(["list", "key?"], sameItems, ({ budget }, list, key) => {
    const seen = new Set<string>();
    const isNew = (entry: Keyed): boolean => seen.size < seen.add(fingerprint(entry.key, budget)).size;
    return keyed(list, key)
      .filter(isNew)
      .map(({ item }) => item);
  }),
  groupBy,
  countBy: define(["list", "key?"], recordOf(INTEGER), ({ budget }, list, key) =>
    mapValues(groups(list, key, budget), ({ length }) => length),
  ),
  keyBy: define(
    ["list", "key"],
    (list) => recordOf(itemsOf(list)),
    ({ budget }, list, key) => mapValues(groups(list, key, budget), (group) => group.at(-1) ?? null),
  ),
  count: define(["list", "key?"], INTEGER, (_, list, test) => (test ? list.filter(test) : list).length),
  sum: statistic(NUMBER, sum),
  avg: statistic(orNull(NUMBER), mean),
  median: statistic(orNull(NUMBER), (numbers, budget) => {
    const middle = (numbers.length - 1) / 2;
    return mean(numbers.sort((a, b) => order(a, b, budget)).slice(Math.floor(middle), Math.ceil(middle) + 1));
  }),
  min: extremeKey(-1),
  max: extremeKey(1),
  minBy: extremeItem(-1),
  maxBy: extremeItem(1),
};
