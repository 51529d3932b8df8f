import { keepColumns } from "../../core/rows.ts";
import type { Schema } from "../../core/schema.ts";
import { isFields, type Value } from "../../core/value.ts";
import type { Budget } from "../budget.ts";
import { fail } from "../error.ts";
import { compare, equal, isNumeric, nameOf } from "../operators.ts";
import { ANY, BOOLEAN, INTEGER, itemsOf, listOf, orNull, TEXT, tupleOf, union, variants } from "../variants.ts";
import { define, type Table } from "./entry.ts";

export const sameItems = (list: Schema): Schema => listOf(itemsOf(list));
export const anItem = (list: Schema): Schema => orNull(itemsOf(list));

/** The type of the items that `flat` or `concat` makes of these types: a list gives its items, and all else itself. */
const unwrapped = (...types: Schema[]): Schema =>
  union(
    types
      .flatMap(variants)
      .filter(({ maxItems }) => maxItems !== 0)
      .map((one) => (one.type === "array" ? itemsOf(one) : one)),
  );

function flatten(list: Value[], depth: number, budget: Budget): Value[] {
  let flat = list;
  for (let level = 0; level < depth && flat.some(Array.isArray); level++) {
    budget.items(flat.reduce<number>((count, item) => count + (Array.isArray(item) ? item.length + 1 : 1), 0));
    // Many times faster than the native `flat`.
    const next: Value[] = [];
    for (const item of flat) {
      if (Array.isArray(item)) for (const inner of item) next.push(inner);
      else next.push(item);
    }
    flat = next;
  }
  budget.spend(flat.length);
  return flat;
}

/** The order of `sort` with no function. As in JavaScript, text goes by its characters' codes. Nulls go last. */
function order(left: Value, right: Value, budget: Budget): number {
  budget.spend(1);
  if (left === null || right === null) return Number(left === null) - Number(right === null);
  if (!Array.isArray(left) || !Array.isArray(right)) return compare(left, right, budget);
  for (const [at, key] of left.entries()) {
    const other = right[at] ?? null;
    const result = Array.isArray(key) ? compare(key, other, budget) : order(key, other, budget);
    if (result !== 0) return result;
  }
  return left.length - right.length;
}

const sort = define(
  ["list", "function?"],
  sameItems,
  ({ budget }, list, comparator) =>
    list.toSorted((a, b) => {
      const result = comparator ? comparator(a, b) : order(a, b, budget);
      return isNumeric(result)
        ? Number(result)
        : fail(`\`sort\` needs a number from its function, not ${nameOf(result)}`, "Use `sortBy(x => x.field)`.");
    }),
  (list) => [itemsOf(list), itemsOf(list)],
);

const reverse = define(["list"], sameItems, (_, list) => list.toReversed());

const isEqualTo = (wanted: Value, budget: Budget) => (item: Value) => {
  budget.spend(1);
  return equal(item, wanted, budget);
};

