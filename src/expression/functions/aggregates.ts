import { keepColumns } from "../../core/rows.ts";
import type { Schema } from "../../core/schema.ts";
import { mapValues, type Value } from "../../core/value.ts";
import type { Budget } from "../budget.ts";
import { fail } from "../error.ts";
import { fingerprint, type Numeric } from "../operators.ts";
import {
  averageOf,
  compareKeys,
  groupItems,
  indexOfExtreme,
  sortByKeys,
  sortKeys,
  sumOf,
  toNumbers,
} from "../statistics.ts";
import { INTEGER, isOnly, itemsOf, mayBe, NUMBER, orNull, recordOf } from "../variants.ts";
import { type Callback, define, type FunctionEntry, type Table } from "./entry.ts";
import { anItem, sameItems } from "./lists.ts";

const keysOf = (list: Value[], key?: Callback): Value[] => (key ? list.map(key) : list);

/** A function of a list's numbers. Empty cells are left out, as in SQL and spreadsheets. */
function statistic(gives: Schema, compute: (numbers: Numeric[], budget: Budget) => Value): FunctionEntry {
  const entry = define(["list", "key?"], gives, ({ budget }, list, key) => {
    budget.spend(list.length);
    const numbers = toNumbers(keysOf(list, key), "the value").filter((number) => number !== null);
    return compute(numbers, budget);
  });
  const faultOf = (list: Schema, key = itemsOf(list)) =>
    mayBe(key, "number") || isOnly(key, "null")
      ? undefined
      : "needs numbers: give it a key such as `x => Number(x.total)`";
  return { ...entry, faultOf };
}

/** The keys to order a list by. */
function orderKeys(keys: Value[], budget: Budget): Value[] {
  budget.weigh(keys);
  return sortKeys(keys, "the key");
}

const extremeKey = (extreme: "min" | "max"): FunctionEntry =>
  define(
    ["list", "key?"],
    (list, key) => orNull(key ?? itemsOf(list)),
    ({ budget }, list, key) => {
      const keys = keysOf(list, key);
      return keys[indexOfExtreme(orderKeys(keys, budget), extreme)];
    },
  );

const extremeItem = (extreme: "min" | "max"): FunctionEntry =>
  define(["list", "key"], anItem, ({ budget }, list, key) => {
    const keys = orderKeys(keysOf(list, key), budget);
    return list[indexOfExtreme(keys, extreme)];
  });

function groups(list: Value[], key: Callback | undefined, budget: Budget): Record<string, Value[]> {
  const names = keysOf(list, key).map((name) => (name === null ? "null" : budget.text(name)));
  const found = groupItems(list, (_, index) => names[index] as string);
  budget.spend(list.length + 15 * found.size);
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
    const keys = orderKeys(keysOf(list, key), budget);
    budget.spend(list.length * Math.log2(list.length + 1));
    return keepColumns(list, sortByKeys(list, keys, { descending: direction === "desc" }));
  }),
  unique: define(["list", "key?"], sameItems, ({ budget }, list, key) => {
    const keys = keysOf(list, key);
    const found = groupItems(list, (_, index) => fingerprint(keys[index] ?? null, budget));
    return Array.from(found.values(), ([first]) => first);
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
  sum: statistic(NUMBER, sumOf),
  avg: statistic(orNull(NUMBER), averageOf),
  median: statistic(orNull(NUMBER), (numbers, budget) => {
    const middle = (numbers.length - 1) / 2;
    budget.spend(numbers.length * Math.log2(numbers.length + 1));
    return averageOf(numbers.sort(compareKeys).slice(Math.floor(middle), Math.ceil(middle) + 1));
  }),
  min: extremeKey("min"),
  max: extremeKey("max"),
  minBy: extremeItem("min"),
  maxBy: extremeItem("max"),
};