export const lists: Table = {
  map: define(
    ["list", "key"],
    (_, result) => listOf(result),
    (_, list, change) => list.map(change),
  ),
  filter: define(["list", "key"], sameItems, (_, list, test) => keepColumns(list, list.filter(test))),
  flatMap: define(
    ["list", "key"],
    (_, result) => listOf(unwrapped(result)),
    ({ budget }, list, change) => flatten(list.map(change), 1, budget),
  ),
  flat: define(
    ["list", "number?"],
    (list, depth) => listOf(depth ? ANY : unwrapped(itemsOf(list))),
    ({ budget }, list, depth = 1) => flatten(list, depth, budget),
  ),
  reduce: define(
    ["list", "function", "any?"],
    (list, result, initial) => union([result, initial ?? itemsOf(list)]),
    (_, list, combine, initial) => {
      if (initial !== undefined) return list.reduce<Value>(combine, initial);
      return list.length > 0 ? list.reduce(combine) : fail("`reduce` of an empty list needs a starting value");
    },
    (list) => [ANY, itemsOf(list), INTEGER, list],
  ),
  reduceRight: define(
    ["list", "function", "any"],
    (_, result, initial) => union([result, initial]),
    (_, list, combine, initial) => list.reduceRight<Value>(combine, initial),
    (list) => [ANY, itemsOf(list), INTEGER, list],
  ),
  find: define(["list", "key"], anItem, (_, list, test) => list.find(test)),
  findLast: define(["list", "key"], anItem, (_, list, test) => list.findLast(test)),
  findIndex: define(["list", "key"], INTEGER, (_, list, test) => list.findIndex(test)),
  findLastIndex: define(["list", "key"], INTEGER, (_, list, test) => list.findLastIndex(test)),
  some: define(["list", "key"], BOOLEAN, (_, list, test) => list.some(test)),
  every: define(["list", "key"], BOOLEAN, (_, list, test) => list.every(test)),
  includes: define(["list", "any"], BOOLEAN, ({ budget }, list, wanted) => list.some(isEqualTo(wanted, budget))),
  indexOf: define(["list", "any"], INTEGER, ({ budget }, list, wanted) => list.findIndex(isEqualTo(wanted, budget))),
  lastIndexOf: define(["list", "any"], INTEGER, ({ budget }, list, wanted) =>
    list.findLastIndex(isEqualTo(wanted, budget)),
  ),
  at: define(["list", "number"], anItem, (_, list, index) => list.at(index)),
  first: define(["list"], anItem, (_, list) => list[0]),
  last: define(["list"], anItem, (_, list) => list.at(-1)),
  slice: define(["list", "number?", "number?"], sameItems, (_, list, start, end) =>
    keepColumns(list, list.slice(start, end)),
  ),
  concat: define(
    ["list", "any..."],
    (...parts) => listOf(unwrapped(...parts)),
    ({ budget }, list, others) => flatten([list, ...others], 1, budget),
  ),
  with: define(
    ["list", "number", "any"],
    (list, _, value) => listOf(union([itemsOf(list), value])),
    (_, list, index, value) =>
      list.at(index) === undefined ? fail(`\`with\` has no item ${index} to replace`) : list.with(index, value),
  ),
  keys: define(["list"], listOf(INTEGER), ({ budget }, list) => range(0, list.length, budget)),
  entries: define(
    ["list"],
    (list) => listOf(tupleOf(INTEGER, itemsOf(list))),
    ({ budget }, list) => {
      budget.spend(8 * list.length);
      return list.map((item, index) => [index, item]);
    },
  ),
  join: define(["list", "text?"], TEXT, ({ budget }, list, separator = ",") => budget.join(list, separator)),
  sort,
  toSorted: sort,
  reverse,
  toReversed: reverse,
  chunk: define(
    ["list", "number"],
    (list) => listOf(sameItems(list)),
    ({ budget }, list, size) => {
      if (!Number.isInteger(size) || size < 1) fail("`chunk` needs a size of 1 or more");
      budget.spend(list.length + (6 * list.length) / size);
      return Array.from({ length: Math.ceil(list.length / size) }, (_, at) => list.slice(at * size, (at + 1) * size));
    },
  ),
};

function range(start: number, end: number, budget: Budget): number[] {
  budget.items(end - start);
  return new Array(Math.max(Math.ceil(end - start), 0)).fill(0).map((_, at) => start + at);
}

export const listMakers: Table = {
  range: define(["number", "number?"], listOf({ type: "number" }), ({ budget }, a, b) =>
    b === undefined ? range(0, a, budget) : range(a, b, budget),
  ),
  Array: define(["number"], listOf(ANY), ({ budget }, length) => {
    if (!Number.isInteger(length) || length < 0) fail("`Array` needs a length of 0 or more");
    return range(0, length, budget).map(() => null);
  }),
  "Array.isArray": define(["any"], BOOLEAN, (_, value) => Array.isArray(value)),
  "Array.from": define(
    ["any", "function?"],
    (source, result) => listOf(result ?? itemsOf(source)),
    ({ budget }, source, change) => {
      const hasLength = isFields(source) || Array.isArray(source) || typeof source === "string";
      const length = hasLength ? source.length : null;
      if (typeof length !== "number")
        return fail(`\`Array.from\` needs a list, text or \`{ length }\`, not ${nameOf(source)}`);
      budget.items(length);
      const items = Array.from((isFields(source) ? { length } : source) as ArrayLike<Value>, (item) => item ?? null);
      return change ? items.map(change) : items;
    },
  ),
};
